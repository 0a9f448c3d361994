// Spans on their way from the threads that end them to the one that writes the trace.
#pragma once

#include <list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/spans/span.hpp"

namespace gpt::trace {

// Its owner locks it.
class Queue {
 public:
  // Most spans are short, on the CPU and nothing special, and those take a quarter of the room.
  struct Brief {
    const Path* path;
    uint64_t host_begin;
    uint32_t ticks;
    uint32_t ns;
    uint32_t children_ns : 31;
    uint32_t nests : 1;
    uint32_t thread;

    [[nodiscard]] Span expanded() const noexcept {
      Span span{path, host_begin, host_begin + ticks, ns, ns, children_ns};
      span.thread = thread;
      span.nests = nests;
      return span;
    }
  };

  struct Chunk {
    std::vector<Brief> briefs;
    std::vector<Span> others;
    // They keep the paths alive.
    std::vector<std::shared_ptr<const PathTable>> tables;
  };
  using Chunks = std::list<Chunk>;

  // It leaves out spans that began before `since_ticks`.
  explicit Queue(uint64_t since_ticks) noexcept : since_ticks_(since_ticks) {}

  // Returns whether a chunk has filled up, so that the writer should not wait for its next turn.
  bool add(std::span<const Span> spans) noexcept;
  // What has been taken still counts against the limit until it is given back.
  Chunks take() noexcept { return std::exchange(waiting_, {}); }
  // Keeps the first chunk for reuse, or else leaves it to the caller.
  void give_back(Chunks& taken) noexcept;

  [[nodiscard]] uint64_t since_ticks() const noexcept { return since_ticks_; }
  // Regions for which there was no room.
  [[nodiscard]] uint64_t lost() const noexcept { return lost_; }

 private:
  bool make_room(size_t count, const PathTable& table);

  const uint64_t since_ticks_;
  Chunks waiting_;
  Chunks spare_;
  size_t in_use_ = 0;
  uint64_t lost_ = 0;
};

}  // namespace gpt::trace
