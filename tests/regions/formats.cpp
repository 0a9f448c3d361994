#include "tests/regions/fixture.hpp"

using namespace test;

namespace {

// As release 0.1 wrote it. Every later release must read this.
constexpr const char* version_1 = R"({"format":"gputimer-report","version":1,"host":"a","rank":3,
"ranks":0,"steps_dropped":0,"open":0,"pending":0,"dropped":1,"fault":"","rows":[
{"name":"solve","device":"cuda:0","parent":-1,"depth":0,"count":3,"total_ns":6000,"self_ns":6000,
"min_ns":1000,"max_ns":3000,"mean_ns":2000,"stddev_ns":1000,"p50_ns":2008,"p90_ns":3000,
"p99_ns":3000,"host_ns":90,"bytes":0,"flops":0,"gb_per_s":0,"tflop_per_s":0,"dropped":1,
"dropped_capture":1,"histogram":[[317,1],[381,1],[413,1]]}
]})";

gpt_status parse(const std::string& json) {
  gpt_report report{};
  const gpt_status status = gpt_report_parse(json.data(), json.size(), &report);
  gpt_report_destroy(report);
  return status;
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

}  // namespace

TEST_CASE("a report of format 1 opens, and prints as an aligned tree") {
  const Report report = Report::parse(version_1);
  CHECK(report.info().rank == 3);
  CHECK(report.text(GPT_FORMAT_TABLE) ==
        "region (cuda:0)  count    total     self     mean      min      p50      p99      max"
        "     host  dropped\n"
        "solve                3  6.00 us  6.00 us  2.00 us  1.00 us  2.01 us  3.00 us  3.00 us"
        "  90.0 ns        1\n"
        "dropped: 1 capture\n");
}

TEST_CASE("damaged or newer JSON is refused with the cause") {
  const std::string json = version_1;
  for (size_t length = 0; length < json.size(); ++length) {
    REQUIRE(parse(json.substr(0, length)) == GPT_ERROR_IO);
  }
  REQUIRE_ERROR(parse(json.substr(0, 200)), GPT_ERROR_IO, "cut short");
  REQUIRE_ERROR(parse(json + json), GPT_ERROR_IO, "joined");
  REQUIRE_ERROR(parse(replaced(json, "n\":1,", "n\":2,")), GPT_ERROR_IO, "upgrade");
  REQUIRE_ERROR(parse(replaced(json, "t\":3", "t\":4")), GPT_ERROR_IO, "contradict");
  REQUIRE_ERROR(parse(replaced(json, ":-1", ":0")), GPT_ERROR_IO, "parent");
  REQUIRE_ERROR(parse(R"({"name": "x"})"), GPT_ERROR_IO, "not a gputimer report");
  REQUIRE_OK(parse(replaced(json, "\"rank\"", R"("later":{"a":[null,1.5]},"rank")")));
}

TEST_CASE("bytes that are not UTF-8 stay text in every format") {
  const Timer timer("cpu");
  const char* name = "caf\xE9 \xED\xA0\x80 \xC3\xA9";
  REQUIRE(empty_region(timer, name));
  const Report report = Report::parse(Report::of(timer).text(GPT_FORMAT_JSON));
  CHECK(report.row({name}).count == 1);
  for (const gpt_format format : {GPT_FORMAT_TABLE, GPT_FORMAT_CSV}) {
    CHECK_THAT(report.text(format), ContainsSubstring("caf\\xe9 \\xed\\xa0\\x80 \xC3\xA9"));
  }
  CHECK_THAT(report.text(GPT_FORMAT_HTML), ContainsSubstring("caf\\xe9 \\xed\\xa0\\x80 &#233;"));
}

TEST_CASE("merging saved merges names the same slowest rank as one merge of all") {
  const auto merged = [](gpt_report first, gpt_report second) {
    const gpt_report both[] = {first, second};
    gpt_report result{};
    REQUIRE_OK(gpt_report_merge(both, 2, &result));
    return Report::parse(Report(result).text(GPT_FORMAT_JSON));
  };
  const auto of_rank = [](int rank, const char* total) {
    return Report::parse(
        replaced(replaced(version_1, "k\":3", "k\":" + std::to_string(rank)), "6000", total));
  };
  const auto slowest_of_ranks = [&](std::array<int, 4> ranks) {
    return merged(merged(of_rank(ranks[0], "6000"), of_rank(ranks[1], "6001")),
                  merged(of_rank(ranks[2], "6002"), of_rank(ranks[3], "7000")))
        .row({"solve"})
        .slowest_rank;
  };
  CHECK(slowest_of_ranks({-1, -1, -1, -1}) == 3);
  CHECK(slowest_of_ranks({4, 5, 6, 9}) == 9);
  CHECK(slowest_of_ranks({4, 5, -1, -1}) == 3);
  CHECK(slowest_of_ranks({-1, -1, 0, 9}) == -1);
}

TEST_CASE("the table names the innermost rows that one long call rules") {
  ScriptedRegions regions;
  for (int call = 0; call < 10; ++call) {
    const gpt_region step = begin(regions.timer, "step");
    regions.time("compiled", call == 0 ? 150'000'000 : 100'000);
    regions.time("steady", 2'000'000);
    REQUIRE_OK(gpt_region_end(step));
  }
  CHECK_THAT(Report::of(regions.timer).text(GPT_FORMAT_TABLE),
             ContainsSubstring("over half the total of compiled;"));
}
