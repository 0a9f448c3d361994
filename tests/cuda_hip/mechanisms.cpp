// Gates, cache flushes, work of a set length and read batches.
#include <chrono>
#include <future>
#include <memory>

#include "tests/cuda_hip/module.hpp"
#include "tests/support/bench_loop.hpp"

using namespace test;
namespace backend = gpt::backend;

namespace {

void must(const backend::Result& result) {
  INFO(result.message);
  REQUIRE(result.status == GPT_OK);
}

struct Opened : Simulated {
  Opened() {
    backend::Device* opened = nullptr;
    must(module_under_test().open({.stream = stream}, &opened));
    device.reset(opened);
    must(device->bind_stream(stream, &bound));
    must(device->create_mark(&start));
    must(device->create_mark(&stop));
  }

  ~Opened() {
    device->destroy_mark(start);
    device->destroy_mark(stop);
    device.reset();
    CHECK(gpusim_live_objects() == 0);
  }

  template <class Work>
  void place_around(Work work) {
    must(device->place(start, bound));
    work();
    must(device->place(stop, bound));
  }

  int64_t elapsed() {
    int64_t ns = 0;
    gpusim_synchronize(stream);
    must(device->elapsed(start, stop, &ns));
    return ns;
  }

  template <class Work>
  int64_t time(Work work) {
    gpusim_hold(stream);
    place_around(work);
    gpusim_release();
    return elapsed();
  }

  bool stop_is_pending() {
    uint64_t ticks = 0;
    return device->poll(stop, &ticks).status == GPT_NOT_READY;
  }

  backend::Gate* create_gate() {
    backend::Gate* gate = nullptr;
    must(device->create_gate(bound, &gate));
    return gate;
  }

  backend::Gate* close_gate() {
    backend::Gate* const gate = create_gate();
    must(device->close_gate(bound, gate));
    return gate;
  }

  void open(backend::Gate* gate) {
    device->open_gate(gate);
    device->release_gate(gate);
  }

  std::unique_ptr<backend::Device> device;
  backend::Stream bound;
  backend::Mark* start = nullptr;
  backend::Mark* stop = nullptr;
};

bool has_gates() { return !is_cuda() || gpusim_version() >= 11070; }

}  // namespace

#define MODULE_CASE(name) TEST_CASE_METHOD(Opened, name, "[simulated]")

MODULE_CASE("a driver without stream waits has no gates") {
  CHECK(device->traits().can_gate == has_gates());
  backend::Gate* gate = nullptr;
  if (!has_gates()) CHECK(device->create_gate(bound, &gate).status == GPT_ERROR_UNSUPPORTED);
}

MODULE_CASE("behind a gate a 7 us kernel reads 7 us, however slowly it is launched") {
  ONLY_IF(has_gates());
  gpusim_set_launch_cost_ns(200 * us);
  for (int round = 0; round < 3; ++round) {
    backend::Gate* const gate = close_gate();
    place_around([&] { gpusim_launch(stream, 7 * us); });
    CHECK(stop_is_pending());
    open(gate);
    CHECK(elapsed() == 7 * us);
  }
}

