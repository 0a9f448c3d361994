#include <sched.h>

#include <algorithm>
#include <barrier>
#include <chrono>
#include <random>
#include <thread>

#include "tests/benchmarks/regions.hpp"

using namespace benchmark_harness;

namespace {

constexpr int calls = 25'000;

void two_clock_reads() {
  keep(std::chrono::steady_clock::now());
  keep(std::chrono::steady_clock::now());
}

template <class Body>
void compare_with_clock(const char* operation, Body body, const char* target = "") {
  compare(
      operation, body, "two steady_clock reads", [] { two_clock_reads(); }, calls, target);
}

void compare_kinds(gpt_timer timer) {
  compare_with_clock(
      "C: region, CPU", [timer] { empty_region(timer); }, "<= 1");
  compare_with_clock("C: region with a counted name, CPU", [timer] {
    gpt_region region;
    must(gpt_region_begin_n(timer, "forward", 7, &region));
    must(gpt_region_end(region));
  });
  compare_with_clock("C: region of a task, CPU", [timer] {
    const gpt_region_options options{sizeof options, 0, nullptr, {}, 1, 0, 0};
    gpt_region region;
    must(gpt_region_begin_with(timer, "forward", 7, &options, &region));
    must(gpt_region_end(region));
  });
  compare_with_clock("C: region with bytes and flops, CPU", [timer] {
    gpt_region region;
    must(gpt_region_begin(timer, "forward", &region));
    must(gpt_region_add_work(region, 64, 64));
    must(gpt_region_end(region));
  });
  gpt_region lap{};
  must(gpt_region_begin(timer, "lap", &lap));
  compare_with_clock("C: lap, CPU", [&] { must(gpt_region_lap(lap, "lap", &lap)); });
  must(gpt_region_end(lap));

  must(gpt_step_begin(timer, 0));
  compare_with_clock("C: region within a step, CPU", [timer] { empty_region(timer); });
  must(gpt_step_end(timer));

  must(gpt_timer_set_enabled(timer, 0));
  compare(
      "C: region, switched off", [timer] { empty_region(timer); }, "an empty loop", [] { keep(0); },
      calls, "<= +3");
  compare(
      "C: region, switched off", [timer] { empty_region(timer); }, "two calls that do nothing",
      [] {
        must(gpt_region_end({}));
        must(gpt_region_end({}));
      },
      calls);
  must(gpt_timer_set_enabled(timer, 1));
}

void compare_names(const char* operation, size_t count, bool shuffled) {
  const gpt_timer timer = make_timer();
  const std::vector<std::string> names = make_names(count);
  std::vector<const char*> order;
  while (order.size() < 100'000) order.push_back(names[order.size() % count].c_str());
  if (shuffled) std::shuffle(order.begin(), order.end(), std::mt19937(1));
  size_t next = 0;
  compare_with_clock(operation, [&] {
    empty_region(timer, order[next]);
    if (++next == order.size()) next = 0;
  });
  must(gpt_timer_destroy(timer));
}

void compare_depth(const char* operation, gpt_timer timer, int depth) {
  if (depth == 1)
    return compare_with_clock(
        operation, [timer] { empty_region(timer); }, "<= 1");
  in_region(timer, "level", [&] { compare_depth(operation, timer, depth - 1); });
}

void compare_timers() {
  std::vector<gpt_timer> timers(1000);
  for (gpt_timer& timer : timers) timer = make_timer();
  size_t next = 0;
  compare_with_clock("C: region, 1,000 timers in turn", [&] {
    empty_region(timers[next]);
    if (++next == timers.size()) next = 0;
  });
  for (const gpt_timer timer : timers) must(gpt_timer_destroy(timer));
  compare(
      "C: create a timer, time one region, destroy it",
      [] {
        const gpt_timer timer = make_timer();
        empty_region(timer);
        must(gpt_timer_destroy(timer));
      },
      "two steady_clock reads", [] { two_clock_reads(); }, 1000);
}

// Left to itself, the scheduler may start two new threads on one core.
void pin_to_nth_core(unsigned place) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  place %= static_cast<unsigned>(CPU_COUNT(&allowed));
  for (int core = 0;; ++core) {
    if (!CPU_ISSET(core, &allowed) || place-- > 0) continue;
    CPU_ZERO(&allowed);
    CPU_SET(core, &allowed);
    return void(sched_setaffinity(0, sizeof allowed, &allowed));
  }
}

// The time of a region on each busy core.
double ns_on_threads(gpt_timer timer, unsigned count) {
  const unsigned cores = std::min(count, std::thread::hardware_concurrency());
  const unsigned regions = 1'000'000 * cores / count;
  std::vector<int64_t> passed_ns;
  std::barrier line(count, [&]() noexcept { passed_ns.push_back(gpt_now_ns()); });
  std::vector<std::jthread> threads(count);
  for (unsigned place = 0; place < count; ++place) {
    threads[place] = std::jthread([&, place] {
      pin_to_nth_core(place);
      line.arrive_and_wait();
      for (unsigned region = 0; region < regions; ++region) empty_region(timer);
      line.arrive_and_wait();
    });
  }
  threads.clear();
  return static_cast<double>(passed_ns[1] - passed_ns[0]) / 1e6;
}

void compare_threads(const char* operation, gpt_timer timer, unsigned count) {
  std::vector<double> together;
  std::vector<double> alone;
  for (int round = 0; round < 11; ++round) {
    together.push_back(ns_on_threads(timer, count));
    alone.push_back(ns_on_threads(timer, 1));
  }
  print_row(operation, median(together), "one thread", median(alone), "ns", "<= 1.1");
}

}  // namespace

int main() {
  const gpt_timer timer = make_timer();
  compare_kinds(timer);
  compare_depth("C: region at depth 2, CPU", timer, 2);
  compare_depth("C: region at depth 100, CPU", timer, 100);
  compare_threads("C: region, 2 threads at once, CPU", timer, 2);
  compare_threads("C: region, 64 threads at once, CPU", timer, 64);
  compare_names("C: region, 10 names in turn", 10, false);
  compare_names("C: region, 10 names at random", 10, true);
  compare_names("C: region, 50,000 names in turn", 50'000, false);
  compare_names("C: region, 50,000 names at random", 50'000, true);
  compare_timers();
}
