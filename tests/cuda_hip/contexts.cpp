// Devices, contexts, default streams, and their ends.
#include <catch2/generators/catch_generators.hpp>
#include <vector>

#include "tests/cuda_hip/fixture.hpp"

using namespace test;

namespace {

void* const legacy_stream = reinterpret_cast<void*>(1);
void* const per_thread_stream = reinterpret_cast<void*>(2);

void require_lost(const Pair& pair, const char* words) {
  int64_t ns = 7;
  REQUIRE_ERROR(gpt_elapsed_ns(pair.start, pair.stop, &ns), GPT_ERROR_DEVICE_LOST, words);
  REQUIRE_ERROR(gpt_query(pair.stop), GPT_ERROR_DEVICE_LOST, words);
  REQUIRE_ERROR(gpt_timestamp_ns(pair.stop, &ns, nullptr), GPT_ERROR_DEVICE_LOST, words);
  REQUIRE_ERROR(gpt_record(pair.start), GPT_ERROR_DEVICE_LOST, words);
  CHECK(ns == 7);
}

void record_around_a_fault(const Pair& pair, void* stream) {
  gpusim_hold(stream);
  REQUIRE_OK(gpt_record(pair.start));
  gpusim_launch_fault(stream);
  REQUIRE_OK(gpt_record(pair.stop));
  gpusim_release();
}

}  // namespace

SIMULATED_CASE("devices are listed with their names and the runtime's version") {
  size_t count = 0;
  REQUIRE_OK(gpt_device_count(&count));
  std::string listed;
  for (size_t index = 0; index < count; ++index) {
    gpt_device_info info{};
    info.size = sizeof info;
    REQUIRE_OK(gpt_device_get(index, &info));
    if (std::string(info.backend) != backend) continue;
    listed += info.device + std::string(" ");
    CHECK(std::string(info.name).starts_with("Simulated"));
    CHECK(std::string(info.runtime)
              .ends_with(" " + std::to_string(gpusim_version() / 1000) + "." +
                         std::to_string(gpusim_version() % 1000 / 10)));
  }
  CHECK(listed == numbered(0) + " " + numbered(1) + " ");
}

SIMULATED_CASE("the second GPU gives no invalid handle, whichever is current") {
  void* const second = gpusim_stream_create(1);
  gpusim_set_current(gpusim_primary_context(GENERATE(0, 1)));
  void* const callers = gpusim_current();
  const Pair on_first(backend, stream);
  const Pair on_second(backend, second);
  CHECK(on_second.timer.info().ordinal == 1);
  CHECK(on_first.time(stream, 30 * us) == 30 * us);
  CHECK(on_second.time(second, 50 * us) == 50 * us);
  CHECK(gpusim_current() == callers);
}

SIMULATED_CASE("a number that has no device, or is not the stream's, is refused") {
  gpt_timer timer{};
  REQUIRE_ERROR(gpt_timer_create(numbered(2).c_str(), nullptr, &timer), GPT_ERROR_NO_DEVICE,
                "from 0 to 1");
  REQUIRE_ERROR(gpt_timer_create(numbered(1).c_str(), stream, &timer), GPT_ERROR_DEVICE_MISMATCH,
                "the stream is on " + numbered(0));
  CHECK(Pair(numbered(0), stream).time(stream, 9 * us) == 9 * us);
}

SIMULATED_CASE("a null stream is the default stream of the named or the current device") {
  CHECK(Timer(backend).info().ordinal == 0);
  const Pair named(numbered(1));
  gpusim_set_current(gpusim_primary_context(1));
  const Pair current(backend);
  CHECK(current.timer.info().ordinal == 1);
  CHECK(current.time(nullptr, 20 * us) == 20 * us);

  // The timer stays on its device when the thread moves on.
  gpusim_hold(nullptr);
  gpusim_set_current(gpusim_primary_context(0));
  REQUIRE_OK(gpt_record(named.start));
  REQUIRE_NOT_READY(gpt_query(named.start));
  gpusim_release();
  REQUIRE_OK(gpt_wait(named.start, -1));
  CHECK(gpusim_current() == gpusim_primary_context(0));
}

SIMULATED_CASE("a timer that names no device refuses once its thread launches elsewhere") {
  void* const handle = GENERATE(static_cast<void*>(nullptr), per_thread_stream);
  void* const first = gpusim_primary_context(0);
  gpusim_set_current(first);
  const Pair unnamed(backend, handle);
  const Pair named(numbered(0), handle);
  const Pair on_stream(backend, stream);
  const bool same_device = is_cuda() && GENERATE(true, false);
  void* const other = same_device ? gpusim_context_create(0) : gpusim_primary_context(1);

  gpusim_set_current(other);
  REQUIRE_ERROR(gpt_record(unnamed.start), GPT_ERROR_DEVICE_MISMATCH, "another default stream");
  REQUIRE_OK(gpt_record(named.start));
  REQUIRE_OK(gpt_record(on_stream.start));
  REQUIRE_OK(gpt_record_on(unnamed.start, stream));
  CHECK(gpusim_current() == other);
  on_another_thread([&] { CHECK(gpt_record(unnamed.start) == GPT_OK); });

  gpusim_set_current(first);
  CHECK(unnamed.time(handle, 20 * us) == 20 * us);
  if (same_device) gpusim_context_destroy(other);
}

