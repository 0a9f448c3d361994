#include "core/regions/tree.hpp"

#include "core/base/failure.hpp"
#include "core/format/text.hpp"

namespace gpt::regions {
namespace {

template <class Change>
void update_step(Step* step, const Path& path, Change change) noexcept {
  if (!step) return;
  try {
    step->update(path, change);
  } catch (const std::bad_alloc&) {
    step->lose();
  }
}

size_t hash_of(const Node& parent, std::string_view name) noexcept {
  return ChildIndex<Node*>::hash_of(reinterpret_cast<uintptr_t>(&parent), name);
}

}  // namespace

void Node::count_in(Step& step, int64_t ns, int64_t host_ns, Work work) const noexcept {
  update_step(&step, *path, [&](Stats& in_step) {
    in_step.add(ns, host_ns);
    in_step.add_work(work, ns);
  });
}

void Node::drop(Drop reason, Step* step) noexcept {
  ++stats.dropped[reason];
  // The children's time belongs to no region that was measured.
  unclaimed_ns = 0;
  update_step(step, *path, [&](Stats& in_step) { ++in_step.dropped[reason]; });
}

Tree::Tree(PathTable& paths) : paths_(paths), root_(&node_of(paths.root())) {}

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
  if (name.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "the region's name is empty; give it one");
  if (name.size() > GPT_MAX_NAME_BYTES) {
    fail(GPT_ERROR_LIMIT, "the region's name is over %d bytes long; shorten it",
         GPT_MAX_NAME_BYTES);
  }
  if (parent.path->depth == GPT_MAX_DEPTH) {
    fail(
        GPT_ERROR_LIMIT,
        "regions are nested %d deep, the innermost being \"%s\"; check that each begin has its end",
        GPT_MAX_DEPTH, format::printable(parent.name.substr(0, 100)).c_str());
  }
  if (is_overflow(parent)) return parent;
  Node& child = node_of(paths_.child(*parent.path, name));
  if (is_overflow(child)) return child;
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

void Tree::write_to(Report& report) {
  PathEntries entries(report);
  for (Node& node : nodes_) {
    if (&node == root_) continue;
    // These children outlasted their parent, or ran on another thread or a slower stream.
    if (!std::exchange(node.unsettled, false)) node.claim_children();
    if (!node.stats.empty() || node.stats.children_ns != 0) {
      entries.stats_of(*node.path).merge(node.stats);
    }
  }
}

void Tree::reset() noexcept {
  for (Node& node : nodes_) node.stats = {};
}

}  // namespace gpt::regions
