// Tasks that outnumber their recorders, interleave, and move between threads.
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "tests/regions/fixture.hpp"

using namespace test;

namespace {

// Opens, laps and ends regions at random, and keeps the counts that a report should show.
class Tasks {
 public:
  Tasks(gpt_timer timer, size_t count) : timer_(timer), stacks_(count) {}

  void play(int moves) {
    for (size_t task = 0; moves > 0; --moves) {
      if (random_() % 4 == 0) task = random_() % stacks_.size();
      Stack& stack = stacks_[task];
      const unsigned roll = random_() % 8;
      if (stack.empty() || (roll < 3 && stack.size() < 4)) {
        begin(task);
      } else if (roll == 3) {
        lap(stack[random_() % stack.size()]);
      } else {
        end(stack, roll == 4 ? random_() % stack.size() : stack.size() - 1);
      }
    }
  }

  void end_all() {
    for (Stack& stack : stacks_) {
      while (!stack.empty()) end(stack, 0);
    }
  }

  std::map<std::string, uint64_t> counts;
  int failures = 0;

 private:
  struct Open {
    gpt_region handle;
    std::string path;
  };
  using Stack = std::vector<Open>;

  char any_name() { return static_cast<char>('a' + random_() % 2); }

  void begin(size_t task) {
    Stack& stack = stacks_[task];
    const gpt_region_options options{sizeof options, 0, nullptr, {}, task + 1, 0, 0};
    Open open{{}, (stack.empty() ? "" : stack.back().path) + any_name()};
    failures += gpt_region_begin_with(timer_, &open.path.back(), 1, &options, &open.handle) != 0;
    stack.push_back(open);
  }

  void lap(Open& open) {
    ++counts[open.path];
    open.path.back() = any_name();
    failures += gpt_region_lap_n(open.handle, &open.path.back(), 1, &open.handle) != 0;
  }

  void end(Stack& stack, size_t place) {
    ++counts[stack[place].path];
    failures += gpt_region_end(stack[place].handle) != 0;
    stack.erase(stack.begin() + static_cast<ptrdiff_t>(place));
  }

  gpt_timer timer_;
  std::vector<Stack> stacks_;
  std::mt19937 random_{7};
};

std::map<std::string, uint64_t> counts_in(const Report& report) {
  std::map<std::string, uint64_t> counts;
  std::vector<std::string> paths;
  for (size_t index = 0, rows = report.info().rows; index < rows; ++index) {
    const gpt_report_row row = report.row_at(index);
    paths.push_back((row.parent < 0 ? "" : paths[row.parent]) + row.name);
    counts[paths.back()] = row.count;
  }
  return counts;
}

void require_model_holds(gpt_timer timer, size_t count) {
  CAPTURE(count);
  Tasks tasks(timer, count);
  // Long enough for a thread to earn a recorder's bias, which must not outlive it.
  for (int thread = 0; thread < 3; ++thread) std::thread([&] { tasks.play(20'000); }).join();
  tasks.end_all();
  CHECK(tasks.failures == 0);
  CHECK(counts_in(Report::of(timer)) == tasks.counts);
}

}  // namespace

TEST_CASE("each task nests under its own regions alone") {
  for (const size_t count : {1, 3, 200}) {
    require_model_holds(Timer("cpu"), count);
    require_model_holds(Scripted().timer, count);
  }
}

TEST_CASE("a timer that is destroyed counts the open regions of all its tasks") {
  const uint64_t before = Report::of_process().info().dropped;
  {
    const Timer timer("cpu");
    for (uint64_t task = 1; task <= 200; ++task) {
      const gpt_region_options options{sizeof options, 0, nullptr, {}, task, 0, 0};
      gpt_region region{};
      REQUIRE_OK(gpt_region_begin_with(timer, "left", 4, &options, &region));
    }
  }
  CHECK(Report::of_process(GPT_REPORT_RESET).info().dropped == before + 200);
}
