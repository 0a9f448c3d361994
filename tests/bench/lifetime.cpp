// However a bench ends, the stream is let go and no thread is left.
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "tests/bench/scripted_bench.hpp"
#include "tests/support/child_process.hpp"

using namespace test;

namespace {

ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// A thread that has been joined may stay listed for a moment.
bool eventually(const std::function<bool()>& holds) {
  const int64_t deadline_ns = gpt_now_ns() + 20 * seconds;
  while (!holds() && gpt_now_ns() < deadline_ns) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return holds();
}

// A sanitizer starts a thread of its own along with the program's first.
ptrdiff_t settled_thread_count() {
  std::string task;
  std::thread([&] { task = "/proc/self/task/" + std::to_string(gettid()); }).join();
  eventually([&] { return !std::filesystem::exists(task); });
  return thread_count();
}

}  // namespace

TEST_CASE_METHOD(ScriptedBench, "the watchdog ends when the bench is done, or destroyed") {
  const ptrdiff_t before = settled_thread_count();
  Bench bench(timer, steady_options(6));
  bench.add("work", takes(1 * ms)).run_until_gated();
  CHECK(thread_count() > before);
  SECTION("done") {
    REQUIRE_OK(gpt_bench_stop(bench));
    bench.run();
  }
  SECTION("destroyed") { REQUIRE_OK(gpt_bench_destroy(bench)); }
  CHECK_FALSE(held());
  CHECK(eventually([&] { return thread_count() <= before; }));
}

TEST_CASE_METHOD(ScriptedBench, "an abandoned bench frees the stream and its thread by itself") {
  const ptrdiff_t before = settled_thread_count();
  gpt_bench_options options = steady_options(6);
  options.gate_timeout_ns = 0;
  Bench bench(timer, options);
  bench.add("work", takes(1 * ms)).run_until_gated();
  CHECK(eventually([&] { return !held() && thread_count() <= before; }));

  REQUIRE_OK(gpt_bench_stop(bench));
  CHECK(bench.run().ns == 1 * ms);
}

TEST_CASE("a later sample's gate is held for its whole timeout, and opens") {
  auto pause = std::chrono::milliseconds(0);
  SECTION("the watchdog is asleep until the earlier deadline") {
    pause = std::chrono::milliseconds(50);
  }
  SECTION("a slow setup has outlasted the watchdog") { pause = std::chrono::milliseconds(200); }
  gpt_bench_options options = steady_options(6);
  options.gate_timeout_ns = 100 * ms;

  // A stalled host may lose the gate in the first sample, and the second then has none.
  int64_t held_ns = 0;
  REQUIRE(eventually([&] {
    if (held_ns != 0) return true;
    ScriptedBench script;
    Bench bench(script.timer, options);
    bench.add("work", script.takes(1 * ms)).run_until_gated();
    REQUIRE_OK(gpt_bench_stop(bench));
    std::this_thread::sleep_for(pause);
    bench.next();
    const int64_t began_ns = gpt_now_ns();
    REQUIRE_OK(gpt_bench_start(bench));
    if (script.context.calls(scripted::Call::close_gate) != 2) return false;
    REQUIRE(eventually([&] { return !script.held(); }));
    held_ns = gpt_now_ns() - began_ns;
    return true;
  }));
  CHECK(held_ns > 95 * ms);
}

TEST_CASE_METHOD(ScriptedBench,
                 "a timer destroyed under a bench is an error that frees the stream") {
  Bench finished(timer, steady_options(6));
  finished.add("work", takes(1 * ms)).run();
  {
    Bench running(timer, steady_options(6));
    running.add("work", takes(1 * ms)).run_until_gated();
    REQUIRE_OK(gpt_timer_destroy(timer));
    REQUIRE_ERROR(gpt_bench_stop(running), GPT_ERROR_STALE_HANDLE, "timer has been destroyed");
    CHECK_FALSE(held());
  }
  CHECK(context.open_devices == 0);
  CHECK(finished.result(0).ns == 1 * ms);
}

TEST_CASE_METHOD(ScriptedBench,
                 "a child forked in mid-sample gets errors, and the parent goes on") {
  Bench bench(timer, steady_options(6));
  bench.add("work", takes(1 * ms)).run_until_gated();
  CHECK(in_child([&] {
          const std::string stopped = gpt_status_name(gpt_bench_stop(bench));
          return stopped + " " + gpt_status_name(gpt_bench_destroy(bench));
        }) == "GPT_ERROR_FORKED GPT_OK");
  CHECK(held());
  REQUIRE_OK(gpt_bench_stop(bench));
  CHECK(bench.run().gated == 1);
}

TEST_CASE_METHOD(ScriptedBench, "a wait for a sample can time out, and the bench goes on") {
  Bench bench(timer, steady_options(6));
  bench.add("work", takes(1 * ms));
  stream.hold();
  bench.take_sample(bench.next());
  REQUIRE_NOT_READY(gpt_bench_wait(bench, 1 * ms));
  stream.release();
  REQUIRE_OK(gpt_bench_wait(bench, 0));
  CHECK(bench.run().ns == 1 * ms);
}
