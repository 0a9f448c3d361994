// Handles, and the slots behind them.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/base/failure.hpp"

namespace gpt {

// A handle's top byte. No small integer and no user-space address has one of these.
enum class Kind : uint8_t {
  timer = 0xA1,
  device_point = 0xA2,
  counter_point = 0xA3,
  os_clock_point = 0xA4,
  bench = 0xB1,
  device_region = 0xC1,
  counter_region = 0xC2,
  report = 0xC3,
  os_clock_region = 0xC4,
};

// A handle is a kind, a generation and an index, from the top bit down.
inline constexpr unsigned handle_index_bits = 24;
inline constexpr unsigned handle_kind_shift = 56;

constexpr Kind kind_of(uint64_t id) noexcept { return static_cast<Kind>(id >> handle_kind_shift); }
constexpr uint32_t index_of(uint64_t id) noexcept { return id & ((1U << handle_index_bits) - 1); }
constexpr uint32_t generation_of(uint64_t id) noexcept {
  return static_cast<uint32_t>(id >> handle_index_bits);
}

[[noreturn]] void fail_handle(uint64_t id, const char* noun, bool was_issued);

struct Slot {
  // The live handle, or 0 while the slot is free.
  std::atomic<uint64_t> id{0};
  std::atomic<uint32_t> generation{0};
  std::atomic<uint32_t> next_free{0};
};

// Slots come in blocks that are never freed, so any handle can be looked up at any time. There is
// no lock, so a fork cannot leave one held. Tables are `constinit` globals with no destructor.
template <class SlotType, uint32_t LastGeneration = UINT32_MAX>
class HandleTable {
 public:
  struct Reservation {
    SlotType& slot;
    uint64_t id;
    // Makes the handle findable, once the slot has been filled in.
    [[nodiscard]] uint64_t publish() const noexcept {
      slot.id.store(id, std::memory_order_release);
      return id;
    }
  };

  Reservation reserve(Kind kind) {
    const uint32_t index = take_index();
    return reissue(used_slot(index), index, kind);
  }

  // For an owner that keeps its free slots to itself, and drops those that are not `reusable`.
  static bool reusable(uint64_t id) noexcept { return generation_of(id) != LastGeneration; }
  static Reservation reissue(SlotType& slot, uint32_t index, Kind kind) noexcept {
    const uint64_t generation = slot.generation.load(std::memory_order_relaxed) + 1;
    slot.generation.store(static_cast<uint32_t>(generation), std::memory_order_relaxed);
    return {slot, uint64_t{static_cast<uint8_t>(kind)} << handle_kind_shift |
                      generation << handle_index_bits | index};
  }

  [[nodiscard]] SlotType* find(uint64_t id) const noexcept {
    SlotType* slot = slot_at(index_of(id));
    return slot && id != 0 && slot->id.load(std::memory_order_acquire) == id ? slot : nullptr;
  }

  // `noun` and `kind` say what the caller expected, for the error.
  SlotType& get(uint64_t id, Kind kind, const char* noun) const {
    if (SlotType* slot = find(id)) [[likely]]
      return *slot;
    refuse(id, kind, noun);
  }

  [[noreturn]] void refuse(uint64_t id, Kind kind, const char* noun) const {
    const SlotType* slot = kind_of(id) == kind ? slot_at(index_of(id)) : nullptr;
    fail_handle(id, noun,
                slot && generation_of(id) != 0 &&
                    generation_of(id) <= slot->generation.load(std::memory_order_relaxed));
  }

  // Ends the handle. Of several racing callers one gets the slot, empties it and recycles it.
  SlotType& revoke(uint64_t id, Kind kind, const char* noun) {
    SlotType& slot = get(id, kind, noun);
    uint64_t expected = id;
    if (!slot.id.compare_exchange_strong(expected, 0)) refuse(id, kind, noun);
    return slot;
  }

  void recycle(uint64_t id) noexcept {
    // The slot retires here, or its next handle would equal its first.
    if (!reusable(id)) return;
    SlotType& slot = used_slot(index_of(id));
    uint64_t head = free_head_.load(std::memory_order_relaxed);
    do {
      slot.next_free.store(static_cast<uint32_t>(head), std::memory_order_relaxed);
    } while (!free_head_.compare_exchange_weak(head, next_head(head, index_of(id) + 1),
                                               std::memory_order_release,
                                               std::memory_order_relaxed));
  }

 private:
  static constexpr uint32_t capacity = 1U << handle_index_bits;
  static constexpr uint32_t block_size = 1024;

  // The low half is the first free index plus one. The high half counts changes, so that a thread
  // that slept through a pop and a push of the same slot does not install an outdated link.
  static constexpr uint64_t next_head(uint64_t head, uint32_t link) noexcept {
    return ((head >> 32) + 1) << 32 | link;
  }

  [[nodiscard]] SlotType* slot_at(uint32_t index) const noexcept {
    SlotType* block = blocks_[index / block_size].load(std::memory_order_acquire);
    return block ? block + index % block_size : nullptr;
  }

  [[nodiscard]] SlotType& used_slot(uint32_t index) const noexcept {
    return blocks_[index / block_size].load(std::memory_order_acquire)[index % block_size];
  }

  uint32_t take_index() {
    uint64_t head = free_head_.load(std::memory_order_acquire);
    while (const auto link = static_cast<uint32_t>(head)) {
      const uint32_t next = used_slot(link - 1).next_free.load(std::memory_order_relaxed);
      if (free_head_.compare_exchange_weak(head, next_head(head, next),
                                           std::memory_order_acquire)) {
        return link - 1;
      }
    }
    return take_unused_index();
  }

  uint32_t take_unused_index() {
    uint32_t index = used_.load(std::memory_order_relaxed);
    do {
      if (index == capacity) {
        fail(GPT_ERROR_LIMIT,
             "%u handles of one kind are live; destroy those that you are done with", capacity);
      }
      if (!slot_at(index)) add_block(index / block_size);
    } while (!used_.compare_exchange_weak(index, index + 1, std::memory_order_relaxed));
    return index;
  }

  void add_block(uint32_t number) {
    auto* block = new SlotType[block_size];
    SlotType* none = nullptr;
    if (!blocks_[number].compare_exchange_strong(none, block)) delete[] block;
  }

  std::atomic<SlotType*> blocks_[capacity / block_size]{};
  alignas(64) std::atomic<uint64_t> free_head_{0};
  std::atomic<uint32_t> used_{0};
};

}  // namespace gpt
