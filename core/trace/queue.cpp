#include "core/trace/queue.hpp"

#include <algorithm>

namespace gpt::trace {
namespace {

constexpr size_t chunk_bytes = 256 * 1024;
constexpr size_t most_chunks = GPT_MAX_TRACE_BUFFER / chunk_bytes;
constexpr size_t most_spare = 8;
// A destroyed timer's paths stay in memory for as long as a chunk refers to them.
constexpr size_t table_bytes = 2048;

size_t bytes_in(const Queue::Chunk& chunk) noexcept {
  return chunk.briefs.size() * sizeof(Queue::Brief) + chunk.others.size() * sizeof(Span) +
         chunk.tables.size() * table_bytes;
}

bool is_brief(const Span& span) noexcept {
  const uint64_t longest =
      (span.host_end - span.host_begin) | static_cast<uint64_t>(span.ns | span.children_ns);
  return longest < 1U << 31 && span.outcome == Span::Outcome::measured && span.id == 0 &&
         !span.first_path && !span.work.is_declared();
}

}  // namespace

bool Queue::add(std::span<const Span> spans) noexcept {
  const size_t in_use = in_use_;
  const Span* span = spans.data();
  const Span* const end = span + spans.size();
  try {
    if (make_room(spans.size(), *span->path->table)) {
      Chunk& chunk = waiting_.back();
      for (; span != end; ++span) {
        if (span->host_begin < since_ticks_) [[unlikely]]
          continue;
        if (!is_brief(*span)) [[unlikely]] {
          chunk.others.push_back(*span);
          continue;
        }
        chunk.briefs.push_back(
            {span->path, span->host_begin, static_cast<uint32_t>(span->host_end - span->host_begin),
             static_cast<uint32_t>(span->ns), static_cast<uint32_t>(span->children_ns), span->nests,
             span->thread});
      }
    }
  } catch (const std::bad_alloc&) {
    // The rest are counted below.
  }
  for (; span != end; ++span) {
    if (span->host_begin >= since_ticks_ && span->outcome != Span::Outcome::launched)
      lost_ += span->repeats;
  }
  return in_use_ > in_use && waiting_.size() == 2;
}

bool Queue::make_room(size_t count, const PathTable& table) {
  if (waiting_.empty() || bytes_in(waiting_.back()) + count * sizeof(Brief) > chunk_bytes) {
    if (in_use_ == most_chunks) return false;
    if (spare_.empty()) spare_.emplace_back().briefs.reserve(chunk_bytes / sizeof(Brief));
    waiting_.splice(waiting_.end(), spare_, spare_.begin());
    ++in_use_;
  }
  auto& tables = waiting_.back().tables;
  if (std::ranges::find(tables, &table, &std::shared_ptr<const PathTable>::get) == tables.end()) {
    tables.push_back(table.shared_from_this());
  }
  return true;
}

void Queue::give_back(Chunks& taken) noexcept {
  --in_use_;
  if (spare_.size() < most_spare) spare_.splice(spare_.end(), taken, taken.begin());
}

}  // namespace gpt::trace
