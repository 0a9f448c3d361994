#include <unistd.h>

#include "gputimer.hpp"
#include "tests/benchmarks/c_loops.h"
#include "tests/benchmarks/harness.hpp"

using namespace benchmark_harness;

namespace {

size_t allocations = 0;

template <class Body>
void against_c(const std::string& operation, const char* feature, gpt_timer timer, int calls,
               Body body, const char* target = "") {
  auto in_c = [&] { c_loop(feature, timer, calls); };
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < 41; ++round) {
    ours.push_back(ns_per_call(calls, body));
    theirs.push_back(ns_per_call(1, in_c) / calls);
  }
  print_row(("C++: " + operation).c_str(), median(ours), "from C", median(theirs), "ns", target);
}

}  // namespace

[[gnu::noinline]] void* operator new(size_t bytes) {
  ++allocations;
  if (void* block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }

int main() try {
  constexpr int calls = 20'000;
  const gputimer::Timer timer("cpu");
  gputimer::Point point(timer);
  gputimer::Stopwatch watch(timer);
  const auto record = [&] { point.record(); };
  const auto region = [&] { const gputimer::Region step = timer.region("step"); };
  const auto clock = [] { keep(std::chrono::steady_clock::now()); };

  against_c("record, CPU", "record", timer, calls, record, "<= +3");
  against_c("region, CPU", "region", timer, calls, region, "<= +3");
  compare("C++: record, CPU", record, "steady_clock::now", clock, calls);
  compare("C++: region, CPU", region, "steady_clock::now", clock, calls);
  const size_t before = allocations;
  ns_per_call(calls, record);
  ns_per_call(calls, region);
  print_row("C++: records and regions", static_cast<double>(allocations - before), "none", 0,
            "allocations", "<= +0");

  against_c("stopwatch, CPU", "stopwatch", timer, calls, [&] { keep(watch.time([] {})); });
  against_c("record and timestamp, CPU", "timestamp", timer, calls, [&] {
    point.record();
    keep(point.timestamp().has_value());
  });
  against_c("create a timer, CPU", "timer", timer, 1000, [] { const gputimer::Timer made("cpu"); });

  const auto folder =
      std::filesystem::temp_directory_path() / ("traces" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);
  gputimer::Trace trace("long.json");
  against_c("traced region, CPU", "region", timer, 2000, region);
  trace.stop();
  for (const char* path : {"a.json", "b.json"}) {
    const gputimer::Trace brief(path);
    ns_per_call(5000, region);
  }
  against_c("merge two traces of 5,000 events", "merge traces", timer, 1, [] {
    gputimer::Trace::merge({"a.json", "b.json"}, "both.json");
  });
  std::filesystem::current_path(folder.parent_path());
  std::filesystem::remove_all(folder);

  for (int name = 1; name < 1000; ++name) timer.region(std::to_string(name)).end();
  against_c("report and read 1,000 rows", "report", timer, 1, [&] {
    const gputimer::Report report = timer.report();
    keep(report.rows().size());
  });
  against_c("take and merge two such reports", "merge", timer, 1, [&] {
    std::vector<gputimer::Report> ranks(2);
    for (gputimer::Report& rank : ranks) rank = timer.report();
    const gputimer::Report merged = gputimer::Report::merge(ranks);
  });

  gputimer::BenchOptions options;
  options.samples = 100;
  options.batch = 1;
  options.cache = GPT_CACHE_WARM;
  options.warmup = std::chrono::nanoseconds(1);
  const auto idle = [] {};
  against_c("bench, 100 empty samples", "bench", timer, 5,
            [&] { keep(gputimer::bench(timer, idle, options).ns); });
  against_c("compare, 100 empty rounds", "compare", timer, 5, [&] {
    keep(gputimer::compare(timer, {{"a", idle}, {"b", idle}}, options).size());
  });

  const gputimer::Timer device("opencl", c_opencl_queue());
  gputimer::Stopwatch device_watch(device);
  against_c("stopwatch, OpenCL", "stopwatch", device, 200, [&] { keep(device_watch.time([] {})); });
  against_c("100 regions and their report, OpenCL", "100 regions", device, 10, [&] {
    for (int index = 0; index < 100; ++index) device.region("step").end();
    keep(device.report().rows().size());
  });
  against_c("bench, 100 empty samples, OpenCL", "bench", device, 1,
            [&] { keep(gputimer::bench(device, idle, options).ns); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
