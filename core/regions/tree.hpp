// One recorder's index of the paths that it has used, which finds a name without a lock.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <unordered_map>

#include "core/spans/path.hpp"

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
  uint64_t ends = 0;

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

  // The path, for a region that is counted there. Other threads share it, so it is rarely told.
  const Path* path_at_end() noexcept {
    if ((ends & (ends + 1)) == 0) [[unlikely]]
      path->stays += ends / 2 + 1;
    ++ends;
    return path;
  }
};

class Tree {
 public:
  explicit Tree(std::shared_ptr<PathTable> paths);

  [[nodiscard]] Node& root() const noexcept { return *root_; }
  [[nodiscard]] const PathTable& paths() const noexcept { return *paths_; }
  [[nodiscard]] bool is_past_limit(const Node& node) const noexcept {
    return paths_->is_past_limit(*node.path);
  }

  // Null unless this recorder has used that path. It corrects the guess for next time.
  Node* known_child(Node& parent, std::string_view name) noexcept;
  // These find or add a node.
  Node& child(Node& parent, std::string_view name);
  Node& node_of(const Path& path);

 private:
  Node& add_child(Node& parent, std::string_view name);

  const std::shared_ptr<PathTable> paths_;
  std::deque<Node> nodes_;
  std::unordered_map<const Path*, Node*> by_path_;
  ChildIndex<Node*> children_;
  Node* root_;
};

}  // namespace gpt::regions
