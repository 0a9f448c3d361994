// Habits of particular drivers, played on PoCL.
#include <catch2/generators/catch_generators.hpp>

#include "tests/opencl/runtime.hpp"
#include "tests/opencl/shim.hpp"
#include "tests/support/bench_loop.hpp"

using namespace test;
using namespace test::opencl;
using shim::Injection;
using shim::Reading;

namespace {

struct FreshContext {
  Context context{context_under_test().device()};
  Queue queue{context};
};

}  // namespace

TEST_CASE_METHOD(FreshContext,
                 "markers that take the end of the command before them are not used") {
  const Injection injection({.markers_borrow_stamps = true});
  const Timer timer("opencl", queue.get());
  CHECK(std::string(timer.info().method) == "buffer fill");
}

TEST_CASE_METHOD(FreshContext, "timestamps hold after a sleep that the QUEUED clock has missed") {
  cl_ulong slept_ns = GENERATE(0, 3600 * seconds);
  const Injection injection({.stamp = [&](const Reading& read) {
    return read.value + (read.which == CL_PROFILING_COMMAND_QUEUED ? 0 : slept_ns);
  }});
  const Timer timer("opencl", queue.get());
  const Point point(timer);
  const int64_t before_ns = gpt_now_ns();
  REQUIRE_OK(gpt_record(point));
  REQUIRE_OK(gpt_wait(point, -1));
  const int64_t after_ns = gpt_now_ns();
  int64_t ns = 0;
  int64_t error_ns = 0;
  REQUIRE_OK(gpt_timestamp_ns(point, &ns, &error_ns));
  CHECK(ns + error_ns >= before_ns);
  CHECK(ns - error_ns <= after_ns);
}

TEST_CASE_METHOD(FreshContext, "on a GPU a cold bench has its flush behind the gate too") {
  std::string commands;
  const auto log = [&](std::string_view call) {
    if (call.starts_with("clEnqueue")) commands += call[std::string_view("clEnqueue").size()];
    return CL_SUCCESS;
  };
  const auto as_gpu = [](cl_uint what, void* answer) {
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
  };
  const Injection injection({.refuse = log, .rewrite = as_gpu});
  const Timer timer("opencl", queue.get());
  gpt_bench_options options = steady_options(3);
  options.cache = GENERATE(as<gpt_cache>{}, GPT_CACHE_COLD, GPT_CACHE_WARM);
  commands.clear();
  Bench(timer, options).add("nothing", [] {}).run_until_gated();
  // The gate's barrier, a fill and a marker.
  CHECK((commands.find("BFM") != std::string::npos) == (options.cache == GPT_CACHE_COLD));
}

TEST_CASE_METHOD(FreshContext,
                 "a warm bench on AMD's GPUs does not pass for gated, and a cold one is") {
  const Injection injection({.rewrite = [](cl_uint what, void* answer) {
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
    if (what == CL_PLATFORM_NAME) std::copy_n("AMD ", 4, static_cast<char*>(answer));
  }});
  const Timer timer("opencl", queue.get());
  gpt_bench_options options = steady_options(3);
  options.cache = GENERATE(as<gpt_cache>{}, GPT_CACHE_COLD, GPT_CACHE_WARM);
  Bench bench(timer, options);
  bench.add("kernel", [&] { queue.launch(100 * us); }).run();
  CHECK((bench.result(0).gated != 0) == (options.cache == GPT_CACHE_COLD));
}

TEST_CASE_METHOD(Timed, "the start of a command buffer is refused on PoCL, and its end is not") {
  constexpr cl_command_type command_buffer = 0x12A8;
  const Event work = queue.launch(100 * us);
  const Injection injection({.rewrite = [](cl_uint what, void* answer) {
    if (what == CL_EVENT_COMMAND_TYPE) *static_cast<cl_command_type*>(answer) = command_buffer;
  }});
  REQUIRE_ERROR(gpt_point_adopt(start, work.get(), GPT_EDGE_START, GPT_BORROWED),
                GPT_ERROR_UNRELIABLE_DEVICE, "command buffer");
  REQUIRE_OK(gpt_point_adopt(stop, work.get(), GPT_EDGE_END, GPT_BORROWED));
}
