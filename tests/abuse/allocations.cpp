// Fails each allocation of a tour in turn.
#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>

#include "tests/abuse/tour.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/child_process.hpp"

namespace {

// Only the tour's own thread is hit, so that a count means the same allocation on every run.
thread_local int64_t allocations_until_failure = -1;
std::atomic<int64_t> live_allocations{0};

void* allocate(size_t size, size_t alignment = alignof(max_align_t)) noexcept {
  if (allocations_until_failure >= 0 && allocations_until_failure-- == 0) return nullptr;
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), std::max<size_t>(size, 1)) != 0)
    return nullptr;
  ++live_allocations;
  return memory;
}

void* or_throw(void* memory) { return memory ? memory : throw std::bad_alloc(); }

[[gnu::noinline]] void release(void* memory) noexcept {
  if (memory) --live_allocations;
  std::free(memory);
}

}  // namespace

// A sanitizer replaces every form itself, so the defaults that forward to one another do not apply.
#define REPLACE(new_form, delete_form)                                                            \
  void* operator new_form(size_t size) { return or_throw(allocate(size)); }                       \
  void* operator new_form(size_t size, std::align_val_t to) {                                     \
    return or_throw(allocate(size, static_cast<size_t>(to)));                                     \
  }                                                                                               \
  void* operator new_form(size_t size, const std::nothrow_t&) noexcept { return allocate(size); } \
  void* operator new_form(size_t size, std::align_val_t to, const std::nothrow_t&) noexcept {     \
    return allocate(size, static_cast<size_t>(to));                                               \
  }                                                                                               \
  void operator delete_form(void* memory) noexcept { release(memory); }                           \
  void operator delete_form(void* memory, size_t) noexcept { release(memory); }                   \
  void operator delete_form(void* memory, std::align_val_t) noexcept { release(memory); }         \
  void operator delete_form(void* memory, size_t, std::align_val_t) noexcept { release(memory); }
REPLACE(new, delete)
REPLACE(new[], delete[])

namespace {

// "clean" if the tour ended before that allocation, "survived", or what went wrong.
std::string tour_failing(int64_t allocation, bool on_device, unsigned sights) {
  scripted::Context context;
  scripted::Stream scripted_stream(context);
  scripted::Stream* const stream = on_device ? &scripted_stream : nullptr;

  allocations_until_failure = allocation;
  const gpt_status status = test::take_tour(stream, sights);
  const bool was_reached = std::exchange(allocations_until_failure, -1) < 0;

  const bool is_clear = (status == GPT_ERROR_OUT_OF_MEMORY || status == GPT_ERROR_IO) &&
                        std::string(gpt_last_error()).find("memory") != std::string::npos;
  if (status != GPT_OK && !is_clear) return test::describe(status);
  if (const gpt_status again = test::take_tour(stream, sights); again != GPT_OK) {
    return "afterwards " + test::describe(again);
  }
  if (context.open_devices != 0 || context.live_marks != 0 || context.bound_streams != 0) {
    return "the device was left open";
  }
  return was_reached ? "survived" : "clean";
}

void sweep(std::string (*attempt)(int64_t allocation, bool on_device, unsigned sights)) {
  for (const unsigned sights : {test::points, test::regions, test::bench, test::files}) {
    for (const bool on_device : {false, true}) {
      int64_t allocation = 0;
      for (std::string outcome; (outcome = attempt(allocation, on_device, sights)) != "clean";
           ++allocation) {
        CAPTURE(allocation, on_device, sights);
        REQUIRE(outcome == "survived");
      }
      REQUIRE(allocation > 0);
    }
  }
}

}  // namespace

TEST_CASE("any allocation of a new process may fail", "[first_use]") {
  sweep([](int64_t allocation, bool on_device, unsigned sights) {
    return test::in_child([&] { return tour_failing(allocation, on_device, sights); });
  });
}

TEST_CASE("points, and regions of threads and tasks, allocate nothing in steady state",
          "[later_use]") {
  scripted::Context context;
  scripted::Stream stream(context);
  const test::Timer cpu("cpu");
  const test::Timer device("scripted", &stream);
  const auto cycle = [&](uint64_t task) {
    gpt_region_options options{};
    options.size = sizeof options;
    options.task = task % 3 == 0 ? 0 : task;
    gpt_point point{};
    gpt_region region{};
    // Only the scripted device's times are steady, and a new longest time may grow a histogram.
    return gpt_point_create(task % 2 ? cpu : device, &point) == GPT_OK &&
           gpt_record(point) == GPT_OK && gpt_point_destroy(point) == GPT_OK &&
           gpt_region_begin_with(device, "work", 4, &options, &region) == GPT_OK &&
           gpt_region_end(region) == GPT_OK;
  };
  // The pools grow to the longest backlog, which depends on the clock unless the stream is held.
  stream.hold();
  for (uint64_t task = 0; task < 4000; ++task) cycle(task);
  stream.release();
  gpt_report harvested{};
  REQUIRE_OK(gpt_timer_report(device, nullptr, &harvested));
  REQUIRE_OK(gpt_report_destroy(harvested));

  constexpr int64_t plenty = 1'000'000;
  allocations_until_failure = plenty;
  int failures = 0;
  for (uint64_t task = 4000; task < 8000; ++task) failures += !cycle(task);
  const int64_t allocations = plenty - std::exchange(allocations_until_failure, -1);
  CHECK(failures == 0);
  CHECK(allocations == 0);
}

TEST_CASE("any later allocation may fail, and nothing leaks", "[later_use]") {
  // The first sweep fills the pools.
  sweep(tour_failing);
  const int64_t live_before = live_allocations;
  sweep(tour_failing);
  const int64_t live_after = live_allocations;
  CHECK(live_after <= live_before);
}
