#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/clients/cpp/fixture.hpp"

using namespace gputimer;

template <class... Owners>
constexpr bool move_only = ((std::is_nothrow_move_constructible_v<Owners> &&
                             std::is_nothrow_move_assignable_v<Owners> &&
                             !std::is_copy_constructible_v<Owners>)&&...);
static_assert(move_only<Timer, Point, Stopwatch, Region, Report, Trace>);

TEST_CASE_METHOD(Scripted, "an interval is an exact, signed duration") {
  const Point start = timer.record();
  stream.advance(1500);
  const Point stop = timer.record();
  CHECK(elapsed(start, stop) == 1500ns);
  CHECK(elapsed(stop, start) == -1500ns);
  CHECK(timer.time(work(3ms)) == 3ms);
}

TEST_CASE_METHOD(Scripted, "a pending point gives nothing, and a passed deadline does not wait") {
  const Point start = timer.record();
  stream.hold();
  stream.advance(70);
  const Point stop = timer.record();
  CHECK_FALSE(stop.ready());
  CHECK_FALSE(stop.wait_for(-1s));
  CHECK_FALSE(stop.wait_for(1ms));
  CHECK_FALSE(stop.timestamp());
  CHECK_FALSE(try_elapsed(start, stop));
  stream.release();
  CHECK(stop.wait_for(std::chrono::hours::max()));
  CHECK(try_elapsed(start, stop) == 70ns);
}

TEST_CASE_METHOD(Scripted, "a point can be recorded on another stream, and cleared") {
  scripted::Stream other(context);
  const Point start = timer.record();
  Point stop(timer);
  other.advance(40);
  stop.record_on(&other);
  CHECK(elapsed(start, stop) == 40ns);
  stop.clear();
  CHECK(status_thrown_by([&] { stop.wait(); }) == GPT_ERROR_NOT_RECORDED);
}

TEST_CASE_METHOD(Scripted, "a running stopwatch is an error and not its last reading") {
  Stopwatch watch(timer);
  CHECK(watch.time(work(5us)) == 5us);
  CHECK(watch.try_elapsed() == 5us);
  watch.start();
  CHECK(status_thrown_by([&] { return watch.elapsed(); }) == GPT_ERROR_NOT_RECORDED);
}

TEST_CASE_METHOD(Scripted, "assignment and destruction release each handle once, in any order") {
  Point point = timer.record();
  const gpt_point replaced = point;
  point = timer.record();
  CHECK(gpt_query(replaced) == GPT_ERROR_STALE_HANDLE);
  Point& same = point;
  point = std::move(same);
  CHECK(point.ready());

  timer = Timer();
  CHECK(status_thrown_by([&] { point.record(); }) == GPT_ERROR_STALE_HANDLE);
  point = Point();
  CHECK(context.open_devices == 0);
}

TEST_CASE("a handle passes to C and back") {
  const gpt_timer handle = Timer("cpu").disown();
  CHECK(std::string(Timer(handle).info().backend) == "cpu");
  CHECK(gpt_timer_destroy(handle) == GPT_ERROR_STALE_HANDLE);
}

TEST_CASE("a timestamp lies between two reads of the clock") {
  const Timer timer("cpu");
  const Clock::time_point before = Clock::now();
  const Point point = timer.record();
  const Clock::time_point after = Clock::now();
  const Timestamp stamp = point.timestamp().value();
  CHECK(stamp.time + stamp.error >= before);
  CHECK(stamp.time - stamp.error <= after);
}

TEST_CASE("an error carries the library's status and message") {
  CHECK(status_thrown_by([] { return Timer("abacus"); }) == GPT_ERROR_UNKNOWN_DEVICE);
  CHECK_THROWS_WITH(check("abacus"), Catch::Matchers::ContainsSubstring("is not a device"));
}
