// Tasks that outnumber their recorders, interleave, and move between threads.
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "tests/regions/fixture.hpp"
#include "tests/support/region_model.hpp"

using namespace test;

namespace {

// Opens, laps and ends regions at random, and keeps the counts that a report should show.
class Tasks {
 public:
  Tasks(gpt_timer timer, size_t count) : timer_(timer), tasks_(count) {}

  void play(int moves) {
    for (size_t task = 0; moves > 0; --moves) {
      if (random_() % 4 == 0) task = random_() % tasks_.size();
      const size_t open = tasks_[task].open.size();
      const unsigned roll = random_() % 8;
      if (open == 0 || (roll < 3 && open < 4)) {
        begin(task);
      } else {
        // Seldom, and not at first, so that most regions of each path end inside their parents.
        const bool out_of_order = ++ends_ > 2000 && random_() % 8 == 0;
        end(tasks_[task], out_of_order ? random_() % open : open - 1, roll == 3);
      }
    }
  }

  void end_all() {
    for (Task& task : tasks_) {
      while (!task.open.empty()) end(task, 0, false);
    }
  }

  std::map<std::string, uint64_t> counts;
  int failures = 0;

 private:
  struct Task {
    ModelStack stack;
    std::vector<ModelRegion::Ref> open;
  };

  ModelRegion::Ref any_region() {
    auto region = std::make_shared<ModelRegion>();
    region->name = random_() % 2 == 0 ? "a" : "b";
    return region;
  }

  void begin(size_t number) {
    Task& task = tasks_[number];
    const gpt_region_options options{sizeof options, 0, nullptr, {}, number + 1, 0, 0};
    const ModelRegion::Ref region = any_region();
    region->parent = task.stack.innermost();
    gpt_region current{};
    failures += gpt_region_current(timer_, number + 1, &current) != 0;
    failures += current.id != (region->parent ? region->parent->handle.id : 0);
    failures +=
        gpt_region_begin_with(timer_, region->name.data(), 1, &options, &region->handle) != 0;
    task.stack.regions.push_back(region);
    task.open.push_back(region);
  }

  void end(Task& task, size_t place, bool laps) {
    const ModelRegion::Ref region = task.open[place];
    const ModelRegion::Ref next = laps ? any_region() : nullptr;
    ++counts[region->path()];
    failures += (laps ? gpt_region_lap(region->handle, next->name.c_str(), &next->handle)
                      : gpt_region_end(region->handle)) != 0;
    task.stack.end(region, next);
    task.open[place] = next;
    std::erase(task.open, nullptr);
  }

  gpt_timer timer_;
  std::vector<Task> tasks_;
  std::mt19937 random_{7};
  int ends_ = 0;
};

std::map<std::string, uint64_t> counts_in(const Report& report) {
  std::map<std::string, uint64_t> counts;
  std::vector<std::string> paths;
  for (size_t index = 0, rows = report.info().rows; index < rows; ++index) {
    const gpt_report_row row = report.row_at(index);
    paths.push_back((row.parent < 0 ? "" : paths[row.parent] + "/") + row.name);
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
