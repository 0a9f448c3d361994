#include <unistd.h>

#include <filesystem>

#include "tests/benchmarks/regions.hpp"

using namespace benchmark_harness;

namespace {

struct NsPerEvent {
  double write = 0;
  double summarize = 0;
  double merge = 0;
};

NsPerEvent measure(const std::filesystem::path& folder, int events, int rounds, bool merges) {
  const std::string path = folder / "trace.json";
  const std::string merged = folder / "merged.json";
  const gpt_timer timer = make_timer();
  NsPerEvent ns;
  ns.write = ns_of(rounds,
                   [&] {
                     must(gpt_trace_start(path.c_str()));
                     for (int event = 1; event <= events; ++event) {
                       empty_region(timer);
                       // Regions come faster than any disk, and none may be left out.
                       if (event % 1'000'000 == 0) must(gpt_flush());
                     }
                     must(gpt_trace_stop(nullptr, nullptr));
                   }) /
             events;
  ns.summarize = ns_of(rounds,
                       [&] {
                         gpt_report report{};
                         must(gpt_report_load(path.c_str(), nullptr, nullptr, &report));
                         must(gpt_report_destroy(report));
                       }) /
                 events;
  if (merges) {
    const char* const paths[] = {path.c_str()};
    ns.merge =
        ns_of(rounds,
              [&] { must(gpt_trace_merge(paths, 1, merged.c_str(), nullptr, nullptr, nullptr)); }) /
        events;
  }
  std::filesystem::remove(path);
  std::filesystem::remove(merged);
  return ns;
}

// Each round ends before the next begins, so the two kinds see the same machine.
void compare_traced(const std::string& path, int regions, const char* operation) {
  const gpt_timer timer = make_timer();
  auto region = [timer] { empty_region(timer); };
  std::vector<double> traced;
  std::vector<double> untraced;
  for (int round = 0; round < 15; ++round) {
    untraced.push_back(ns_per_call(regions, region));
    must(gpt_trace_start(path.c_str()));
    traced.push_back(ns_per_call(regions, region));
    must(gpt_trace_stop(nullptr, nullptr));
    std::filesystem::remove(path);
  }
  print_row(operation, median(traced), "untraced", median(untraced), "ns", "<= 1.5");
}

}  // namespace

int main() {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("gputimer-bench-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  compare_traced(folder / "t.json", 10'000, "C: traced region, CPU, in a run of 10,000");
  compare_traced(folder / "t.json", 1'000'000, "C: traced region, CPU, in a run of a million");
  const NsPerEvent small = measure(folder, 1000, 21, true);
  const double before = resident_megabytes();
  const NsPerEvent million = measure(folder, 1'000'000, 1, true);
  const NsPerEvent large = measure(folder, 10'000'000, 1, false);
  std::filesystem::remove(folder);

  print_row("C: write a trace, per event of a million", million.write, "5 million a second", 200,
            "ns", "<= 1");
  print_row("C: summarize a trace of a million events", million.summarize / 1e3, "the limit", 5,
            "s", "<= 1");
  print_row("C: write a trace, per event of 10 million", large.write, "5 million a second", 200,
            "ns", "<= 1");
  print_row("C: summarize a trace, per event of 10 million", large.summarize, "of a thousand",
            small.summarize, "ns", "");
  print_row("C: merge a trace, per event of a million", million.merge, "of a thousand", small.merge,
            "ns", "");
  print_row("C: memory after writing and reading 10 million events", resident_megabytes(),
            "after a thousand", before, "MB", "<= +1");
}
