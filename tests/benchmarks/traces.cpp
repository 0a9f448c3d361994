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
                     for (int event = 0; event < events; ++event) empty_region(timer);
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
    const char* const paths[] = {path.c_str(), path.c_str()};
    ns.merge =
        ns_of(rounds,
              [&] { must(gpt_trace_merge(paths, 2, merged.c_str(), nullptr, nullptr, nullptr)); }) /
        (2 * events);
  }
  std::filesystem::remove(path);
  std::filesystem::remove(merged);
  return ns;
}

}  // namespace

int main() {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("gputimer-bench-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  const NsPerEvent small = measure(folder, 1000, 21, true);
  const double before = resident_megabytes();
  const NsPerEvent million = measure(folder, 1'000'000, 1, true);
  const NsPerEvent large = measure(folder, 10'000'000, 1, false);
  std::filesystem::remove(folder);

  print_row("C: write a trace, per event of a million", million.write, "2 million a second", 500,
            "ns", "<= 1");
  print_row("C: summarize a trace of a million events", million.summarize / 1e3, "the limit", 5,
            "s", "<= 1");
  print_row("C: write a trace, per event of 10 million", large.write, "of a thousand", small.write,
            "ns", "");
  print_row("C: summarize a trace, per event of 10 million", large.summarize, "of a thousand",
            small.summarize, "ns", "");
  print_row("C: merge two traces, per event of 2 million", million.merge, "of 2 thousand",
            small.merge, "ns", "");
  print_row("C: memory after writing and reading 10 million events", resident_megabytes(),
            "after a thousand", before, "MB", "<= +1");
}
