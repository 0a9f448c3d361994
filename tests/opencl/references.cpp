// Every OpenCL object that the library takes, it gives back once, whichever call fails.
#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <set>
#include <string>

#include "core/backends/support.hpp"
#include "tests/opencl/listed.hpp"
#include "tests/opencl/module.hpp"
#include "tests/opencl/runtime.hpp"
#include "tests/opencl/shim.hpp"

using namespace test;
using namespace test::opencl;
using shim::Injection;
using shim::references;

namespace {

// The library keeps the last two devices open, so timers on two others make it close the rest.
void close_idle_devices() {
  static auto* const contexts = new Context[2]{Context(context_under_test().device()),
                                               Context(context_under_test().device())};
  static auto* const queues = new Queue[2]{Queue(contexts[0]), Queue(contexts[1])};
  static auto* const keep_probed =
      new Timer[2]{Timer("opencl", queues[0].get()), Timer("opencl", queues[1].get())};
  for (const int index : {0, 1}) {
    CHECK(Timer("opencl", queues[index].get()).info().ordinal == keep_probed[index].info().ordinal);
  }
}

// Uses each feature once, and stops at the first error.
gpt_status use_everything(const Queue& queue, const Queue& second, cl_event pending, cl_event done,
                          const std::function<void()>& let_go) {
  gpt_timer timer{};
  gpt_stopwatch watch{};
  int64_t ns = 0;
  gpt_status status = GPT_OK;
  const auto fine = [&status](gpt_status result) { return (status = result) >= GPT_OK; };
  if (fine(gpt_timer_create("opencl", queue.get(), &timer)) &&
      fine(gpt_stopwatch_create(timer, &watch)) &&
      fine(gpt_point_adopt(watch.start, done, GPT_EDGE_START, GPT_BORROWED)) &&
      fine(gpt_point_adopt(watch.stop, pending, GPT_EDGE_END, GPT_BORROWED)) &&
      fine(gpt_query(watch.stop))) {
    let_go();
    if (fine(gpt_stopwatch_ns(watch, &ns)) && fine(gpt_record(watch.start)) &&
        fine(gpt_record_on(watch.stop, second.get())) && fine(gpt_stopwatch_ns(watch, &ns))) {
      fine(gpt_timestamp_ns(watch.stop, &ns, nullptr));
    }
  }
  gpt_stopwatch_destroy(watch);
  gpt_timer_destroy(timer);
  return status;
}

backend::Result queue_a_sample(backend::Device& device, const backend::Stream& stream) {
  backend::Gate* gate = nullptr;
  GPT_TRY(device.flush_cache(stream, 1024));
  GPT_TRY(device.create_gate(stream, &gate));
  backend::Result queued = device.close_gate(stream, gate);
  if (queued.status == GPT_OK) queued = device.submit_work(stream, 100 * us, nullptr, nullptr);
  device.open_gate(gate);
  device.release_gate(gate);
  return queued;
}

backend::Result sample_on_own_context() {
  backend::Device* opened = nullptr;
  backend::Stream stream;
  GPT_TRY(module().open({.ordinal = 0, .own_stream = true}, &opened));
  const std::unique_ptr<backend::Device> device(opened);
  GPT_TRY(device->create_stream(&stream));
  const backend::Result queued = queue_a_sample(*device, stream);
  device->release_stream(stream);
  return queued;
}

// Runs `scenario` with the first use of each call failing, then the second, and so on. It gets the
// faults to inject, and gives the message that the failure led to. Counting each call apart keeps
// polls, which vary in number, from hiding the others.
std::set<std::string> sweep(const std::function<std::string(const shim::Faults&)>& scenario) {
  std::set<std::string> calls;
  CHECK(scenario({.refuse = [&](std::string_view call) {
          calls.emplace(call);
          return CL_SUCCESS;
        }}).empty());

  std::set<std::string> reported;
  for (const std::string& failing : calls) {
    for (int nth = 1, uses = 0; uses >= nth - 1; ++nth) {
      INFO("use " << nth << " of " << failing);
      uses = 0;
      const std::string message = scenario({.refuse = [&](std::string_view call) {
        return call == failing && ++uses == nth ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
      }});
      // The library may do without a call, such as one for its first anchor.
      if (message.empty()) continue;
      INFO(message);
      CHECK(message.starts_with(failing + " failed with CL_OUT_OF_HOST_MEMORY"));
      reported.insert(failing);
    }
  }
  CHECK(reported == calls);
  return calls;
}

}  // namespace

