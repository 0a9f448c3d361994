#include <cmath>

#include "tests/support/bench_loop.hpp"

using namespace test;

namespace {

constexpr gpt_verdict undecided = GPT_VERDICT_UNDECIDED;

gpt_bench_result result_of(gpt_verdict verdict, double low, double ratio, double high,
                           size_t rounds = 16) {
  static const std::vector<double> samples(16, 1e4);
  gpt_bench_result result{};
  result.size = sizeof result;
  result.name = result.error = result.backend = result.device = result.method = "";
  result.ns = 1e4 * ratio;
  result.host_ns = 5e3;
  result.samples_ns = samples.data();
  result.sample_count = rounds;
  result.verdict = verdict;
  result.ratio_low = low;
  result.ratio = ratio;
  result.ratio_high = high;
  result.tolerance = 0.01;
  return result;
}

std::string ruling_on(const gpt_bench_result& candidate,
                      gpt_bench_claim claim = GPT_CLAIM_NOT_SLOWER) {
  const gpt_bench_result baseline = result_of(GPT_VERDICT_SAME, 1, 1, 1, candidate.sample_count);
  gpt_bench_ruling ruling{};
  ruling.size = sizeof ruling;
  REQUIRE_OK(gpt_bench_judge(&candidate, &baseline, claim, &ruling));
  if (ruling.passed == 0) return "fails";
  return ruling.reason[0] == '\0' ? "passes" : "warns";
}

}  // namespace

TEST_CASE("a claim follows the verdict") {
  const gpt_bench_result faster = result_of(GPT_VERDICT_FASTER, 0.8, 0.9, 0.95);
  const gpt_bench_result same = result_of(GPT_VERDICT_SAME, 0.995, 1, 1.005);
  CHECK(ruling_on(faster) == "passes");
  CHECK(ruling_on(faster, GPT_CLAIM_FASTER) == "passes");
  CHECK(ruling_on(same) == "passes");
  CHECK(ruling_on(same, GPT_CLAIM_FASTER) == "fails");
  CHECK(ruling_on(result_of(GPT_VERDICT_SLOWER, 1.02, 1.03, 1.04)) == "fails");
}

TEST_CASE("an open verdict excuses a close call, and not a wide gap or too few rounds") {
  CHECK(ruling_on(result_of(undecided, 0.9, 0.98, 1.005)) == "passes");
  CHECK(ruling_on(result_of(undecided, 0.9, 1.1, 1.2)) == "warns");
  CHECK(ruling_on(result_of(undecided, 0.9, 2, 2.1)) == "fails");
  CHECK(ruling_on(result_of(undecided, 1.09, 1.1, 1.11, 7)) == "fails");
  CHECK(ruling_on(result_of(undecided, 0.98, 1, 1.03, 7)) == "warns");
  CHECK(ruling_on(result_of(undecided, 0.5, 0.6, 0.7, 7)) == "passes");
}

TEST_CASE("work that failed or did nothing bears out no claim") {
  CHECK(ruling_on(result_of(GPT_VERDICT_FAILED, NAN, NAN, NAN, 0)) == "fails");
  gpt_bench_result idle = result_of(GPT_VERDICT_FASTER, 0.01, 0.02, 0.03);
  idle.flags = GPT_BENCH_NO_WORK;
  CHECK(ruling_on(idle) == "fails");
}

TEST_CASE("a pass warns of a launch that has become the slow part") {
  gpt_bench_result result = result_of(GPT_VERDICT_SAME, 0.995, 1, 1.005);
  result.flags = GPT_BENCH_LAUNCH_BOUND;
  result.host_ns = 1.2e4;
  CHECK(ruling_on(result) == "passes");
  result.host_ns = 5e6;
  CHECK(ruling_on(result) == "warns");
}

TEST_CASE("a claim on results that were not compared, or of no known kind, is refused") {
  const gpt_bench_result first = result_of(GPT_VERDICT_SAME, 1, 1, 1);
  const gpt_bench_result slower = result_of(GPT_VERDICT_SLOWER, 2, 2.1, 2.2);
  gpt_bench_ruling ruling{};
  ruling.size = sizeof ruling;
  constexpr gpt_status invalid = GPT_ERROR_INVALID_ARGUMENT;
  REQUIRE_ERROR(gpt_bench_judge(&first, &slower, GPT_CLAIM_NOT_SLOWER, &ruling), invalid, "first");
  REQUIRE_ERROR(gpt_bench_judge(&first, &first, GPT_CLAIM_NOT_SLOWER, &ruling), invalid, "one");
  REQUIRE_ERROR(gpt_bench_judge(&slower, &slower, GPT_CLAIM_NOT_SLOWER, &ruling), invalid, "one");
  REQUIRE_ERROR(gpt_bench_judge(&slower, &first, 7, &ruling), invalid, "`claim`");
  REQUIRE_ERROR(gpt_bench_judge(&slower, nullptr, 0, &ruling), invalid, "`baseline`");
}
