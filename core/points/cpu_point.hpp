// Points of the CPU timer. They hold a clock reading and take no lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/base/handle_table.hpp"
#include "core/points/cpu_clock.hpp"

namespace gpt {

// A cache line each, so that threads with their own points do not slow each other.
struct alignas(64) CpuPoint : Slot {
  // 0 until recorded.
  std::atomic<uint64_t> ticks{0};
  std::atomic<uint64_t> timer_id{0};
  std::atomic<const Slot*> timer{nullptr};

  // The timestamp of the reading `located_ticks`, kept so that it reads the same each time.
  SpinLock timestamp_lock;
  uint64_t located_ticks = 0;
  Timestamp timestamp;

  [[nodiscard]] bool timer_is_live() const noexcept {
    return timer.load(std::memory_order_relaxed)->id.load(std::memory_order_relaxed) ==
           timer_id.load(std::memory_order_relaxed);
  }
};

namespace cpu_point {

inline constinit HandleTable<CpuPoint> table;

constexpr bool owns(uint64_t id) noexcept {
  return kind_of(id) == Kind::counter_point || kind_of(id) == Kind::os_clock_point;
}

// The whole of a record on the counter. The handle's kind alone leads here, so the lookup can run
// in the shadow of the read. False means that `record` must take over.
inline bool try_record(uint64_t id) noexcept {
  if (kind_of(id) != Kind::counter_point) return false;
  const uint64_t ticks = counter::read_after_earlier_work();
  CpuPoint* point = table.find(id);
  if (!point || !point->timer_is_live()) [[unlikely]]
    return false;
  point->ticks.store(ticks, std::memory_order_relaxed);
  counter::hold_later_work();
  return true;
}

uint64_t create(uint64_t timer_id);
void destroy(uint64_t id);
void clear(uint64_t id);
void record(uint64_t id);
// Throws unless the point has been recorded.
uint64_t ticks(uint64_t id);
Timestamp timestamp(uint64_t id);

}  // namespace cpu_point
}  // namespace gpt
