#include "core/device/mark.hpp"

#include "core/device/device.hpp"

namespace gpt {

MarkRef::MarkRef(std::shared_ptr<Device> device) : mark_(&device->take_mark()) {
  mark_->references.store(1, std::memory_order_relaxed);
  mark_->keeps_open = std::move(device);
}

void MarkRef::give_back() noexcept {
  const std::shared_ptr<Device> device = std::move(mark_->keeps_open);
  device->give_back(*mark_);
}

}  // namespace gpt
