#include "core/regions/tree.hpp"

namespace gpt::regions {
namespace {

size_t hash_of(const Node& parent, std::string_view name) noexcept {
  return ChildIndex<Node*>::hash_of(reinterpret_cast<uintptr_t>(&parent), name);
}

}  // namespace

Tree::Tree(std::shared_ptr<PathTable> paths)
    : paths_(std::move(paths)), root_(&node_of(paths_->root())) {}

Node* Tree::known_child(Node& parent, std::string_view name) noexcept {
  Node* const found = children_.find(hash_of(parent, name), [&](const Node* node) {
    return node->parent == &parent && node->name == name;
  });
  if (!found) return nullptr;
  return (parent.latest_child ? parent.latest_child : found)->successor = found;
}

Node& Tree::child(Node& parent, std::string_view name) {
  Node* child = parent.likely_child();
  if (!child || child->name != name) child = known_child(parent, name);
  return child ? *(parent.latest_child = child) : add_child(parent, name);
}

Node& Tree::add_child(Node& parent, std::string_view name) {
  // Overlapping requests would otherwise take a new path for each order in which they arrive.
  if (const Path* home = parent.path->children_move_to()) return this->child(node_of(*home), name);
  Node& child = node_of(paths_->child(*parent.path, name));
  if (is_past_limit(child)) return child;
  children_.make_room();
  children_.add(hash_of(parent, name), &child);
  return *(parent.latest_child = known_child(parent, name));
}

Node& Tree::node_of(const Path& path) {
  Node*& known = by_path_[&path];
  if (!known) {
    Node* parent = path.parent ? &node_of(*path.parent) : nullptr;
    known = &nodes_.emplace_back();
    known->name = path.name;
    if (auto& copy = known->short_name; path.name.size() < copy.size()) {
      known->name = {copy.data(), path.name.copy(copy.data(), copy.size())};
    }
    known->name_has_zero_byte = path.name.find('\0') != std::string::npos;
    known->parent = parent;
    known->path = &path;
  }
  return *known;
}

}  // namespace gpt::regions
