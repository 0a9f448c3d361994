// One recorder's statistics: a node for each path that it has used.
#pragma once

#include <cstring>
#include <deque>
#include <unordered_map>
#include <vector>

#include "core/regions/paths.hpp"
#include "core/regions/steps.hpp"

namespace gpt::regions {

// Its first cache line has all that a begin needs.
struct alignas(64) Node {
  // Programs repeat themselves, so the next child is probably the one that followed the latest
  // child last time. A right guess needs one comparison of names and no hash.
  Node* latest_child = nullptr;
  Node* successor = nullptr;
  // It is followed by a zero byte, and is in `short_name` if it fits.
  std::string_view name;
  bool name_has_zero_byte = false;
  std::array<char, 31> short_name{};

  Node* parent = nullptr;
  const Path* path = nullptr;

  // The time of children whose parent has not been measured yet.
  int64_t unclaimed_ns = 0;
  Stats stats;
  // The trace that has been told of this path.
  uint32_t announced_in = 0;
  // During a snapshot: a region of this path is open or pending.
  bool unsettled = false;

  // Either `length` bytes, or terminated text.
  [[nodiscard]] bool is_named(const char* text, size_t length) const noexcept {
    return name == std::string_view(text, length);
  }
  [[nodiscard]] bool is_named(const char* text) const noexcept {
    return !name_has_zero_byte && std::strcmp(name.data(), text) == 0;
  }

  [[nodiscard]] Node* likely_child() const noexcept {
    return latest_child ? latest_child->successor : nullptr;
  }

  // Counts one region of this path, in `step` too unless that is null.
  [[gnu::always_inline]] void count(int64_t ns, int64_t host_ns, Work work, Step* step) noexcept {
    if (ns < 0) [[unlikely]]
      return drop(Drop::reversed, step);
    try {
      stats.add(ns, host_ns);
    } catch (const std::bad_alloc&) {
      return drop(Drop::fault, step);
    }
    if (unclaimed_ns != 0) claim_children();
    parent->unclaimed_ns = saturated_sum(parent->unclaimed_ns, ns);
    if (work.bytes > 0 || work.flops > 0) stats.add_work(work, ns);
    if (step) count_in(*step, ns, host_ns, work);
  }
  void drop(Drop reason, Step* step) noexcept;

  void claim_children() noexcept {
    stats.children_ns = saturated_sum(stats.children_ns, std::exchange(unclaimed_ns, 0));
  }

 private:
  void count_in(Step& step, int64_t ns, int64_t host_ns, Work work) const noexcept;
};

class Tree {
 public:
  explicit Tree(PathTable& paths);

  [[nodiscard]] Node& root() const noexcept { return *root_; }
  [[nodiscard]] bool is_overflow(const Node& node) const noexcept {
    return node.path == &paths_.overflow();
  }

  // Null unless this recorder has used that path. It corrects the guess for next time.
  Node* known_child(Node& parent, std::string_view name) noexcept;
  // These find or add a node. The first refuses a bad name or too great a depth.
  Node& child(Node& parent, std::string_view name);
  Node& node_of(const Path& path);

  // Call both in turn, after setting `unsettled` where it applies.
  void write_to(Report& report);
  void reset() noexcept;

 private:
  Node& add_child(Node& parent, std::string_view name);

  PathTable& paths_;
  // Parents come first.
  std::deque<Node> nodes_;
  std::unordered_map<const Path*, Node*> by_path_;
  ChildIndex<Node*> children_;
  Node* root_;
};

}  // namespace gpt::regions
