// How benchmarks go wrong on GPUs, through the CUDA module on the simulated driver.
#include <cmath>

#include "tests/simulators/gpusim.h"
#include "tests/support/bench_loop.hpp"

using namespace test;

namespace {

constexpr uint64_t mib = 1 << 20;

// A context of its own, since gputimer reads the cache's size once for each.
struct Gpu {
  explicit Gpu(uint64_t cache_bytes = 4 * mib)
      : context((gpusim_reset(), gpusim_set_cache_bytes(cache_bytes), gpusim_context_create(0))) {}
  ~Gpu() { CHECK(gpusim_last_violation() == std::string()); }

  gpt_bench_result bench(const Bench::Work& work) {
    return Bench(timer, options).add("work", work).run();
  }

  Bench::Work kernel(int64_t ns) const {
    return [this, ns] { gpusim_launch(stream, ns); };
  }

  void* const context;
  void* const stream = gpusim_stream_create_in(context, 0);
  const Timer timer{"cuda", stream};
  gpt_bench_options options = steady_options(9);
};

bool near(double ns, int64_t expected_ns) {
  return std::abs(ns - static_cast<double>(expected_ns)) < 2;
}

}  // namespace

TEST_CASE_METHOD(Gpu, "a 7 us kernel reads 23 us: the gate hides a slow host, and marks are free") {
  gpusim_set_launch_cost_ns(300 * us);
  gpusim_set_record_cost_ns(2 * us);
  const gpt_bench_result result = bench(kernel(7 * us));
  CHECK(near(result.ns, 7 * us));
  CHECK(near(result.overhead_ns, 2 * us));
}

TEST_CASE_METHOD(Gpu, "wins the benchmark, loses end to end: launch-bound work is flagged") {
  gpusim_set_launch_cost_ns(50 * us);
  options.cache = GPT_CACHE_COLD;
  const gpt_bench_result result = bench(kernel(20 * us));
  CHECK(result.host_ns >= 50 * us);
  CHECK(flags_of(result) == "launch_bound");
}

TEST_CASE("bandwidth overstated 1.6 times: the flush is sized from the device") {
  Gpu gpu(600 * mib);
  const auto read = [&] { gpusim_launch_reading(gpu.stream, 1, 8 * mib, 100 * us, 160 * us); };
  CHECK(near(gpu.bench(read).ns, 100 * us));
  gpu.options.cache = GPT_CACHE_DEFAULT;
  const gpt_bench_result result = gpu.bench(read);
  CHECK(near(result.ns, 160 * us));
  CHECK(result.cache == GPT_CACHE_COLD);
}

TEST_CASE_METHOD(Gpu, "a kernel that is loaded at its first call does not cost the gate") {
  const gpt_bench_result result = bench([&] { gpusim_launch_lazily(stream, 1, 100 * us); });
  CHECK(result.gated == 1);
  CHECK(near(result.ns, 100 * us));
}

TEST_CASE_METHOD(Gpu, "a kernel that is loaded late costs one sample, and not the gate") {
  options.gate_timeout_ns = 1 * seconds;
  int calls = 0;
  const gpt_bench_result result =
      bench([&] { gpusim_launch_lazily(stream, ++calls < 3 ? 1 : 2, 100 * us); });
  CHECK(result.gated == 1);
  CHECK(near(result.ns, 100 * us));
}

TEST_CASE_METHOD(Gpu, "warm means warm beside a rival that fills the cache") {
  Bench both(timer, options);
  both.add("steady", [&] { gpusim_launch_reading(stream, 2, 3 * mib, 150 * us, 150 * us); });
  both.add("cached", [&] { gpusim_launch_reading(stream, 1, 3 * mib, 100 * us, 400 * us); });
  CHECK(near(both.run().ns, 100 * us));
}

TEST_CASE_METHOD(Gpu, "a kernel does not win by leaving its work on a side stream") {
  void* const side = gpusim_stream_create_in(context, 0);
  options.samples = 2;
  Bench both(timer, options);
  both.add("whole", kernel(2 * ms)).add("split", [&] {
    gpusim_launch(stream, 5 * us);
    gpusim_launch(side, 50 * ms);
  });
  const gpt_bench_result split = both.run();
  CHECK((split.flags & GPT_BENCH_UNSEEN_WORK) != 0);
  CHECK(split.measured == 0);
  CHECK(split.verdict == GPT_VERDICT_UNDECIDED);
  CHECK(both.result(0).rank == 0);
}

TEST_CASE_METHOD(Gpu, "samples need no drains, and earlier work on another stream is not blamed") {
  gpusim_launch(gpusim_stream_create_in(context, 0), 50 * ms);
  options.samples = 1000;
  CHECK(bench(kernel(20 * us)).measured == 1);
  CHECK(gpusim_calls("cuCtxSynchronize") > 0);
  // Five for each of the first ten readings, and for each of the streak's 64.
  CHECK(gpusim_calls("cuCtxSynchronize") <= 5 * (10 + 64));
}

TEST_CASE_METHOD(Gpu, "the benchmark hangs: work that waits on the gate goes on ungated") {
  options.gate_timeout_ns = 20 * ms;
  Bench::Work work;
  SECTION("it fills the launch queue") {
    gpusim_set_queue_depth(8);
    work = [&] {
      for (int launch = 0; launch < 20; ++launch) gpusim_launch(stream, 5 * us);
    };
  }
  SECTION("gates time out in parallel tuning: every other call into the driver blocks") {
    work = [&] {
      gpusim_launch(stream, 100 * us);
      gpusim_synchronize_blocking_driver(stream);
    };
  }
  const gpt_bench_result result = bench(work);
  CHECK((result.flags & GPT_BENCH_UNGATED) != 0);
  CHECK((result.flags & GPT_BENCH_GATE_OPENED) != 0);
  // Without a gate the empty pair holds host time too, so all that is certain is the sum.
  CHECK(result.ns + result.overhead_ns > 99 * us);
}

TEST_CASE_METHOD(Gpu, "a 250 us kernel reads 5 us: work on another stream is flagged") {
  gpusim_set_record_cost_ns(5 * us);
  void* const other = gpusim_stream_create_in(context, 0);
  for (const gpt_cache cache : {GPT_CACHE_COLD, GPT_CACHE_WARM}) {
    options.cache = cache;
    CHECK((bench([&] { gpusim_launch(other, 250 * us); }).flags & GPT_BENCH_NO_WORK) != 0);
  }
}

TEST_CASE_METHOD(Gpu, "a bench on a capturing stream is refused, and the capture survives") {
  options.cache = GPT_CACHE_COLD;
  Bench capturing(timer, options);
  capturing.add("work", kernel(100 * us));
  SECTION("at the first call") {}
  SECTION("later") { capturing.take_sample(capturing.next()); }
  capturing.next();
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_GLOBAL);
  REQUIRE_ERROR(gpt_bench_start(capturing), GPT_ERROR_CAPTURING, "");
  CHECK(gpusim_end_capture(stream) == 0);
}
