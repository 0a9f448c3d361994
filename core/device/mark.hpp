#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "core/backends/module.hpp"
#include "core/base/timestamp.hpp"

namespace gpt {

class Device;

// A module's mark, and what core has learned about its current placement.
struct Mark {
  backend::Mark* native = nullptr;

  // Host times around the device's arrival, kept where stamps wrap or are distrusted.
  // `placed_ns` is 0 for an adopted event, which may be of any age.
  int64_t placed_ns = 0;
  std::atomic<int64_t> seen_ns{0};

  std::atomic<uint64_t> ticks{0};
  std::atomic<bool> done{false};

  // Kept so that it reads the same each time. The timeline's lock guards it.
  std::optional<Timestamp> timestamp;

  std::atomic<uint32_t> references{0};
  std::shared_ptr<Device> keeps_open;
  Mark* next_free = nullptr;
};

// A counted reference to a pooled mark, which also keeps its device open. A reader holds one in
// place of a lock: a record that finds the mark shared takes another, and leaves this one be.
class MarkRef {
 public:
  MarkRef() = default;
  explicit MarkRef(std::shared_ptr<Device> device);
  MarkRef(const MarkRef& other) noexcept : mark_(other.mark_) {
    if (mark_) mark_->references.fetch_add(1, std::memory_order_relaxed);
  }
  MarkRef(MarkRef&& other) noexcept : mark_(std::exchange(other.mark_, nullptr)) {}
  MarkRef& operator=(MarkRef other) noexcept {
    std::swap(mark_, other.mark_);
    return *this;
  }
  ~MarkRef() {
    if (mark_ && mark_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) give_back();
  }

  explicit operator bool() const noexcept { return mark_ != nullptr; }
  bool operator==(const MarkRef&) const = default;
  Mark& operator*() const noexcept { return *mark_; }
  Mark* operator->() const noexcept { return mark_; }
  [[nodiscard]] Device& device() const noexcept { return *mark_->keeps_open; }
  [[nodiscard]] bool is_only_reference() const noexcept {
    return mark_ && mark_->references.load(std::memory_order_acquire) == 1;
  }

 private:
  void give_back() noexcept;

  Mark* mark_ = nullptr;
};

}  // namespace gpt