SIMULATED_CASE("under a green context, a default stream that is passed to a call is refused") {
  ONLY_IF(is_cuda() && gpusim_version() >= 12040);
  const Pair pair(numbered(0));
  const int device = GENERATE(0, 1);
  void* const green = gpusim_green_context_create(device);
  gpusim_set_current(green);
  if (device == 0) {
    REQUIRE_ERROR(gpt_record_on(pair.start, nullptr), GPT_ERROR_DEVICE_MISMATCH, "green context");
  } else {
    REQUIRE_OK(gpt_record_on(pair.start, nullptr));
  }
  const Pair inside(backend);
  REQUIRE_OK(gpt_record_on(inside.start, nullptr));
  CHECK(inside.time(nullptr, 20 * us) == 20 * us);
  gpusim_context_destroy(green);
}

SIMULATED_CASE("the legacy stream covers the work of blocking streams, under either handle") {
  void* const blocking = gpusim_stream_create_in(gpusim_primary_context(0), 1);
  const Pair pair(backend, GENERATE(static_cast<void*>(nullptr), legacy_stream));
  CHECK(pair.time(blocking, 40 * us) == 40 * us);
}

SIMULATED_CASE("the per-thread stream is the recording thread's") {
  const Pair pair(backend, per_thread_stream);
  CHECK(pair.time(per_thread_stream, 25 * us) == 25 * us);

  gpusim_hold(per_thread_stream);
  REQUIRE_OK(gpt_record(pair.start));
  on_another_thread([&] { CHECK(gpt_record(pair.stop) == GPT_OK); });
  REQUIRE_OK(gpt_wait(pair.stop, 20 * seconds));
  REQUIRE_NOT_READY(gpt_query(pair.start));
}

SIMULATED_CASE("a new thread can make every call, and is left as it was") {
  void* const second = gpusim_stream_create(1);
  on_another_thread([&] {
    void* const callers = gpusim_current();
    gpt_timer timer{};
    gpt_point point{};
    int64_t ns = 0;
    CHECK(gpt_timer_create(backend, second, &timer) == GPT_OK);
    CHECK(gpt_point_create(timer, &point) == GPT_OK);
    CHECK(gpt_record(point) == GPT_OK);
    CHECK(gpt_elapsed_ns(point, point, &ns) == GPT_OK);
    CHECK(gpt_timestamp_ns(point, &ns, nullptr) == GPT_OK);
    CHECK(gpt_point_destroy(point) == GPT_OK);
    CHECK(gpt_timer_destroy(timer) == GPT_OK);
    CHECK(gpusim_current() == callers);
    CHECK(gpusim_capture_mode() == GPUSIM_CAPTURE_GLOBAL);
  });
}

SIMULATED_CASE("a context of the application's own is a device apart") {
  ONLY_IF(is_cuda());
  void* const context = gpusim_context_create(0);
  void* const theirs = gpusim_stream_create_in(context, 0);
  const Pair own(backend, theirs);
  const Pair primary(backend, stream);
  CHECK(own.time(theirs, 15 * us) == 15 * us);
  REQUIRE_OK(gpt_record(primary.start));
  int64_t ns = 0;
  REQUIRE_ERROR(gpt_elapsed_ns(primary.start, own.stop, &ns), GPT_ERROR_DEVICE_MISMATCH, "");
  REQUIRE_ERROR(gpt_record_on(own.start, stream), GPT_ERROR_DEVICE_MISMATCH, "another device");

  gpusim_set_current(context);
  CHECK(Pair(numbered(0)).time(nullptr, 12 * us) == 12 * us);
  gpusim_context_destroy(context);
}

SIMULATED_CASE("after a reset old timers say so, touch nothing dead, and new ones work") {
  const bool current = GENERATE(true, false);
  const bool restarted = GENERATE(true, false);
  if (is_cuda()) gpusim_set_pinned_memory_has_ids(GENERATE(1, 0));
  const Pair old(backend, stream);
  old.record_around(stream, 10 * us);
  gpusim_context_destroy(gpusim_primary_context(0));
  if (restarted) {
    if (current) gpusim_set_current(gpusim_primary_context(0));
    CHECK(Pair(backend).time(nullptr, 11 * us) == 11 * us);
  }
  require_lost(old, "reset");
  CHECK(Pair(numbered(0)).time(nullptr, 12 * us) == 12 * us);
}

