#include "core/regions/paths.hpp"

#include <atomic>
#include <mutex>

#include "core/format/text.hpp"

namespace gpt::regions {

PathTable::PathTable(std::string_view device)
    : root_(&add(nullptr, device)), overflow_(&add(root_, overflow_name)) {}

const Path& PathTable::add(const Path* parent, std::string_view name) {
  static constinit std::atomic<uint64_t> serials{0};
  return paths_.emplace_back(Path{parent, std::string(name), format::as_text(name),
                                  static_cast<uint32_t>(paths_.size()),
                                  parent ? parent->depth + 1 : 0, ++serials});
}

const Path& PathTable::child(const Path& parent, std::string_view name) {
  constexpr size_t built_in = 2;
  const size_t hash = ChildIndex<const Path*>::hash_of(parent.index, name);
  const auto is_match = [&](const Path* path) {
    return path->parent == &parent && path->name == name;
  };
  const std::lock_guard guard(lock_);
  if (const Path* found = children_.find(hash, is_match)) return *found;
  if (paths_.size() >= GPT_MAX_PATHS + built_in) return *overflow_;
  children_.make_room();
  const Path& path = add(&parent, name);
  children_.add(hash, &path);
  return path;
}

Report::Index PathEntries::entry_of(const Path& path) {
  if (!path.parent) return report_.child(Report::root, path.text);
  Report::Index& parent = parents_[path.parent];
  if (parent == Report::root) parent = entry_of(*path.parent);
  return report_.child(parent, path.text);
}

}  // namespace gpt::regions
