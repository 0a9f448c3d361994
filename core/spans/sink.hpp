// How spans get from their sources to their sinks, neither of which knows the other.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/spans/span.hpp"

namespace gpt::spans {

class Sink {
 public:
  // The source's lock is held, so this neither waits for a driver or a file, nor calls a source.
  // The spans of one call are from one timer. A sink that keeps a path must share its table.
  virtual void take(std::span<const Span> spans) noexcept = 0;
  // See Need::promptness. No lock is held.
  virtual void catch_up() noexcept {}

 protected:
  ~Sink() = default;
};

// From now on the sink gets the spans of every source. It is never destroyed.
void subscribe(Sink& sink) noexcept;

// Gives the spans to a source's own sink, and to those that have subscribed.
void deliver(Sink& own, std::span<const Span> spans) noexcept;

// What sources do only while some sink needs it, because it takes time.
enum class Need : uint8_t {
  // Launched spans, and `device_begin`.
  timeline,
  // The process may end with no notice, so `catch_up` follows each outermost span and each report.
  promptness,
};

namespace detail {
inline constinit std::atomic<uint32_t> needs[2]{};
}

inline bool is_needed(Need need) noexcept {
  return detail::needs[static_cast<size_t>(need)].load(std::memory_order_relaxed) != 0;
}

// Each is in force until the sink says otherwise, or the process forks.
void set_need(Sink& sink, Need need, bool needed) noexcept;

void catch_up_if_needed() noexcept;

// The spans that have begun and not ended.
struct OpenSpans {
  struct Group {
    uint64_t count = 0;
    // Of the one that began first.
    uint64_t host_begin = 0;
    uint32_t thread = 0;
  };
  struct DeepestFirst {
    bool operator()(const Path* left, const Path* right) const noexcept {
      return std::pair(right->depth, left->serial) < std::pair(left->depth, right->serial);
    }
  };

  void add(const Path& path, const Path* first_path, uint64_t host_begin, uint32_t thread);

  uint64_t count = 0;
  std::map<const Path*, Group, DeepestFirst> by_path;
  // As Span::first_path, for those that have one.
  std::vector<const Path*> first_paths;
  std::vector<std::shared_ptr<const PathTable>> tables;
};

// Makes a source deliver what it has batched, and list what is open. It calls no driver.
using Source = void (*)(OpenSpans& open);

void add_source(Source source) noexcept;
OpenSpans flush_sources();

}  // namespace gpt::spans