MODULE_CASE("gates do not time out behind another thread's driver call") {
  ONLY_IF(has_gates());
  backend::Gate* const gate = close_gate();
  auto stuck = std::async(std::launch::async, gpusim_synchronize_blocking_driver, stream);
  CHECK(stuck.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
  open(gate);
  stuck.get();
}

MODULE_CASE("a gate's word is reused at once, without catching or freeing anybody") {
  ONLY_IF(has_gates());
  gpusim_hold(stream);
  open(close_gate());
  const int64_t objects = gpusim_live_objects();
  must(device->place(stop, bound));
  backend::Gate* const second = close_gate();
  CHECK(gpusim_live_objects() == objects);
  gpusim_release();
  CHECK_FALSE(stop_is_pending());

  must(device->place(stop, bound));
  open(close_gate());
  CHECK(stop_is_pending());
  open(second);
  CHECK_FALSE(stop_is_pending());
}

SIMULATED_CASE("a bench goes on ungated if the call that holds the stream waits for its own gate") {
  ONLY_IF(has_gates());
  gpusim_set_stream_waits_block(1);
  gpt_bench_options options = steady_options(6);
  options.gate_timeout_ns = 0;
  const Timer timer(backend, stream);
  const gpt_bench_result result =
      Bench(timer, options).add("work", [&] { gpusim_launch(stream, 1 * ms); }).run();
  CHECK((result.flags & (GPT_BENCH_UNGATED | GPT_BENCH_GATE_OPENED)) == GPT_BENCH_UNGATED);
  CHECK(result.ns + result.overhead_ns > 999 * us);
  CHECK(gpusim_calls("cuStreamWaitValue32") + gpusim_calls("hipStreamWaitValue32") == 1);
}

MODULE_CASE("a flush evicts the cache, and allocates only once") {
  const uint64_t cache_bytes = device->traits().cache_bytes;
  const auto read = [&] { gpusim_launch_reading(stream, 1, cache_bytes / 2, 10 * us, 16 * us); };
  read();
  CHECK(time(read) == 10 * us);
  must(device->flush_cache(bound, cache_bytes / 4));
  must(device->flush_cache(bound, cache_bytes));
  CHECK(time(read) == 16 * us);

  gpusim_reset();
  must(device->flush_cache(bound, cache_bytes));
  CHECK(time(read) == 16 * us);
  CHECK(gpusim_calls("cuMemAlloc") + gpusim_calls("hipMalloc") + gpusim_waits() == 0);
}

MODULE_CASE("submitted work holds the stream for as long as asked") {
  // The first submission may load code, which would wait for a held stream.
  must(device->submit_work(bound, 0, nullptr, nullptr));
  const int64_t ns = time([&] { must(device->submit_work(bound, 3 * ms, nullptr, nullptr)); });
  CHECK(ns >= 3 * ms);
  // HIP's work is a callback on the host, which a busy machine makes longer.
  if (is_cuda()) CHECK(ns == 3 * ms);
}

MODULE_CASE("a drain waits for every stream of the context, and for no other device") {
  CHECK(device->traits().can_drain);
  void* const side = gpusim_stream_create(0);
  gpusim_set_current(gpusim_primary_context(1));
  gpusim_hold(nullptr);
  const int64_t began_ns = gpusim_now_ns();
  gpusim_launch(side, 5 * ms);
  must(device->drain());
  CHECK(gpusim_now_ns() - began_ns >= 5 * ms);
  CHECK(gpusim_current() == gpusim_primary_context(1));
}

MODULE_CASE("a clock with a step reads in whole steps") {
  gpusim_set_clock_step_ns(1024);
  const int64_t ns = time([&] { gpusim_launch(stream, 3 * us); });
  CHECK((ns == 2048 || ns == 3072));
}

MODULE_CASE("nothing of ours goes into a graph") {
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_GLOBAL);
  CHECK(device->flush_cache(bound, 1024).status == GPT_ERROR_CAPTURING);
  CHECK(device->submit_work(bound, 1, nullptr, nullptr).status == GPT_ERROR_CAPTURING);
  if (has_gates()) {
    backend::Gate* const gate = create_gate();
    CHECK(device->close_gate(bound, gate).status == GPT_ERROR_CAPTURING);
    open(gate);
  }
  CHECK(gpusim_end_capture(stream) == 0);
}

MODULE_CASE("from ROCm 7 on, a flush on the legacy stream ruins any capture, and says so") {
  backend::Stream legacy;
  must(device->bind_stream(nullptr, &legacy));
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_RELAXED);
  const bool ruins = !is_cuda() && gpusim_version() >= 7000;
  CHECK(device->flush_cache(legacy, 1024).status == (ruins ? GPT_ERROR_CAPTURING : GPT_OK));
  CHECK(gpusim_end_capture(stream) == (ruins ? -1 : 0));
  if (ruins) gpusim_reset();
}

MODULE_CASE("in a batch, which may nest, a read is one vendor call") {
  gpusim_set_current(gpusim_primary_context(1));
  place_around([] {});
  device->begin_reads();
  device->begin_reads();
  device->end_reads();
  const int64_t before = gpusim_calls(nullptr) - gpusim_calls("hipPeekAtLastError");
  CHECK_FALSE(stop_is_pending());
  CHECK(elapsed() >= 0);
  CHECK(gpusim_calls(nullptr) - gpusim_calls("hipPeekAtLastError") == before + 2);
  device->end_reads();
  CHECK(gpusim_current() == gpusim_primary_context(1));
  CHECK(gpusim_capture_mode() == GPUSIM_CAPTURE_GLOBAL);
}
