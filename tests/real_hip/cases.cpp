// What only the real runtime can show. A case with a tag of its own needs a process of its own.
#include <catch2/generators/catch_generators.hpp>
#include <deque>
#include <thread>
#include <vector>

#include "tests/real_hip/application.hpp"
#include "tests/support/bench_loop.hpp"
#include "tests/support/reports.hpp"

using namespace test;
using namespace test::hip;

namespace {

// A mark takes 1 us on the fake device, and the runtime adds barriers of its own.
bool is_near(double ns, int64_t wanted_ns) {
  UNSCOPED_INFO(ns << " ns");
  return std::abs(ns - static_cast<double>(wanted_ns)) <= 8 * us;
}

struct Pair {
  explicit Pair(hipStream_t stream, const char* device = "hip") : timer(device, stream) {}

  [[nodiscard]] double time(hipStream_t stream, int64_t work_ns) const {
    {
      const Hold hold(stream);
      REQUIRE_OK(gpt_record(start));
      launch(stream, work_ns);
      REQUIRE_OK(gpt_record(stop));
    }
    return static_cast<double>(elapsed_ns(start, stop));
  }

  void region(const char* name, hipStream_t stream, int64_t work_ns) const {
    gpt_region open{};
    REQUIRE_OK(gpt_region_begin(timer, name, &open));
    launch(stream, work_ns);
    REQUIRE_OK(gpt_region_end(open));
  }

  const Timer timer;
  const Point start{timer};
  const Point stop{timer};
};

// ROCm 5.2 neither captures the launch of a module's kernel, nor takes the per-thread stream for
// it.
void fill(hipStream_t stream, void* memory) { must(hipMemsetAsync(memory, 0, 64, stream)); }

void* allocate() {
  void* memory = nullptr;
  must(hipMalloc(&memory, 64));
  return memory;
}

size_t nodes_at_end_of_capture(hipStream_t stream) {
  hipGraph_t graph = nullptr;
  size_t nodes = 0;
  must(hipStreamEndCapture(stream, &graph));
  must(hipGraphGetNodes(graph, nullptr, &nodes));
  return nodes;
}

}  // namespace

TEST_CASE("an interval is the kernel's length on every kind of stream") {
  hipStream_t stream = GENERATE(make_stream(), make_stream(hipStreamDefault), hipStream_t{});
  const Pair pair(stream);
  for (const int64_t ns : {50 * us, 5 * ms}) CHECK(is_near(pair.time(stream, ns), ns));
  CHECK(pair.timer.info().resolution_ns == 1000);
}

TEST_CASE("a stream of the second device is timed from the first") {
  must(hipSetDevice(1));
  hipStream_t stream = make_stream();
  const Pair pair(stream);
  const Pair unnumbered(nullptr);
  launch(stream, 20 * ms);
  must(hipSetDevice(0));
  REQUIRE_OK(gpt_record(pair.start));
  REQUIRE_OK(gpt_wait(pair.start, -1));
  CHECK(hipStreamQuery(stream) == hipSuccess);
  REQUIRE_ERROR(gpt_record(unnumbered.start), GPT_ERROR_DEVICE_MISMATCH, "default stream");
  int device = -1;
  must(hipGetDevice(&device));
  CHECK(device == 0);
}

TEST_CASE("points outlive their stream, which is then refused, and no error of ours is left") {
  hipStream_t stream = make_stream();
  const Pair pair(stream);
  const double ns = pair.time(stream, 1 * ms);
  must(hipStreamDestroy(stream));
  CHECK(elapsed_ns(pair.start, pair.stop) == ns);
  CHECK(gpt_record(pair.start) < 0);
  REQUIRE_ERROR(gpt_record_on(pair.start, stream), GPT_ERROR_INVALID_ARGUMENT, "must be alive");
  CHECK(hipGetLastError() == hipSuccess);
}