// As cudaDeviceReset leaves a thread, and before CUDA 12, cudaSetDevice.
SIMULATED_CASE("a first timer works while the thread's primary context is inactive") {
  ONLY_IF(is_cuda());
  void* const primary = gpusim_primary_context(1);
  gpusim_set_current(primary);
  gpusim_context_destroy(primary);
  const Pair pair(GENERATE("cuda", "cuda:1"));
  CHECK(pair.timer.info().ordinal == 1);
  CHECK(pair.time(nullptr, 13 * us) == 13 * us);
  CHECK(gpusim_current() == primary);
}

SIMULATED_CASE("an idle device is not reused for a new context at its dead one's address") {
  ONLY_IF(is_cuda());
  void* const first = gpusim_context_create(0);
  void* const first_stream = gpusim_stream_create_in(first, 0);
  CHECK(Pair(backend, first_stream).time(first_stream, 5 * us) == 5 * us);
  gpusim_context_destroy(first);

  void* const second = gpusim_context_create(GENERATE(0, 1));
  REQUIRE(second == first);
  if (GENERATE(true, false)) gpusim_set_current(second);
  void* const second_stream = gpusim_stream_create_in(second, 0);
  CHECK(Pair(backend, second_stream).time(second_stream, 6 * us) == 6 * us);
  gpusim_context_destroy(second);
}

SIMULATED_CASE("a program can go through any number of contexts") {
  ONLY_IF(is_cuda());
  std::vector<void*> contexts(150);
  for (void*& context : contexts) context = gpusim_context_create(0);
  for (void* context : contexts) {
    const Timer timer(backend, gpusim_stream_create_in(context, 0));
    gpusim_context_destroy(context);
  }
  CHECK(gpusim_waits() == 0);
}

SIMULATED_CASE("a thread whose context is destroyed is told how to go on") {
  ONLY_IF(is_cuda());
  const Pair pair(backend, stream);
  gpusim_set_current(gpusim_context_create(1));
  gpusim_context_destroy(gpusim_current());
  gpt_timer timer{};
  REQUIRE_ERROR(gpt_timer_create(backend, nullptr, &timer), GPT_ERROR_DEVICE_LOST, "cuda:0");
  CHECK(Timer("cuda:1").info().ordinal == 1);
  CHECK(pair.time(stream, 8 * us) == 8 * us);
}

SIMULATED_CASE("a kernel's fault says that the device is lost, and on CUDA spares the other") {
  const Pair pair(backend, stream);
  record_around_a_fault(pair, stream);
  require_lost(pair, "faulted");
  if (!is_cuda()) return;

  void* const second = gpusim_stream_create(1);
  CHECK(Pair(backend, second).time(second, 7 * us) == 7 * us);
}

SIMULATED_CASE("from ROCm 7 on, a fault loses every device, whatever its code") {
  ONLY_IF(!is_cuda() && gpusim_version() >= 7000);
  gpusim_set_fault_code(GENERATE(700, 719, 999, 1, 218, 300));
  void* const second = gpusim_stream_create(1);
  const Pair pair(backend, stream);
  const Pair other(backend, second);
  other.record_around(second, 7 * us);
  record_around_a_fault(pair, stream);
  require_lost(pair, "faulted");
  require_lost(other, "faulted");
  gpt_timer timer{};
  REQUIRE_ERROR(gpt_timer_create(backend, second, &timer), GPT_ERROR_DEVICE_LOST, "faulted");
}

SIMULATED_CASE("points outlive their stream") {
  const Pair pair(backend, stream);
  pair.record_around(stream, 1 * ms);
  gpusim_stream_destroy(stream);
  CHECK(pair.ns() == 1 * ms);
}

SIMULATED_CASE("the application never finds an error of ours in its last-error slot") {
  ONLY_IF(!is_cuda());
  const Pair pair(backend, stream);
  gpusim_hold(stream);
  REQUIRE_OK(gpt_record(pair.start));
  REQUIRE_NOT_READY(gpt_query(pair.start));
  CHECK(gpusim_last_error() == 0);

  gpusim_context_destroy(gpusim_primary_context(0));
  REQUIRE_ERROR(gpt_query(pair.start), GPT_ERROR_DEVICE_LOST, "");
  CHECK(gpusim_last_error() == 0);
}

SIMULATED_CASE("from ROCm 7 on, the application's unread error is still there after our calls") {
  ONLY_IF(!is_cuda() && gpusim_version() >= 7000);
  constexpr int launch_out_of_resources = 701;
  const Pair pair(backend, stream);
  gpusim_set_last_error(launch_out_of_resources);
  CHECK(pair.time(stream, 1 * ms) == 1 * ms);
  CHECK(gpusim_last_error() == launch_out_of_resources);
}
