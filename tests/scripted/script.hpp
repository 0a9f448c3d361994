// The test's side of the scripted backend, whose device does exactly what the test says.
//
//   scripted::Context context;
//   scripted::Stream stream(context);
//   test::Timer timer("scripted", &stream);
//   gpt_record(a); stream.advance(1500); gpt_record(b);   // exactly 1500 ns, and done at once
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>

#include "core/backends/module.hpp"

namespace scripted {

inline int64_t host_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

enum class Call : uint8_t {
  open,
  health,
  bind_stream,
  create_mark,
  place,
  place_anchor,
  poll,
  elapsed,
  submit_work,
  flush_cache,
  drain,
  create_gate,
  close_gate,
  count
};

// A device context. Set its plain fields before the first timer; it must outlive its timers.
// With a `longest_wait_ns` it has command buffers.
struct Context {
  gpt::backend::Traits traits{.name = "scripted device",
                              .resolution_ns = 1,
                              .cache_bytes = 1 << 20,
                              .tick_ns = 1,
                              .anchoring = gpt::backend::Anchoring::during_call,
                              .work = gpt::backend::Work::exact,
                              .can_gate = true,
                              .can_flush_cache = true,
                              .can_drain = true};

  // Off: time passes only by Stream::advance, and work is done as soon as it is queued.
  // On: streams keep pace with the host clock, and work takes as long as it says.
  bool follows_host = false;
  // The stamp at device time zero.
  uint64_t first_tick = 1'000'000;
  // With follows_host: how much faster the device's clock runs.
  double drift_ppm = 0;

  std::atomic<int> open_devices{0};
  std::atomic<int> live_marks{0};
  std::atomic<int> bound_streams{0};

  // Makes the next `times` such calls fail.
  void fail(Call call, gpt_status status, int times = 1) {
    tally(call).status = status;
    tally(call).failures_left = times;
  }
  int64_t calls(Call call) { return tally(call).calls; }

  // Makes the next such call hang until it is let go.
  void hang_once(Call call) { tally(call).hangs_next = true; }
  bool is_hanging(Call call) { return tally(call).is_hanging; }
  void let_go(Call call) { tally(call).is_hanging = false; }

  struct Tally {
    std::atomic<bool> hangs_next{false};
    std::atomic<bool> is_hanging{false};
    std::atomic<int64_t> calls{0};
    std::atomic<gpt_status> status{GPT_OK};
    std::atomic<int> failures_left{0};
  };
  Tally& tally(Call call) { return tallies[static_cast<size_t>(call)]; }

  std::array<Tally, static_cast<size_t>(Call::count)> tallies;
  // The latest time that any stream has been advanced to, which is when an anchor is stamped.
  std::atomic<int64_t> latest_ns{0};
  // The same for the work behind holds too, once released. A drain waits until then.
  std::atomic<int64_t> busy_until_ns{0};
  const int64_t created_ns = host_ns();
};

// A place in a stream. Behind a hold, its time counts from the moment of release.
struct Position {
  static constexpr int64_t still_held = INT64_MIN;

  std::shared_ptr<std::atomic<int64_t>> released_ns;
  int64_t ns = 0;

  [[nodiscard]] bool held() const { return released_ns && *released_ns == still_held; }
  [[nodiscard]] int64_t device_ns() const { return ns + (released_ns ? released_ns->load() : 0); }
};

class Stream {
 public:
  explicit Stream(Context& owner) : context(owner) {}

  // Queues work. A negative length makes the next stamp earlier than the last.
  void advance(int64_t ns) {
    const std::lock_guard guard(mutex_);
    catch_up();
    end_.ns += ns;
    if (end_.held()) return;
    context.latest_ns = std::max(context.latest_ns.load(), end_.device_ns());
    note_end();
  }

  // Keeps whatever is queued from now on pending, until `release`.
  void hold() {
    const std::lock_guard guard(mutex_);
    if (end_.held()) return;
    held_at_ns_ = end_.device_ns();
    end_ = {std::make_shared<std::atomic<int64_t>>(Position::still_held), 0};
  }

  void release() {
    const std::lock_guard guard(mutex_);
    if (!end_.held()) return;
    *end_.released_ns = context.follows_host ? std::max(held_at_ns_, now_ns()) : held_at_ns_;
    end_ = {nullptr, end_.device_ns()};
    note_end();
  }

  Position end() {
    const std::lock_guard guard(mutex_);
    catch_up();
    return end_;
  }

  Context& context;

 private:
  [[nodiscard]] int64_t now_ns() const { return host_ns() - context.created_ns; }
  void note_end() { context.busy_until_ns = std::max(context.busy_until_ns.load(), end_.ns); }
  void catch_up() {
    if (context.follows_host && !end_.held()) end_.ns = std::max(end_.ns, now_ns());
  }

  std::mutex mutex_;
  Position end_;
  int64_t held_at_ns_ = 0;
};

}  // namespace scripted