TEST_CASE("an event without timing is refused") {
  const Pair pair(nullptr);
  REQUIRE_ERROR(gpt_point_adopt(pair.start, recorded_event(nullptr, hipEventDisableTiming),
                                GPT_EDGE_END, GPT_BORROWED),
                GPT_ERROR_NO_PROFILING, "timing disabled");
}

TEST_CASE("regions in a graph are measured at every replay, or on ROCm 5 counted") {
  hipStream_t stream = make_stream();
  launch(stream, 0);
  must(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  const Pair pair(stream);
  gpt_region decode{};
  REQUIRE_OK(gpt_region_begin(pair.timer, "decode", &decode));
  pair.region("layer", stream, 300 * us);
  REQUIRE_OK(gpt_region_end(decode));
  hipGraph_t graph = nullptr;
  must(hipStreamEndCapture(stream, &graph));
  if (is_rocm_5()) {
    CHECK(Report::of(pair.timer).row({"decode", "layer"}).dropped_by[GPT_DROP_CAPTURE] == 1);
    return;
  }
  REQUIRE(std::string(Report::of(pair.timer).info().fault).empty());
  hipGraphExec_t instance = nullptr;
  must(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  {
    const Hold hold(stream);
    for (int number = 1; number <= 4; ++number) {
      REQUIRE_OK(gpt_step_begin(pair.timer, number));
      for (int count = 0; count < number; ++count) must(hipGraphLaunch(instance, stream));
    }
    REQUIRE_OK(gpt_step_end(pair.timer));
  }
  const Report report = Report::of(pair.timer);
  REQUIRE(report.counts() == "decode=10 decode/layer=10");
  CHECK(is_near(static_cast<double>(report.row({"decode", "layer"}).min_ns), 300 * us));
  CHECK(pair.timer.info().replay_resolution_ns == 10);
  for (uint64_t number = 1; number <= 4; ++number)
    CHECK(Report::next_step(pair.timer).row({"decode"}).replayed == number);
}

TEST_CASE("a capture gains no node from a point, and survives every reading") {
  hipStream_t stream = make_stream();
  const Pair pair(stream);
  const Pair beside(make_stream());
  void* const memory = allocate();
  pair.region("before", stream, 1 * ms);
  must(hipStreamBeginCapture(
      stream, GENERATE(hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal)));
  REQUIRE_ERROR(gpt_record(pair.start), GPT_ERROR_CAPTURING, "graph");
  fill(stream, memory);
  REQUIRE_OK(gpt_record(beside.start));
  int64_t ns = 0;
  std::thread([&] { CHECK(gpt_wait(beside.start, -1) == GPT_OK); }).join();
  REQUIRE_OK(gpt_timestamp_ns(beside.start, &ns, nullptr));
  CHECK(Report::of(pair.timer).row({"before"}).count == 1);
  CHECK(nodes_at_end_of_capture(stream) == 1);
}

TEST_CASE("a record on the null stream does not harm a blocking stream's capture") {
  hipStream_t stream = make_stream(hipStreamDefault);
  const Pair pair(nullptr);
  void* const memory = allocate();
  must(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  fill(stream, memory);
  CHECK(gpt_record(pair.start) == (is_rocm_5() ? GPT_OK : GPT_ERROR_CAPTURING));
  CHECK(nodes_at_end_of_capture(stream) == 1);
}

TEST_CASE("a bench keeps a slow launch out of its samples") {
  hipStream_t stream = make_stream();
  const Timer timer("hip", stream);
  const auto slow_launch = [&] {
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    launch(stream, 100 * us);
  };
  const gpt_bench_result result = Bench(timer, steady_options(9)).add("work", slow_launch).run();
  CHECK(result.gated);
  CHECK(is_near(result.ns, 100 * us));
}

TEST_CASE("a cold bench works on the per-thread stream, though ungated on ROCm 5") {
  const Timer timer("hip", hipStreamPerThread);
  gpt_bench_options options = steady_options(5);
  options.cache = GPT_CACHE_COLD;
  void* const memory = allocate();
  const gpt_bench_result result =
      Bench(timer, options).add("work", [&] { fill(hipStreamPerThread, memory); }).run();
  CHECK(result.gated == !is_rocm_5());
  CHECK(result.ns + result.overhead_ns >= 20 * us);
}

// The stream is held, so a call that waits for room in its queue hangs the test.
TEST_CASE("regions are dropped and counted before they fill the hardware queue", "[.crowded]") {
  hipStream_t stream = make_stream();
  hipStream_t idle = make_stream();
  const Pair pair(stream);
  const Pair other(idle);
  const uint64_t packets = is_rocm_5() ? 4096 : 16384;
  // With two marks and a launch each, these would not fit.
  const uint64_t regions = packets * 2 / 5;
  {
    const Hold hold(stream);
    for (uint64_t count = 0; count < regions; ++count) pair.region("held", stream, 1 * us);
    other.region("idle", idle, 1 * us);
    REQUIRE_OK(gpt_record(pair.start));
  }
  must(hipStreamSynchronize(stream));
  pair.region("later", stream, 1 * us);

  const Report report = Report::of(pair.timer);
  CHECK(report.row({"held"}).count > packets / 5);
  CHECK(report.row({"held"}).count + report.row({"held"}).dropped_by[GPT_DROP_BACKLOG] == regions);
  CHECK(report.row({"later"}).count == 1);
  CHECK(Report::of(other.timer).row({"idle"}).count == 1);
}

// The runtime has four hardware queues for each priority.
TEST_CASE("a first timer has timestamps beside busy streams of high priority", "[.urgent]") {
  std::vector<hipStream_t> urgent(4);
  std::deque<Hold> holds;
  for (hipStream_t& stream : urgent) stream = make_stream(hipStreamNonBlocking, -1);
  for (hipStream_t stream : urgent) holds.emplace_back(stream);
  const Pair pair(make_stream());
  REQUIRE_OK(gpt_record(pair.start));
  REQUIRE_OK(gpt_wait(pair.start, -1));
  int64_t ns = 0;
  // A starved machine may be late with an anchor, but none would come behind the holds.
  const int64_t deadline_ns = gpt_now_ns() + 20 * seconds;
  while (gpt_timestamp_ns(pair.start, &ns, nullptr) == GPT_NOT_READY && gpt_now_ns() < deadline_ns)
    std::this_thread::yield();
  REQUIRE_OK(gpt_timestamp_ns(pair.start, &ns, nullptr));
}

TEST_CASE("after a reset old timers give no time, and new ones work", "[.reset]") {
  hipStream_t stream = GENERATE(true, false) ? make_stream() : nullptr;
  const Pair old(stream);
  REQUIRE_OK(gpt_record_on(old.start, make_stream()));
  REQUIRE_OK(gpt_record(old.stop));
  must(hipDeviceReset());
  if (stream) {
    REQUIRE_ERROR(gpt_record(old.start), GPT_ERROR_DEVICE_LOST, "reset");
  } else {
    REQUIRE_OK(gpt_record(old.start));
  }
  REQUIRE_ERROR(gpt_query(old.stop), GPT_ERROR_DEVICE_LOST, "reset");
  REQUIRE_ERROR(gpt_record(old.stop), GPT_ERROR_DEVICE_LOST, "reset");
  const Pair fresh(nullptr);
  REQUIRE_OK(gpt_record(fresh.start));
  REQUIRE_OK(gpt_wait(fresh.start, -1));
}

TEST_CASE("without direct dispatch a bench does not claim to be gated", "[.indirect]") {
  hipStream_t stream = make_stream();
  const Timer timer("hip", stream);
  const gpt_bench_result result =
      Bench(timer, steady_options(9)).add("work", [&] { launch(stream, 100 * us); }).run();
  CHECK_FALSE(result.gated);
  CHECK((result.flags & GPT_BENCH_UNGATED) != 0);
}
