#include <atomic>
#include <cctype>
#include <string>
#include <thread>
#include <vector>

#include "tests/conformance/fixture.hpp"
#include "tests/support/child_process.hpp"

using namespace test;

namespace {

void require_every_reader_fails(gpt_point bad, gpt_point good, gpt_status status,
                                const char* words) {
  int64_t ns = 7;
  void* event = &ns;
  REQUIRE_ERROR(gpt_query(bad), status, words);
  REQUIRE_ERROR(gpt_wait(bad, -1), status, words);
  REQUIRE_ERROR(gpt_elapsed_ns(bad, good, &ns), status, words);
  REQUIRE_ERROR(gpt_elapsed_ns(good, bad, &ns), status, words);
  REQUIRE_ERROR(gpt_try_elapsed_ns(bad, good, &ns), status, words);
  REQUIRE_ERROR(gpt_timestamp_ns(bad, &ns, &ns), status, words);
  REQUIRE_ERROR(gpt_point_native(bad, &event), status, words);
  CHECK(ns == 7);
  CHECK(event == &ns);
}

}  // namespace

CONFORMANCE_CASE("the timer describes itself") {
  const gpt_timer_info info = timer.info();
  CHECK(std::string(rig->device()).starts_with(info.backend));
  CHECK(info.backend[0] != '\0');
  CHECK(info.device_name[0] != '\0');
  CHECK(info.method[0] != '\0');
  CHECK(info.resolution_ns > 0);
}

CONFORMANCE_CASE("the device's name may be in any letter case") {
  std::string name = rig->device();
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  CHECK(std::string(Timer(name.c_str(), rig->stream(Lane::first)).info().backend) ==
        timer.info().backend);
}

CONFORMANCE_CASE("a point that is unrecorded or cleared is an error to every reader") {
  record(start);
  require_every_reader_fails(stop, start, GPT_ERROR_NOT_RECORDED, "record it first");
  record(stop);
  REQUIRE_OK(gpt_point_clear(stop));
  require_every_reader_fails(stop, start, GPT_ERROR_NOT_RECORDED, "record it first");
  record(stop);
  CHECK(elapsed_ns(start, stop) >= 0);
}

CONFORMANCE_CASE(
    "a destroyed point stays stale when its slot is reused, and the new one is blank") {
  record(start);
  gpt_point old{};
  REQUIRE_OK(gpt_point_create(timer, &old));
  record(old);
  REQUIRE_OK(gpt_wait(old, -1));
  REQUIRE_OK(gpt_point_destroy(old));

  const Point fresh(timer);
  require_every_reader_fails(old, start, GPT_ERROR_STALE_HANDLE, "destroyed");
  REQUIRE_ERROR(gpt_record(old), GPT_ERROR_STALE_HANDLE, "destroyed");
  REQUIRE_ERROR(gpt_point_destroy(old), GPT_ERROR_STALE_HANDLE, "destroyed");
  require_every_reader_fails(fresh, start, GPT_ERROR_NOT_RECORDED, "");
}

CONFORMANCE_CASE("the points of a destroyed timer go stale, and can still be destroyed") {
  record(start);
  gpt_timer doomed{};
  gpt_point orphan{};
  REQUIRE_OK(gpt_timer_create(rig->device(), rig->stream(Lane::first), &doomed));
  REQUIRE_OK(gpt_point_create(doomed, &orphan));
  record(orphan);
  REQUIRE_OK(gpt_timer_destroy(doomed));

  const Timer reuses_the_slot(rig->device(), rig->stream(Lane::first));
  require_every_reader_fails(orphan, start, GPT_ERROR_STALE_HANDLE, "timer has been destroyed");
  REQUIRE_ERROR(gpt_record(orphan), GPT_ERROR_STALE_HANDLE, "timer has been destroyed");
  REQUIRE_ERROR(gpt_point_create(doomed, &orphan), GPT_ERROR_STALE_HANDLE, "destroyed");
  REQUIRE_OK(gpt_point_destroy(orphan));
  REQUIRE_OK(gpt_wait(start, -1));
}

CONFORMANCE_CASE("a failed adoption clears the point") {
  record(start);
  REQUIRE_ERROR(gpt_point_adopt(start, nullptr, GPT_EDGE_END, GPT_BORROWED),
                GPT_ERROR_INVALID_ARGUMENT, "event is null");
  REQUIRE_ERROR(gpt_query(start), GPT_ERROR_NOT_RECORDED, "");
}

CONFORMANCE_CASE("threads share a timer and a point") {
  NEEDS(features.plain_record);
  record(start);
  std::atomic<int> failures{0};
  const auto work = [&] {
    for (int round = 0; round < 100; ++round) {
      gpt_point own{};
      int64_t ns = -1;
      const bool fine = gpt_point_create(timer, &own) == GPT_OK && gpt_record(own) == GPT_OK &&
                        gpt_elapsed_ns(start, own, &ns) == GPT_OK && ns >= 0 &&
                        gpt_record(stop) == GPT_OK && gpt_query(stop) >= GPT_OK &&
                        gpt_point_destroy(own) == GPT_OK;
      if (!fine) ++failures;
    }
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  CHECK(failures == 0);
  CHECK(elapsed_ns(start, stop) >= 0);
}

CONFORMANCE_CASE("destroying a timer under a thread that uses it gives that thread an error") {
  NEEDS(features.plain_record);
  for (int round = 0; round < 20; ++round) {
    gpt_timer doomed{};
    REQUIRE_OK(gpt_timer_create(rig->device(), rig->stream(Lane::first), &doomed));
    const Point point(doomed);
    std::atomic<bool> running{false};
    gpt_status last = GPT_OK;
    std::thread user([&] {
      while ((last = gpt_record(point)) == GPT_OK && (last = gpt_wait(point, -1)) == GPT_OK) {
        running = true;
      }
      running = true;
    });
    while (!running) std::this_thread::yield();
    gpt_timer_destroy(doomed);
    user.join();
    REQUIRE(last == GPT_ERROR_STALE_HANDLE);
  }
}

CONFORMANCE_CASE("in a forked child the CPU timer works and inherited device handles do not") {
  record_around_work(200 * us);
  REQUIRE_OK(gpt_wait(stop, -1));
  void* const stream = rig->stream(Lane::first);
  const std::string seen = in_child([&] {
    gpt_timer made{};
    gpt_point point{};
    int64_t ns = 0;
    std::string names;
    for (const gpt_status status :
         {gpt_elapsed_ns(start, stop, &ns), gpt_record(start), gpt_point_create(timer, &point),
          gpt_timer_create(rig->device(), stream, &made), gpt_point_destroy(start),
          gpt_timer_destroy(timer), gpt_timer_create("cpu", nullptr, &made),
          gpt_point_create(made, &point), gpt_record(point)}) {
      names += status == GPT_OK ? 'o' : status == GPT_ERROR_FORKED ? 'F' : '?';
    }
    return names;
  });
  CHECK(seen == (features.asynchronous ? "FFFFooooo" : "ooooooooo"));
  CHECK(elapsed_ns(start, stop) > 0);
}
