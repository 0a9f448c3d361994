#include "core/points/device_point.hpp"

#include <mutex>

#include "core/points/points.hpp"

namespace gpt::device_point {
namespace {

constinit HandleTable<DevicePoint> table;

// Runs `use` on the locked point, which is live and has a timer.
template <class Use>
auto with_point(uint64_t id, Use use) {
  DevicePoint& point = table.get(id, Kind::device_point, "point");
  const std::lock_guard guard(point.lock);
  if (point.id.load(std::memory_order_relaxed) != id) table.refuse(id, Kind::device_point, "point");
  if (!point.timer) fail_timer_destroyed();
  point.timer->device->require_usable();
  return use(point);
}

// Runs `fill` on a mark that no reader holds. If it throws, the point is left unrecorded.
template <class Fill>
void replace_mark(uint64_t id, Fill fill) {
  with_point(id, [&](DevicePoint& point) {
    MarkRef mark = std::move(point.mark);
    if (!mark.is_only_reference()) mark = MarkRef(point.timer->device);
    fill(*point.timer, *mark);
    point.mark = std::move(mark);
  });
}

void unlink(Timer& timer, DevicePoint& point) noexcept {
  (point.previous ? point.previous->next : timer.first_point) = point.next;
  if (point.next) point.next->previous = point.previous;
}

}  // namespace

uint64_t create(const std::shared_ptr<Timer>& timer) {
  timer->device->require_usable();
  const std::lock_guard list_guard(timer->points_lock);
  if (timer->destroyed) fail_timer_destroyed();
  const auto reservation = table.reserve(Kind::device_point);
  DevicePoint& point = reservation.slot;
  point.previous = nullptr;
  point.next = std::exchange(timer->first_point, &point);
  if (point.next) point.next->previous = &point;
  const std::lock_guard guard(point.lock);
  point.timer = timer;
  return reservation.publish();
}

void destroy(uint64_t id) {
  DevicePoint& point = table.revoke(id, Kind::device_point, "point");
  std::shared_ptr<Timer> timer;
  MarkRef mark;
  {
    const std::lock_guard guard(point.lock);
    timer = std::move(point.timer);
    mark = std::move(point.mark);
  }
  if (timer) {
    // After a fork the list may be half changed, so the slot stays in it and out of use.
    if (!timer->device->usable()) return;
    const std::lock_guard guard(timer->points_lock);
    if (!timer->destroyed) unlink(*timer, point);
  }
  table.recycle(id);
}

void clear(uint64_t id) {
  with_point(id, [](DevicePoint& point) { point.mark = {}; });
}

void record(uint64_t id) {
  replace_mark(id, [](Timer& timer, Mark& mark) { timer.device->place(mark, *timer.stream); });
}

void record_on(uint64_t id, void* stream) {
  replace_mark(id, [stream](Timer& timer, Mark& mark) {
    timer.device->place(mark, *BoundStream::other(*timer.device, stream));
  });
}

void adopt(uint64_t id, void* event, gpt_edge edge, bool owned) {
  replace_mark(id,
               [&](Timer& timer, Mark& mark) { timer.device->adopt(mark, event, edge, owned); });
}

MarkRef mark(uint64_t id) {
  return with_point(id, [](DevicePoint& point) {
    if (!point.mark) fail_not_recorded();
    return point.mark;
  });
}

void orphan_all(Timer& timer) noexcept {
  if (!timer.device || !timer.device->usable()) return;
  const std::lock_guard list_guard(timer.points_lock);
  timer.destroyed = true;
  for (DevicePoint* point = std::exchange(timer.first_point, nullptr); point;) {
    const std::lock_guard guard(point->lock);
    point->mark = {};
    point->timer = nullptr;
    // Read under the lock: once it is released, another thread may destroy and reuse the slot.
    point = point->next;
  }
}

}  // namespace gpt::device_point
