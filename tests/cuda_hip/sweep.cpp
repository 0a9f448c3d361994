// Fails each vendor call in turn.
#include <catch2/generators/catch_generators.hpp>
#include <memory>
#include <set>

#include "tests/cuda_hip/module.hpp"
#include "tests/support/child_process.hpp"
#include "tests/support/reports.hpp"

using namespace test;
namespace backend = gpt::backend;

namespace {

int any_failure_code() {
  constexpr int out_of_memory = 2;
  constexpr int unknown = 999;
  return GENERATE(+out_of_memory, +unknown);
}

bool a_call_was_failed() { return gpusim_failed_call()[0] != '\0'; }

// What is wrong with an error that the failed call caused; nothing if it is clear.
std::string fault_in(gpt_status status, const std::string& message) {
  const bool clear = a_call_was_failed() && status != GPT_ERROR_INTERNAL &&
                     message.find(gpusim_failed_call()) != std::string::npos &&
                     message.find("; ") != std::string::npos;
  return clear ? "" : std::string(gpt_status_name(status)) + ": " + message;
}

// Uses every method of a device on `stream` until one fails, and then closes it.
std::string use_module(void* stream) {
  std::string fault;
  const auto fine = [&](const backend::Result& result) {
    if (result.status < 0) fault = fault_in(result.status, result.message);
    return result.status >= 0;
  };
  backend::Device* opened = nullptr;
  if (!fine(module_under_test().open({.stream = stream}, &opened))) return fault;
  const std::unique_ptr<backend::Device> device(opened);
  backend::Stream bound;
  backend::Stream own;
  backend::Mark* marks[2] = {};
  backend::Gate* gate = nullptr;
  void* event = nullptr;
  uint64_t ticks = 0;
  int64_t ns = 0;

  const bool marked =
      fine(device->health()) && fine(device->bind_stream(stream, &bound)) &&
      fine(device->create_stream(&own)) && fine(device->create_mark(&marks[0])) &&
      fine(device->create_mark(&marks[1])) && fine(device->submit_work(own, 0, nullptr, nullptr)) &&
      fine(device->flush_cache(bound, 64)) && fine(device->flush_cache(bound, 128)) &&
      fine(device->place_anchor(marks[0])) && fine(device->place(marks[1], bound)) &&
      fine(device->native_event(marks[1], &event)) &&
      fine(device->adopt(marks[0], event, GPT_EDGE_END, false)) &&
      (!device->traits().can_block || fine(device->block(marks[0]))) &&
      (!device->traits().can_gate ||
       (fine(device->create_gate(bound, &gate)) && fine(device->close_gate(bound, gate))));
  if (gate) {
    device->open_gate(gate);
    device->release_gate(gate);
  }
  if (marked) {
    device->begin_reads();
    if (fine(device->poll(marks[1], &ticks))) fine(device->elapsed(marks[0], marks[1], &ns));
    device->end_reads();
  }
  for (backend::Mark* mark : marks) {
    if (mark) device->destroy_mark(mark);
  }
  device->release_stream(own);
  return fault;
}

// The same through the C API. Without an error, the interval must be right.
std::string use_library(void* stream) {
  std::string fault;
  const auto fine = [&](gpt_status status) {
    if (status < 0) fault = fault_in(status, gpt_last_error());
    return status >= 0;
  };
  gpt_timer timers[2] = {};
  gpt_stopwatch watch{};
  int64_t ns = 0;
  bool going = fine(gpt_timer_create(numbered(1).c_str(), nullptr, &timers[0])) &&
               fine(gpt_timer_create(gpusim_backend(), stream, &timers[1])) &&
               fine(gpt_stopwatch_create(timers[1], &watch));
  gpusim_hold(stream);
  going = going && fine(gpt_stopwatch_start(watch));
  gpusim_launch(stream, 100);
  going = going && fine(gpt_record_on(watch.stop, stream));
  gpusim_release();
  gpusim_synchronize(stream);
  if (going && fine(gpt_stopwatch_ns(watch, &ns))) {
    if (ns != 100) fault = "a wrong interval";
    fine(gpt_timestamp_ns(watch.stop, &ns, nullptr));
  }
  gpt_region region{};
  gpt_report report{};
  if (going && fine(gpt_region_begin(timers[1], "region", &region)) &&
      fine(gpt_region_end(region)) && fine(gpt_timer_report(timers[1], nullptr, &report))) {
    const Report owned(report);
    if (owned.info().dropped != 1 && owned.counts() != "region=1") fault = "a region vanished";
  }
  gpt_stopwatch_destroy(watch);
  for (const gpt_timer timer : timers) gpt_timer_destroy(timer);
  return fault;
}

}  // namespace

SIMULATED_CASE("a failed vendor call gives a clear error, leaks nothing and restores the thread") {
  const int code = any_failure_code();
  gpusim_set_current(gpusim_primary_context(GENERATE(0, 1)));
  void* const callers = gpusim_current();
  REQUIRE(use_module(stream).empty());
  int64_t nth = 0;
  do {
    gpusim_fail_call(++nth, code);
    const std::string fault = use_module(stream);
    INFO("call " << nth << ", " << gpusim_failed_call() << ": " << fault);
    REQUIRE(fault.empty());
    REQUIRE(gpusim_live_objects() == 0);
    REQUIRE(gpusim_current() == callers);
    REQUIRE(gpusim_capture_mode() == GPUSIM_CAPTURE_GLOBAL);
    REQUIRE(gpusim_last_error() == 0);
  } while (a_call_was_failed());
  gpusim_fail_call(0, 0);
  CHECK(nth > 50);
}

// Each try loads the module afresh in a child, so this process must not have started the driver.
TEST_CASE("from loading on, the library reports any failed call and then recovers", "[.loading]") {
  const int code = any_failure_code();
  std::set<std::string> failed;
  for (int64_t nth = 1; !failed.contains(""); ++nth) {
    const std::string outcome = in_child([&] {
      void* const stream = gpusim_stream_create(1);
      gpusim_fail_call(nth, code);
      std::string fault = use_library(stream);
      const std::string call = gpusim_failed_call();
      gpusim_fail_call(0, 0);
      fault += use_library(stream);
      return (call + "|").append(fault).append(gpusim_last_violation());
    });
    INFO("call " << nth << ", " << outcome);
    REQUIRE(outcome.ends_with('|'));
    failed.insert(outcome.substr(0, outcome.size() - 1));
  }
  CHECK(failed.contains(is_cuda() ? "cuInit" : "hipGetDeviceCount"));
  CHECK(failed.contains(is_cuda() ? "cuEventElapsedTime" : "hipEventElapsedTime"));
}
