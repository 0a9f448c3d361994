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
  const auto key = reinterpret_cast<uintptr_t>(&parent);
  const std::lock_guard guard(lock_);
  if (const auto found = children_.find({key, name}); found != children_.end()) {
    return *found->second;
  }
  if (paths_.size() >= GPT_MAX_PATHS + built_in) return *overflow_;
  const Path& path = add(&parent, name);
  children_.emplace(ChildKey{key, path.name}, &path);
  return path;
}

Report::Index PathEntries::index_of(const Path& path) {
  if (const auto found = known_.find(&path); found != known_.end()) return found->second;
  const Report::Index parent = path.parent ? index_of(*path.parent) : Report::root;
  return known_[&path] = report_.child(parent, path.text);
}

}  // namespace gpt::regions
