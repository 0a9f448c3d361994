#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "core/base/handle_table.hpp"
#include "core/base/spin_lock.hpp"

namespace gpt {

// Handles to objects that a call keeps alive while it runs, even if another thread destroys them.
// `Object` names its `kind` and its `noun`.
template <class Object>
class SharedTable {
 public:
  struct Entry : Slot {
    SpinLock lock;
    std::shared_ptr<Object> object;
  };

  uint64_t add(std::shared_ptr<Object> object) {
    const auto reservation = table_.reserve(Object::kind);
    const std::lock_guard guard(reservation.slot.lock);
    reservation.slot.object = std::move(object);
    return reservation.publish();
  }

  [[nodiscard]] std::shared_ptr<Object> get(uint64_t id) const {
    Entry& slot = entry(id);
    const std::lock_guard guard(slot.lock);
    if (slot.id.load(std::memory_order_relaxed) != id)
      table_.refuse(id, Object::kind, Object::noun);
    return slot.object;
  }

  // For hot paths: the handle is live for as long as this entry's `id` equals it.
  [[nodiscard]] Entry& entry(uint64_t id) const {
    return table_.get(id, Object::kind, Object::noun);
  }

  std::shared_ptr<Object> remove(uint64_t id) {
    Entry& slot = table_.revoke(id, Object::kind, Object::noun);
    std::shared_ptr<Object> object;
    {
      const std::lock_guard guard(slot.lock);
      object.swap(slot.object);
    }
    table_.recycle(id);
    return object;
  }

 private:
  HandleTable<Entry> table_;
};

}  // namespace gpt
