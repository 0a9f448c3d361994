// Regions that do not nest neatly, and the self time of their parents.
#include <array>
#include <deque>
#include <random>
#include <thread>

#include "tests/regions/fixture.hpp"

using namespace test;

TEST_CASE_METHOD(ScriptedRegions,
                 "pipelined requests stand side by side, with their own children") {
  const gpt_region server = begin(timer, "server");
  std::deque<gpt_region> in_flight;
  for (int request = 0; request < 3000; ++request) {
    in_flight.push_back(begin(timer, "request"));
    time("parse", 10);
    if (in_flight.size() < 5) continue;
    REQUIRE_OK(gpt_region_end(in_flight.front()));
    in_flight.pop_front();
  }
  for (const gpt_region request : in_flight) REQUIRE_OK(gpt_region_end(request));
  REQUIRE_OK(gpt_region_end(server));
  CHECK(Report::of(timer).counts() == "server=1 server/request=3000 server/request/parse=3000");
}

TEST_CASE("a missed end adopts nothing after its parent, and the report names it") {
  const Timer timer("cpu");
  gpt_region leaked{};
  for (int number = 0; number < 5; ++number) {
    const gpt_region step = begin(timer, "step");
    const gpt_region solve = begin(timer, "solve");
    number == 2 ? void(leaked = solve) : void(gpt_region_end(solve));
    REQUIRE_OK(gpt_region_end(step));
  }
  const Report report = Report::parse(Report::of(timer).text(GPT_FORMAT_JSON));
  CHECK(report.counts() == "step=5 step/solve=4");
  CHECK_THAT(report.text(GPT_FORMAT_TABLE),
             ContainsSubstring("still open, not included: 1 in solve\n"));

  REQUIRE_OK(gpt_region_end(begin_with(timer, "named it", leaked, 0)));
  REQUIRE_OK(gpt_region_end(leaked));
  CHECK(Report::of(timer).counts() == "step=5 step/solve=4 solve=1 solve/named it=1");
}

TEST_CASE_METHOD(ScriptedRegions,
                 "a step has the self time of a region that began in earlier ones") {
  const gpt_region epoch = begin(timer, "epoch");
  for (int number = 0; number < 3; ++number) {
    REQUIRE_OK(gpt_step_begin(timer, number));
    time("batch", 1000);
    stream.advance(7);
  }
  REQUIRE_OK(gpt_region_end(epoch));
  REQUIRE_OK(gpt_step_end(timer));
  for (int number = 0; number < 2; ++number) Report::next_step(timer);
  CHECK(Report::next_step(timer).row({"epoch"}).self_ns == 21);
}

TEST_CASE_METHOD(ScriptedRegions, "a parent waits for a child on another thread's slower stream") {
  scripted::Stream side(context);
  side.hold();
  const gpt_region parent = begin(timer, "parent");
  std::thread([&] {
    const gpt_region_options options{sizeof options, 0, &side, parent, 0, 0, 0};
    gpt_region child{};
    gpt_region_begin_with(timer, "child", 5, &options, &child);
    side.advance(300);
    gpt_region_end(child);
  }).join();
  stream.advance(1000);
  REQUIRE_OK(gpt_region_end(parent));
  CHECK(Report::of(timer, GPT_REPORT_NO_WAIT | GPT_REPORT_RESET).info().pending == 2);
  side.release();
  CHECK(Report::of(timer).row({"parent"}).self_ns == 700);
}

TEST_CASE("time in which several children ran at once leaves their parent's self time once") {
  const Timer timer("cpu");
  const gpt_region parent = begin(timer, "parent");
  const gpt_region outer = begin_with(timer, "long", parent, 1);
  // More than are kept apart.
  for (int round = 0; round < 5000; ++round) gpt_region_end(begin_with(timer, "short", parent, 2));
  REQUIRE_OK(gpt_region_end(outer));
  const int64_t long_ns = Report::of(timer, GPT_REPORT_RESET).row({"parent", "long"}).total_ns;
  std::thread([&] { gpt_region_end(begin_with(timer, "later", parent, 0)); }).join();
  REQUIRE_OK(gpt_region_end(parent));
  const Report report = Report::of(timer);
  CHECK(report.row({"parent"}).total_ns - report.row({"parent"}).self_ns ==
        long_ns + report.row({"parent", "later"}).total_ns);
}

TEST_CASE("children of a parent that is still open take nothing from the ones that have ended") {
  const Timer timer("cpu");
  REQUIRE(empty_region(timer, "parent"));
  const gpt_region parent = begin(timer, "parent");
  std::thread([&] { gpt_region_end(begin_with(timer, "child", parent, 0)); }).join();
  const Report report = Report::of(timer);
  CHECK(report.row({"parent"}).self_ns == report.row({"parent"}).total_ns);
  CHECK(report.info().open_names == std::string("parent"));
}

TEST_CASE("requests of several names that overlap in any order take few paths") {
  const Timer timer("cpu");
  std::mt19937 random(5);
  bool fine = true;
  // A path for each order of arrival would be more than a timer may have.
  for (int round = 0; round < 5000; ++round) {
    std::array<gpt_region, 64> batch;
    for (gpt_region& request : batch) {
      fine &= gpt_region_begin_n(timer, &"abc"[random() % 3], 1, &request) == GPT_OK;
    }
    for (const gpt_region request : batch) fine &= gpt_region_end(request) == GPT_OK;
  }
  REQUIRE(fine);
  const Report report = Report::of(timer);
  CHECK(report.info().rows == 3);
  CHECK(report.info().dropped == 0);
}

TEST_CASE_METHOD(ScriptedRegions,
                 "a request that overtakes another leaves the rest their children") {
  for (int pair = 0; pair < 50; ++pair) {
    const gpt_region first = begin(timer, "request");
    const gpt_region second = begin(timer, "request");
    time("parse", 10);
    REQUIRE_OK(gpt_region_end(pair == 0 ? second : first));
    REQUIRE_OK(gpt_region_end(pair == 0 ? first : second));
  }
  CHECK(Report::of(timer).counts() == "request=99 request/request=1 request/parse=50");
}

TEST_CASE("a region whose parent has ended already goes to the top") {
  const Timer timer("cpu");
  const gpt_region parent = begin(timer, "parent");
  REQUIRE_OK(gpt_region_end(parent));
  const gpt_region other = begin(timer, "other");
  REQUIRE_OK(gpt_region_end(begin_with(timer, "late", parent, 0)));
  REQUIRE_OK(gpt_region_end(other));
  CHECK(Report::of(timer).counts() == "parent=1 other=1 late=1");
}
