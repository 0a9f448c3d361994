#include <cstring>
#include <random>
#include <string>
#include <thread>

#include "tests/support/checks.hpp"

using namespace test;

TEST_CASE("null pointers are named") {
  const Timer timer("cpu");
  const Point point(timer);
  REQUIRE_OK(gpt_record(point));
  gpt_timer made{};
  const gpt_status invalid = GPT_ERROR_INVALID_ARGUMENT;
  REQUIRE_ERROR(gpt_timer_create(nullptr, nullptr, &made), invalid, "`device` is null");
  REQUIRE_ERROR(gpt_timer_create("cpu", nullptr, nullptr), invalid, "`out` is null");
  REQUIRE_ERROR(gpt_timer_get_info(timer, nullptr), invalid, "`info` is null");
  REQUIRE_ERROR(gpt_point_create(timer, nullptr), invalid, "`out` is null");
  REQUIRE_ERROR(gpt_elapsed_ns(point, point, nullptr), invalid, "`ns` is null");
  REQUIRE_ERROR(gpt_try_elapsed_ns(point, point, nullptr), invalid, "`ns` is null");
  REQUIRE_ERROR(gpt_timestamp_ns(point, nullptr, nullptr), invalid, "`ns` is null");
  REQUIRE_ERROR(gpt_point_native(point, nullptr), invalid, "`event` is null");
  REQUIRE_ERROR(gpt_device_count(nullptr), invalid, "`count` is null");
  REQUIRE_ERROR(gpt_stopwatch_create(timer, nullptr), invalid, "`out` is null");
  CHECK(elapsed_ns(point, point) == 0);
}

TEST_CASE("null handles can be destroyed, and nothing else") {
  REQUIRE_OK(gpt_timer_destroy({}));
  REQUIRE_OK(gpt_point_destroy({}));
  gpt_point point{};
  REQUIRE_ERROR(gpt_point_create({}, &point), GPT_ERROR_INVALID_HANDLE, "timer is null");
  REQUIRE_ERROR(gpt_record({}), GPT_ERROR_INVALID_HANDLE, "point is null");
}

TEST_CASE("a handle of another kind is not taken for a stale one") {
  const Timer timer("cpu");
  const Point point(timer);
  REQUIRE_ERROR(gpt_record({gpt_timer(timer).id}), GPT_ERROR_INVALID_HANDLE, "is not a point");
  REQUIRE_ERROR(gpt_timer_destroy({gpt_point(point).id}), GPT_ERROR_INVALID_HANDLE,
                "is not a timer");
  REQUIRE_OK(gpt_record(point));
}

TEST_CASE("made-up handles are refused") {
  const Timer timer("cpu");
  const Point point(timer);
  const uint64_t real = gpt_point(point).id;
  std::mt19937_64 random(2);
  for (int round = 0; round < 2000; ++round) {
    // A real handle with one bit flipped, then wholly random ones.
    const uint64_t id = round < 64 ? real ^ (uint64_t{1} << round) : random();
    const gpt_status status = gpt_record({id});
    REQUIRE((status == GPT_ERROR_INVALID_HANDLE || status == GPT_ERROR_STALE_HANDLE));
  }
  REQUIRE_ERROR(gpt_query(point), GPT_ERROR_NOT_RECORDED, "");
}

TEST_CASE("device names are read as people type them") {
  for (const char* name : {"CPU", "Cpu", " cpu\n", "cpu:0", "cpu: 0"}) {
    CHECK(std::string(Timer(name).info().backend) == "cpu");
  }
}

TEST_CASE("an unknown device lists the known ones") {
  const std::string long_name(100'000, 'x');
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:one", "cuda:1x", "cuda:99999999999",
                           "../scripted", "cuda0", long_name.c_str()}) {
    gpt_timer timer{};
    INFO(std::string(name).substr(0, 20));
    REQUIRE_ERROR(gpt_timer_create(name, nullptr, &timer), GPT_ERROR_UNKNOWN_DEVICE,
                  "cpu, cuda, hip");
  }
}

TEST_CASE("the CPU timer refuses a device's stream or event") {
  int device_object = 0;
  gpt_timer made{};
  REQUIRE_ERROR(gpt_timer_create("cpu", &device_object, &made), GPT_ERROR_INVALID_ARGUMENT,
                "no streams");
  REQUIRE_ERROR(gpt_timer_create("cpu:1", nullptr, &made), GPT_ERROR_NO_DEVICE, "one CPU timer");
  const Timer timer("cpu");
  const Point point(timer);
  REQUIRE_ERROR(gpt_record_on(point, &device_object), GPT_ERROR_INVALID_ARGUMENT, "no streams");
  REQUIRE_ERROR(gpt_point_adopt(point, &device_object, GPT_EDGE_END, GPT_BORROWED),
                GPT_ERROR_UNSUPPORTED, "no native events");
  REQUIRE_ERROR(gpt_point_adopt(point, &device_object, 2, GPT_BORROWED), GPT_ERROR_INVALID_ARGUMENT,
                "edge");
  REQUIRE_ERROR(gpt_point_adopt(point, &device_object, GPT_EDGE_END, 2), GPT_ERROR_INVALID_ARGUMENT,
                "ownership");
  REQUIRE_OK(gpt_record_on(point, nullptr));
}

TEST_CASE("a broken or mismatched module is named") {
  gpt_timer timer{};
  REQUIRE_ERROR(gpt_timer_create("garbage", nullptr, &timer), GPT_ERROR_BAD_MODULE,
                "gputimer_garbage.so cannot be loaded");
  REQUIRE_ERROR(gpt_timer_create("noentry", nullptr, &timer), GPT_ERROR_BAD_MODULE,
                "is not a gputimer module");
  REQUIRE_ERROR(gpt_timer_create("outdated", nullptr, &timer), GPT_ERROR_BAD_MODULE,
                "another version");
}

TEST_CASE("a struct is filled as far as its size says") {
  const Timer timer("cpu");
  struct {
    gpt_timer_info info;
    char later_field[8];
  } buffer{};

  SECTION("no size") {
    REQUIRE_ERROR(gpt_timer_get_info(timer, &buffer.info), GPT_ERROR_INVALID_ARGUMENT, "sizeof");
  }
  SECTION("an older, shorter struct") {
    buffer.info.size = offsetof(gpt_timer_info, resolution_ns);
    REQUIRE_OK(gpt_timer_get_info(timer, &buffer.info));
    CHECK(buffer.info.size == offsetof(gpt_timer_info, resolution_ns));
    CHECK(buffer.info.capabilities == GPT_CAN_TIMESTAMP);
    CHECK(buffer.info.resolution_ns == 0);
  }
  SECTION("a newer, longer struct") {
    buffer.info.size = sizeof buffer;
    std::strcpy(buffer.later_field, "mine");
    REQUIRE_OK(gpt_timer_get_info(timer, &buffer.info));
    CHECK(buffer.info.resolution_ns > 0);
    CHECK(std::string(buffer.later_field) == "mine");
  }
}

TEST_CASE("each thread has its own last error, which success leaves alone") {
  REQUIRE(gpt_record({}) == GPT_ERROR_INVALID_HANDLE);
  std::string at_first;
  std::thread([&] {
    at_first = gpt_last_error();
    gpt_timer_create(nullptr, nullptr, nullptr);
  }).join();
  const Timer timer("cpu");
  CHECK(at_first.empty());
  CHECK(std::string(gpt_last_error()).starts_with("the point is null"));
}
