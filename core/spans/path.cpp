#include "core/spans/path.hpp"

#include <mutex>

#include "core/format/text.hpp"
#include "gputimer.h"

namespace gpt {

PathTable::PathTable(std::string_view device, uint64_t timer_id)
    : timer_id_(timer_id),
      root_(&add(nullptr, device)),
      overflow_(&add(root_, too_many_paths)),
      overnested_(&add(root_, too_deep)) {}

const Path& PathTable::add(const Path* parent, std::string_view name) {
  static constinit std::atomic<uint64_t> serials{0};
  std::string given(name);
  std::string text = format::as_text(name);
  Path& path = paths_.emplace_back();
  path.index = static_cast<uint32_t>(paths_.size() - 1);
  path.depth = parent ? parent->depth + 1 : 0;
  path.parent = parent;
  path.table = this;
  path.serial = ++serials;
  path.name = std::move(given);
  path.text = std::move(text);
  return path;
}

const Path& PathTable::child(const Path& parent, std::string_view name) {
  constexpr size_t built_in = 3;
  if (is_past_limit(parent)) return parent;
  if (parent.depth == GPT_MAX_DEPTH) return *overnested_;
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

}  // namespace gpt
