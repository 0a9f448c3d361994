// Points on a module's device. Each holds the mark of its latest record.
#pragma once

#include <cstdint>
#include <memory>

#include "core/points/timer.hpp"

namespace gpt {

struct DevicePoint : Slot {
  // Guards `timer` and `mark`. It is held across a record, but never across a wait.
  SpinLock lock;
  // Null once the timer has been destroyed.
  std::shared_ptr<Timer> timer;
  // Null unless recorded.
  MarkRef mark;

  // The timer's list, under its `points_lock`, which is taken before `lock`.
  DevicePoint* previous = nullptr;
  DevicePoint* next = nullptr;
};

namespace device_point {

uint64_t create(const std::shared_ptr<Timer>& timer);
void destroy(uint64_t id);
void clear(uint64_t id);
void record(uint64_t id);
void record_on(uint64_t id, void* stream);
void adopt(uint64_t id, void* event, gpt_edge edge, bool owned);

// The mark of the latest record. Throws if there is none.
MarkRef mark(uint64_t id);

// Makes the timer's points stale, and refuses new ones.
void orphan_all(Timer& timer) noexcept;

}  // namespace device_point
}  // namespace gpt
