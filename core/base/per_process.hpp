#pragma once

#include <atomic>
#include <memory>

#include "core/base/process.hpp"

namespace gpt {

// A global that is made on first use, and afresh in a forked child, where another thread of the
// parent may have left it half changed. It is never destroyed.
template <class Value>
class PerProcess {
 public:
  // Null if this process has not used it.
  [[nodiscard]] Value* if_made() const noexcept {
    Made* const made = latest_.load(std::memory_order_acquire);
    return made && made->generation == process::generation() ? &made->value : nullptr;
  }

  Value& get() {
    Made* known = latest_.load(std::memory_order_acquire);
    if (known && known->generation == process::generation()) return known->value;
    auto fresh = std::make_unique<Made>();
    fresh->inherited = known;
    return latest_.compare_exchange_strong(known, fresh.get()) ? fresh.release()->value
                                                               : known->value;
  }

 private:
  struct Made {
    Value value{};
    uint32_t generation = process::generation();
    // Kept within reach, so that leak checkers stay quiet.
    Made* inherited = nullptr;
  };

  std::atomic<Made*> latest_{nullptr};
};

}  // namespace gpt
