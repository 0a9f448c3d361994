// When commands run.
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include "tests/simulators/machine.hpp"

namespace sim {
namespace {

constinit std::atomic<int64_t> skipped_ns{0};

// Whether the command would have to wait for one that has no times yet.
bool behind_a_gate(const Stream& stream) {
  const Context& context = *stream.context;
  if (stream.legacy) return context.blocking_unscheduled > 0;
  return stream.unscheduled > 0 || (stream.blocking && context.legacy->unscheduled > 0);
}

int64_t free_at_ns(const Stream& stream) {
  const Context& context = *stream.context;
  if (stream.legacy) return context.blocking_free_at_ns;
  return std::max(stream.free_at_ns, stream.blocking ? context.legacy->free_at_ns : 0);
}

void count_unscheduled(const Command& command, int change) {
  command.stream->unscheduled += change;
  if (command.kernel) command.stream->unscheduled_kernels += change;
  if (command.stream->blocking) command.stream->context->blocking_unscheduled += change;
}

}  // namespace

// From the C library itself, since sim_host_clock replaces clock_gettime with a call to this.
int64_t now_ns() {
  static const auto read_clock = reinterpret_cast<decltype(&clock_gettime)>(
      dlsym(dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD), "clock_gettime"));
  timespec time{};
  read_clock(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec + skipped_ns.load(std::memory_order_relaxed);
}

void skip_time(int64_t ns) { skipped_ns += ns; }

int64_t Machine::stamp_at(int64_t host_ns) const {
  const int64_t since_ns = host_ns - drift_from_ns_;
  return stamp_then_ns_ + since_ns + static_cast<int64_t>(static_cast<double>(since_ns) * drift_);
}

int64_t Machine::clock_at(int64_t host_ns) const {
  return stamp_at(host_ns) / settings.clock_step_ns * settings.clock_step_ns;
}

void Machine::set_drift(double ppm) {
  const int64_t at_ns = now_ns();
  stamp_then_ns_ = stamp_at(at_ns);
  drift_from_ns_ = at_ns;
  drift_ = ppm / 1e6;
}

// Gives the command its times, or else counts it as waiting.
bool Machine::schedule(Command& command) {
  Stream& stream = *command.stream;
  Context& context = *stream.context;
  const int64_t start_ns = std::max(command.queued_ns, free_at_ns(stream));
  int64_t end_ns = never;
  if (!behind_a_gate(stream)) {
    end_ns = command.ends_at ? command.ends_at(start_ns) : start_ns + command.ns;
    if (end_ns == never) context.closed_gates.emplace_back(std::bind(command.ends_at, start_ns));
  }
  if (end_ns == never) {
    count_unscheduled(command, 1);
    return false;
  }

  stream.free_at_ns = end_ns;
  context.free_at_ns = std::max(context.free_at_ns, end_ns);
  if (stream.blocking) context.blocking_free_at_ns = std::max(context.blocking_free_at_ns, end_ns);
  if (command.kernel) stream.kernel_ends_ns.push_back(end_ns);
  if (command.faults) context.faults_at_ns = std::min(context.faults_at_ns, end_ns);
  if (command.event && command.event->records == command.record) {
    command.event->reached_ns = end_ns;
    const int64_t most_ns = settings.stamp_noise_ns;
    command.event->stamp_ns = clock_at(end_ns) + command.stamp_shift_ns +
                              std::uniform_int_distribution(-most_ns, most_ns)(noise_);
  }
  return true;
}

void Machine::advance(Context& context) {
  make_stores_visible(context);
  if (std::all_of(context.closed_gates.begin(), context.closed_gates.end(),
                  [](const auto& ends_at) { return ends_at() == never; })) {
    return;
  }
  context.closed_gates.clear();
  std::deque<Command> waiting = std::exchange(context.waiting, {});
  for (const Command& command : waiting) count_unscheduled(command, -1);
  for (Command& command : waiting) {
    if (!schedule(command)) context.waiting.push_back(std::move(command));
  }
  make_stores_visible(context);
}

void Machine::enqueue(Stream& stream, Command command) {
  require_working(*stream.context);
  if (command.kernel && stream.legacy && is_rocm_7()) require_no_capture_anywhere();
  if (capture(stream, command.event != nullptr))
    return stream.graph->nodes.push_back({stream.lane, std::move(command), std::nullopt});
  command.stream = &stream;
  command.queued_ns = now_ns();
  if (!schedule(command)) stream.context->waiting.push_back(std::move(command));
}

void Machine::wait_for_room(Stream& stream) {
  wait_until(*stream.context, [&] {
    std::deque<int64_t>& ends = stream.kernel_ends_ns;
    for (const int64_t at_ns = now_ns(); !ends.empty() && ends.front() <= at_ns;) ends.pop_front();
    if (std::ssize(ends) + stream.unscheduled_kernels < settings.queue_depth) return int64_t{0};
    return ends.empty() ? never : ends.front();
  });
}

void Machine::launch(Stream& stream, int64_t ns, bool faults) {
  wait_for_room(stream);
  enqueue(stream, {.ns = ns, .kernel = true, .faults = faults});
}

void Machine::record(Event& event, Stream& stream) {
  require(event.context == stream.context, invalid_handle);
  require_working(*stream.context);
  event.captured = capture(stream, true);
  event.last_stream = &stream;
  // HIP leaves the event as it was: with no time, or with that of its last record.
  if (event.captured && !vendor.has_contexts) return;
  ++event.records;
  if (event.captured) return stream.graph->nodes.push_back({stream.lane, {}, std::nullopt});
  event.reached_ns = never;
  enqueue(stream, {.ns = settings.record_cost_ns,
                   .event = &event,
                   .record = event.records,
                   .stamp_shift_ns = std::exchange(stream.next_stamp_shift_ns, 0)});
}

void Machine::wait_for_word(Stream& stream, uintptr_t address, uint32_t least) {
  const Allocation* allocation = allocation_at(address);
  require(allocation && allocation->mapped, invalid_value);
  enqueue(stream, {.ends_at = [address, least](int64_t start_ns) {
            const uint32_t word = std::atomic_ref(*reinterpret_cast<uint32_t*>(address)).load();
            return static_cast<int32_t>(word - least) >= 0 ? std::max(start_ns, now_ns()) : never;
          }});
  if (settings.stream_waits_block) synchronize(stream);
}

void Machine::fill(Stream& stream, uintptr_t address, uint64_t bytes) {
  constexpr uint64_t bytes_per_ns = 1000;
  const Allocation* allocation = allocation_at(address);
  require(allocation && bytes <= allocation->bytes, invalid_value);
  caches_[stream.context->device].traffic += bytes;
  // The pages read as zeros from now on.
  madvise(reinterpret_cast<void*>(address), bytes, MADV_DONTNEED);
  launch(stream, static_cast<int64_t>(bytes / bytes_per_ns));
}

// Gives the share of the buffer that was in the cache.
double Machine::read_through_cache(int device, int buffer, uint64_t bytes) {
  Cache& cache = caches_[device];
  uint64_t kept = 0;
  if (const auto last = cache.traffic_after_reading.find(buffer);
      last != cache.traffic_after_reading.end()) {
    kept = settings.cache_bytes - std::min(settings.cache_bytes, cache.traffic - last->second);
  }
  cache.traffic_after_reading[buffer] = cache.traffic += bytes;
  return kept >= bytes ? 1 : static_cast<double>(kept) / static_cast<double>(bytes);
}

// The clock is read first: an event behind a fault must not be found complete before the fault is.
bool Machine::complete(Event& event) {
  advance(*event.context);
  const bool reached = event.reached_ns <= now_ns();
  require_working(*event.context);
  return reached;
}

int Machine::elapsed(Event& start, Event& stop, float* ms) {
  require(ms != nullptr, invalid_value);
  require(start.context == stop.context, invalid_handle);
  require(start.records > 0 && stop.records > 0 && start.timing && stop.timing, invalid_handle);
  if (vendor.has_contexts) require(!start.captured && !stop.captured, invalid_value);
  if (!complete(start) || !complete(stop)) return not_ready;
  *ms = static_cast<float>(static_cast<double>(stop.stamp_ns - start.stamp_ns) / 1e6);
  return success;
}

void Machine::wait_until(Context& context, const std::function<int64_t()>& when_ns,
                         bool blocking_driver) {
  // A sleep overshoots by about this much, so shorter waits spin.
  constexpr int64_t sleep_ns = 60'000;
  for (;;) {
    require_working(context);
    const int64_t until_ns = when_ns();
    if (until_ns <= now_ns()) return make_stores_visible(context);
    if (!blocking_driver) mutex.unlock();
    if (until_ns - now_ns() > 2 * sleep_ns) {
      std::this_thread::sleep_for(std::chrono::nanoseconds(sleep_ns));
    }
    if (!blocking_driver) mutex.lock();
  }
}

void Machine::synchronize(Stream& stream, bool blocking_driver) {
  if (stream.capturing) ruin(stream, capture_unsupported);
  wait_until(
      *stream.context, [&] { return behind_a_gate(stream) ? never : free_at_ns(stream); },
      blocking_driver);
}

void Machine::synchronize(Context& context) {
  wait_until(context, [&] { return context.waiting.empty() ? context.free_at_ns : never; });
}

}  // namespace sim