TEST_CASE_METHOD(Timed, "a borrowed event is retained, and an owned one is taken over") {
  const Event kernel = queue.launch(100 * us);
  REQUIRE_OK(gpt_point_adopt(start, kernel.get(), GPT_EDGE_START, GPT_BORROWED));
  CHECK(references(kernel.get()) == 2);
  clRetainEvent(kernel.get());
  REQUIRE_OK(gpt_point_adopt(stop, kernel.get(), GPT_EDGE_END, GPT_OWNED));
  CHECK(references(kernel.get()) == 3);
  REQUIRE_OK(gpt_record(start));
  CHECK(references(kernel.get()) == 2);
  REQUIRE_OK(gpt_point_clear(stop));
  CHECK(references(kernel.get()) == 1);
}

TEST_CASE_METHOD(Timed, "a point can adopt the event that only it holds") {
  void* event = nullptr;
  REQUIRE_OK(gpt_record(start));
  REQUIRE_OK(gpt_point_native(start, &event));
  REQUIRE_OK(gpt_point_adopt(start, event, GPT_EDGE_START, GPT_BORROWED));
  CHECK(references(event) == 1);
  REQUIRE_OK(gpt_wait(start, -1));
}

TEST_CASE_METHOD(Timed, "an event that could not be adopted still belongs to the caller") {
  const Event event = Queue(context_under_test(), 0).marker();
  REQUIRE_ERROR(gpt_point_adopt(start, event.get(), GPT_EDGE_END, GPT_OWNED),
                GPT_ERROR_NO_PROFILING, "");
  CHECK(references(event.get()) == 1);
}

TEST_CASE_METHOD(Timed, "a queue is retained once, while any timer or point uses it") {
  const Queue other(context_under_test());
  {
    const Timer on_other("opencl", other.get());
    REQUIRE_OK(gpt_record_on(start, other.get()));
    CHECK(references(other.get()) == 2);
  }
  CHECK(references(other.get()) == 2);
  REQUIRE_OK(gpt_record(start));
  CHECK(references(other.get()) == 1);
}

TEST_CASE("each OpenCL call that fails in turn gives a clear error, and leaks nothing") {
  const cl_command_queue_properties order = GENERATE(in_order, out_of_order);
  const std::set<std::string> calls = sweep([&](const shim::Faults& faults) {
    Context context(context_under_test().device());
    std::string message;
    {
      const Queue queue(context, order);
      const Queue second(context, order);
      Queue held(context);
      const Event done = second.marker();
      second.finish();
      held.hold();
      const Event pending = held.marker();

      const Injection injection(faults);
      if (use_everything(queue, second, pending.get(), done.get(), [&] { held.release(); }) < 0) {
        message = gpt_last_error();
        REQUIRE(use_everything(queue, second, done.get(), done.get(), [] {}) >= GPT_OK);
      }
    }
    close_idle_devices();
    REQUIRE(shim::references_within(context.get()) == 1);
    return message;
  });
  CHECK(calls.size() >= 16);
}

TEST_CASE("each OpenCL call that fails under a gated sample gives an error, and leaks nothing") {
  context_under_test();
  const int references_before = shim::references_within(nullptr);
  const std::set<std::string> calls = sweep([&](const shim::Faults& faults) {
    const Injection injection(faults);
    std::string message = sample_on_own_context().message;
    REQUIRE(shim::references_within(nullptr) == references_before);
    return message;
  });
  CHECK(calls.contains("clCreateContext"));
  CHECK(calls.contains("clCreateUserEvent"));
}

TEST_CASE("each OpenCL call that fails while devices are listed shows in the list") {
  context_under_test();
  const std::set<std::string> calls = sweep([](const shim::Faults& faults) {
    const Injection injection(faults);
    return std::string(listed_devices().at(0).reason);
  });
  CHECK(calls.size() == 4);
}

TEST_CASE("a GPU that reports its L1 as its cache does not get a cold bench of warm data") {
  Context context(context_under_test().device());
  const Queue queue(context);
  const Injection injection({.rewrite = [](cl_uint what, void* answer) {
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) *static_cast<cl_ulong*>(answer) = 16384;
  }});
  const Timer timer("opencl", queue.get());
  gpt_timer_info info{};
  info.size = sizeof info;
  REQUIRE_OK(gpt_timer_get_info(timer, &info));
  CHECK(info.cache_bytes == 0);
}

TEST_CASE("a driver older than OpenCL 1.2 is refused before it is given a call that it lacks") {
  Context context(context_under_test().device());
  const Queue queue(context);
  const Injection injection({.rewrite = [](cl_uint what, void* answer) {
    if (what == CL_DEVICE_VERSION) std::memcpy(answer, "OpenCL 1.1 ", 11);
  }});
  gpt_timer refused{};
  REQUIRE_ERROR(gpt_timer_create("opencl", queue.get(), &refused), GPT_ERROR_UNSUPPORTED, "1.2");
}
