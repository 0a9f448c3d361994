#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpt {

// Finds a tree's node by its parent and name. Among many paths each pointer followed is a cache
// miss, so this is one flat array, and the node, which is needed anyway, confirms the match.
// `Ref` is a pointer or an index, and never zero.
template <class Ref>
class ChildIndex {
 public:
  static size_t hash_of(uintptr_t parent, std::string_view name) noexcept {
    return std::hash<std::string_view>()(name) + (parent * 0x9E3779B97F4A7C15U >> 20);
  }

  // Zero if there is none.
  template <class IsMatch>
  [[nodiscard]] Ref find(size_t hash, IsMatch is_match) const noexcept {
    if (slots_.empty()) return {};
    for (size_t at = hash;; ++at) {
      const Slot& slot = slots_[at & (slots_.size() - 1)];
      if (!slot.node || (slot.hash == hash && is_match(slot.node))) return slot.node;
    }
  }

  // Call it before making the node, so that `add` cannot fail.
  void make_room() {
    if (2 * count_ < slots_.size()) return;
    std::vector<Slot> old(slots_.empty() ? 16 : 2 * slots_.size());
    old.swap(slots_);
    count_ = 0;
    for (const Slot& slot : old) {
      if (slot.node) add(slot.hash, slot.node);
    }
  }

  void add(size_t hash, Ref node) noexcept {
    size_t at = hash;
    while (slots_[at & (slots_.size() - 1)].node) ++at;
    slots_[at & (slots_.size() - 1)] = {hash, node};
    ++count_;
  }

 private:
  struct Slot {
    size_t hash = 0;
    Ref node{};
  };

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace gpt
