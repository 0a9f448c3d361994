// Each row sets the cost per item of a large input beside that of a small one.
#include <functional>

#include "tests/benchmarks/regions.hpp"

using namespace benchmark_harness;

namespace {

gpt_timer timer_with_paths(size_t count) {
  const gpt_timer timer = make_timer();
  const std::vector<std::string> names = make_names(count);
  for (int round = 0; round < 10; ++round) {
    for (const std::string& name : names) empty_region(timer, name.c_str());
  }
  return timer;
}

std::string_view text_of(gpt_report report, gpt_format format) {
  const char* text = nullptr;
  must(gpt_report_format(report, format, &text, nullptr));
  return text;
}

void compare_paths() {
  const gpt_timer small = timer_with_paths(10);
  const gpt_timer large = timer_with_paths(50'000);
  const auto compare_sizes = [&](const char* operation,
                                 const std::function<void(gpt_report)>& use) {
    const auto ns_per_path = [&](gpt_timer timer, int rounds, double paths) {
      return ns_of(rounds,
                   [&] {
                     const gpt_report report = report_of(timer);
                     use(report);
                     must(gpt_report_destroy(report));
                   }) /
             paths;
    };
    print_row(operation, ns_per_path(large, 5, 50'000), "per path of 10",
              ns_per_path(small, 1001, 10), "ns", "");
  };
  compare_sizes("C: report, per path of 50,000", [](gpt_report) {});
  compare_sizes("C: report as a table, per path of 50,000",
                [](gpt_report report) { text_of(report, GPT_FORMAT_TABLE); });
  compare_sizes("C: report as CSV, per path of 50,000",
                [](gpt_report report) { text_of(report, GPT_FORMAT_CSV); });
  compare_sizes("C: report to JSON and back, per path of 50,000", [](gpt_report report) {
    const std::string_view json = text_of(report, GPT_FORMAT_JSON);
    gpt_report parsed{};
    must(gpt_report_parse(json.data(), json.size(), &parsed));
    must(gpt_report_destroy(parsed));
  });
}

double ns_per_timer(int count) {
  std::vector<gpt_timer> timers(count);
  for (gpt_timer& timer : timers) timer = timer_with_paths(10);
  const double ns = ns_of(21, [] {
    gpt_report report{};
    must(gpt_process_report(nullptr, &report));
    must(gpt_report_destroy(report));
  });
  for (const gpt_timer timer : timers) must(gpt_timer_destroy(timer));
  return ns / count;
}

double ns_per_rank(gpt_report report, int count) {
  const std::vector<gpt_report> ranks(count, report);
  return ns_of(21,
               [&] {
                 gpt_report merged{};
                 must(gpt_report_merge(ranks.data(), ranks.size(), &merged));
                 must(gpt_report_destroy(merged));
               }) /
         count;
}

void compare_steps() {
  const gpt_timer timer = make_timer();
  const std::vector<std::string> names = make_names(10);
  const auto regions = [&] {
    for (const std::string& name : names) empty_region(timer, name.c_str());
  };
  compare(
      "C: a step of 10 regions, collected",
      [&] {
        gpt_report step{};
        must(gpt_step_begin(timer, 1));
        regions();
        must(gpt_step_end(timer));
        must(gpt_step_collect(timer, &step));
        must(gpt_report_destroy(step));
      },
      "the regions alone", regions, 1000);
}

}  // namespace

int main() {
  const double one_timer = ns_per_timer(1);
  print_row("C: process report, per timer of 1,000", ns_per_timer(1000), "of 1", one_timer, "ns",
            "");
  const gpt_report rank = report_of(timer_with_paths(100));
  print_row("C: merge of 100 paths, per rank of 1,024", ns_per_rank(rank, 1024), "per rank of 2",
            ns_per_rank(rank, 2), "ns", "");
  compare_steps();
  compare_paths();
}
