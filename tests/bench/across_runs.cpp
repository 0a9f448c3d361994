// Verdicts between two versions of a program, on made-up runs.
#include <cmath>
#include <deque>

#include "tests/bench/synthetic.hpp"
#include "tests/support/checks.hpp"

using synthetic::percent_of_trials;
using synthetic::World;

namespace {

struct Version {
  Version& run(double ns, const char* name = "sum", bool new_process = true) {
    if (new_process) processes.push_back(std::to_string(processes.size()));
    gpt_bench_result& result = results.emplace_back(gpt::bench::blank_result());
    result.name = name;
    result.process = processes.back().c_str();
    result.ns = ns;
    result.verdict = std::isnan(ns) ? GPT_VERDICT_FAILED : GPT_VERDICT_SAME;
    return *this;
  }

  std::deque<std::string> processes;
  std::vector<gpt_bench_result> results;
};

struct Outcome : gpt_bench_change {
  Outcome(const Version& old, const Version& now, double tolerance = NAN) : gpt_bench_change{} {
    size = sizeof(gpt_bench_change);
    char text[2048];
    const gpt_status status =
        gpt_bench_compare_runs(old.results.data(), old.results.size(), now.results.data(),
                               now.results.size(), tolerance, text, sizeof text, this);
    if (status != GPT_OK) FAIL(gpt_last_error());
    table = text;
  }
  [[nodiscard]] bool says(const char* words) const { return table.find(words) != table.npos; }

  std::string table;
};

}  // namespace

TEST_CASE("with one run a side the tolerance is wide, and the table says why") {
  const Outcome close(Version().run(100), Version().run(115));
  CHECK(close.passed == 1);
  CHECK(close.settled == 0);
  CHECK(close.says("The tolerance is 25%. Times differ between processes"));
  CHECK(Outcome(Version().run(100), Version().run(130)).passed == 0);
  CHECK(Outcome(Version().run(100), Version().run(115), 0.1).passed == 0);
}

TEST_CASE("new heavy calls are a slowdown though the median stays, and two stalls are not") {
  const auto passes_with = [](size_t heavy) {
    std::vector<double> samples_ns(64, 100);
    std::fill_n(samples_ns.begin(), heavy, 3000);
    Version now;
    now.run(100).results[0].samples_ns = samples_ns.data();
    now.results[0].sample_count = samples_ns.size();
    return Outcome(Version().run(100), now).passed == 1;
  };
  CHECK(passes_with(2));
  CHECK(!passes_with(6));
}

TEST_CASE("a benchmark that failed or is gone fails the comparison, and a new one does not") {
  CHECK(Outcome(Version().run(100), Version().run(NAN)).passed == 0);
  const Outcome renamed(Version().run(100), Version().run(100, "other"));
  CHECK(renamed.passed == 0);
  CHECK(renamed.says("gone"));
  CHECK(Outcome(Version().run(100), Version().run(100).run(5, "other", false)).passed == 1);
  CHECK(Outcome(Version().run(NAN), Version().run(100)).passed == 1);
}

TEST_CASE("benchmarks of one name in one process are matched in order") {
  const Outcome outcome(Version().run(100).run(900, "sum", false),
                        Version().run(200).run(100, "sum", false));
  CHECK(outcome.passed == 0);
  CHECK(outcome.says("sum #2"));
}

TEST_CASE("runs go on until a slowdown of 10% is told from the noise between processes") {
  const auto percent_failing = [](double ratio, double deviation) {
    return percent_of_trials(
        [&](World& world) {
          for (Version old, now;;) {
            const auto drawn = [&] {
              return world.noisy(world.chance(0.1) ? 150 : 100, deviation);
            };
            const Outcome outcome(old.run(drawn()), now.run(ratio * drawn()));
            if (outcome.settled != 0) return outcome.passed == 0;
          }
        },
        100);
  };
  for (const double deviation : {0.01, 0.05}) {
    CAPTURE(deviation);
    CHECK(percent_failing(1, deviation) <= 2);
    CHECK(percent_failing(1.1, deviation) >= 95);
  }
}
