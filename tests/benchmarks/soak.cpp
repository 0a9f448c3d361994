// Whether memory and cost stay flat over as many regions as days of training make.
#include <dlfcn.h>

#include "tests/benchmarks/regions.hpp"

using namespace benchmark_harness;

namespace {

void soak(gpt_timer timer, int regions, const std::string& what) {
  constexpr int parts = 1000;
  constexpr int compared_parts = 100;
  auto body = [timer] { empty_region(timer); };
  std::vector<double> ns{ns_per_call(regions / parts, body)};
  const double before = resident_megabytes();
  while (ns.size() < parts) ns.push_back(ns_per_call(regions / parts, body));
  print_row(("C: memory after " + what).c_str(), resident_megabytes(), "after a thousandth", before,
            "MB", "<= +1");
  print_row(("C: region, the last tenth of " + what).c_str(),
            median({ns.end() - compared_parts, ns.end()}), "the first tenth",
            median({ns.begin(), ns.begin() + compared_parts}), "ns", "<= 1.1");

  gpt_report_row row{};
  row.size = sizeof row;
  must(gpt_report_get_row(report_of(timer), 0, &row));
  print_row(("C: unmeasured among " + what).c_str(), regions - static_cast<double>(row.count),
            "none", 0, "regions", "<= +0");
}

}  // namespace

int main() {
  soak(make_timer(), 1'000'000'000, "a billion CPU regions");
#ifdef SIMULATOR
  dlopen(SIMULATOR, RTLD_NOW);
  soak(make_timer("cuda"), 10'000'000, "ten million regions on simulated CUDA");
#endif
}
