#include "core/points/cpu_point.hpp"

#include <mutex>

#include "core/points/points.hpp"
#include "core/points/timer.hpp"

namespace gpt::cpu_point {
namespace {

Kind kind_in_use() noexcept {
  return cpu_clock.uses_counter() ? Kind::counter_point : Kind::os_clock_point;
}

CpuPoint& live(uint64_t id) {
  CpuPoint& point = table.get(id, kind_of(id), "point");
  if (!point.timer_is_live()) fail_timer_destroyed();
  return point;
}

}  // namespace

uint64_t create(uint64_t timer_id) {
  const Slot& timer = timers.entry(timer_id);
  const auto reservation = table.reserve(kind_in_use());
  reservation.slot.ticks.store(0, std::memory_order_relaxed);
  reservation.slot.timer_id.store(timer_id, std::memory_order_relaxed);
  reservation.slot.timer.store(&timer, std::memory_order_relaxed);
  return reservation.publish();
}

void destroy(uint64_t id) {
  table.revoke(id, kind_of(id), "point");
  table.recycle(id);
}

void clear(uint64_t id) { live(id).ticks.store(0, std::memory_order_relaxed); }

void record(uint64_t id) {
  CpuPoint& point = live(id);
  point.ticks.store(cpu_clock.read(), std::memory_order_relaxed);
}

uint64_t ticks(uint64_t id) {
  const uint64_t reading = live(id).ticks.load(std::memory_order_relaxed);
  if (reading == 0) fail_not_recorded();
  return reading;
}

Timestamp timestamp(uint64_t id) {
  const uint64_t reading = ticks(id);
  CpuPoint& point = live(id);
  const std::lock_guard guard(point.timestamp_lock);
  if (point.located_ticks != reading) {
    point.timestamp = cpu_clock.timestamp(reading);
    point.located_ticks = reading;
  }
  return point.timestamp;
}

}  // namespace gpt::cpu_point
