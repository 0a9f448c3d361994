#include <cmath>

#include "tests/support/bench_loop.hpp"

using namespace test;

namespace {

gpt_bench_result result_of(const char* name, double ns, double ratio, gpt_verdict verdict) {
  static const std::vector<double> samples(8, 1500.5);
  gpt_bench_result result{};
  result.size = sizeof result;
  result.name = name;
  result.error = verdict == GPT_VERDICT_FAILED ? "too big" : "";
  result.ns = ns;
  result.low_ns = ns * 0.99;
  result.high_ns = ns * 1.01;
  result.host_ns = std::isnan(ns) ? ns : 4200;
  result.samples_ns = samples.data();
  result.sample_count = std::isnan(ns) ? 0 : samples.size();
  result.bytes_per_second = result.flops_per_second = NAN;
  result.verdict = verdict;
  result.ratio = ratio;
  result.ratio_low = ratio == 1 ? 1 : ratio - 0.01;
  result.ratio_high = ratio == 1 ? 1 : ratio + 0.01;
  result.tolerance = 0.01;
  result.batch = 1;
  result.cache = GPT_CACHE_COLD;
  result.gated = 1;
  result.backend = "cuda";
  result.device = "A GPU";
  result.method = "events";
  return result;
}

std::string laid_out(const std::vector<gpt_bench_result>& results, gpt_bench_layout layout) {
  char text[4096];
  size_t length = 0;
  REQUIRE_OK(gpt_bench_format(results.data(), results.size(), layout, text, sizeof text, &length));
  return {text, length};
}

}  // namespace

TEST_CASE("a result reads as a few lines, with what to do about each flag") {
  gpt_bench_result result = result_of("copy", 2000, 1, GPT_VERDICT_SAME);
  result.bytes_per_second = 999.9e9;
  result.batch = 16;
  result.flags = GPT_BENCH_LAUNCH_BOUND;
  CHECK(laid_out({result}, GPT_BENCH_AS_TEXT) ==
        std::string("copy: 2.000 us (1.980 us to 2.020 us), 1.00 TB/s, 4.20 us to launch\n"
                    "  8 samples of 16 calls on A GPU (cuda, events), cold cache, gated\n"
                    "  launch_bound: ") +
            gpt_bench_flag_advice(GPT_BENCH_LAUNCH_BOUND) + "\n");
}

TEST_CASE("a comparison reads as a table, in which a name stays on its own line") {
  CHECK(
      laid_out({result_of("old", 2e6, 1, GPT_VERDICT_SAME),
                result_of("né\nw", 999.99, 0.5, GPT_VERDICT_FASTER),
                result_of("bad", NAN, NAN, GPT_VERDICT_FAILED)},
               GPT_BENCH_AS_COMPARISON) ==
      "name       time          95% interval   launch  ratio    99% interval  verdict   samples\n"
      "old    2.000 ms  1.980 ms to 2.020 ms  4.20 us                         baseline        8\n"
      "né\\nw  1.000 us  990.0 ns to 1.010 us  4.20 us  0.500  0.490 to 0.510  faster          8\n"
      "bad                                                                    failed          0\n"
      "On A GPU (cuda, events), cold cache, gated, with a tolerance of 1.0%\n"
      "bad failed: too big\n");
}

TEST_CASE("a candidate shown without its baseline keeps its verdict") {
  const std::string table =
      laid_out({result_of("new", 1000, 0.5, GPT_VERDICT_FASTER)}, GPT_BENCH_AS_COMPARISON);
  CHECK(table.find("0.490 to 0.510  faster") != std::string::npos);
}

TEST_CASE("the mean stands beside the median, and a first call is shown if it was far slower") {
  gpt_bench_result result = result_of("compiled", 2000, 1, GPT_VERDICT_SAME);
  result.mean_ns = 6000;
  for (const gpt_bench_layout layout : {GPT_BENCH_AS_TEXT, GPT_BENCH_AS_TABLE}) {
    result.first_call_ns = 9000;
    CHECK(laid_out({result}, layout).find("6.000 us") != std::string::npos);
    CHECK(laid_out({result}, layout).find("first call") == std::string::npos);
    result.first_call_ns = 2e9;
    CHECK(laid_out({result}, layout).find("2.00 s") != std::string::npos);
  }
}

TEST_CASE("throttling is named as the cause of drift") {
  gpt_bench_result result = result_of("hot", 2000, 1, GPT_VERDICT_SAME);
  result.flags = GPT_BENCH_DRIFT | GPT_BENCH_THROTTLED;
  result.throttle = "power cap";
  CHECK(laid_out({result}, GPT_BENCH_AS_TEXT)
            .find("the time drifted because the device throttled: power cap") != std::string::npos);
}

TEST_CASE("a struct of the first release is read no further than its end") {
  gpt_bench_result result = result_of("copy", 2000, 1, GPT_VERDICT_SAME);
  result.size = offsetof(gpt_bench_result, measured);
  result.mean_ns = 6000;
  CHECK(laid_out({result}, GPT_BENCH_AS_JSON).find("mean_ns") == std::string::npos);
}

TEST_CASE("a result that saw no work is exported as a failure, not as a speed-up") {
  gpt_bench_result result = result_of("astray", 20, 1, GPT_VERDICT_SAME);
  result.flags = GPT_BENCH_NO_WORK;
  const std::string json = laid_out({result}, GPT_BENCH_AS_JSON);
  CHECK(json.find("real_time") == std::string::npos);
  CHECK(json.find(R"("error_message": "no work was seen)") != std::string::npos);
}

TEST_CASE("text is cut to fit the buffer, and its whole length is given") {
  const gpt_bench_result result = result_of("copy", 2000, 1, GPT_VERDICT_SAME);
  char text[6];
  size_t length = 0;
  REQUIRE_OK(gpt_bench_format(&result, 1, GPT_BENCH_AS_TEXT, text, sizeof text, &length));
  CHECK(text == std::string("copy:"));
  CHECK(length == laid_out({result}, GPT_BENCH_AS_TEXT).size());
}

TEST_CASE("results that were never filled in, and unknown layouts, are refused") {
  gpt_bench_result blank{};
  blank.size = sizeof blank;
  size_t length = 0;
  constexpr gpt_status invalid = GPT_ERROR_INVALID_ARGUMENT;
  REQUIRE_ERROR(gpt_bench_format(&blank, 1, 0, nullptr, 0, &length), invalid, "result 0");
  REQUIRE_ERROR(gpt_bench_format(nullptr, 1, 0, nullptr, 0, &length), invalid, "`results`");
  REQUIRE_ERROR(gpt_bench_format(nullptr, 0, 9, nullptr, 0, &length), invalid, "`layout`");
  CHECK(gpt_bench_flag_name(3) == nullptr);
  CHECK(gpt_verdict_name(-1) == nullptr);
}
