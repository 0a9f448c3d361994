#pragma once

#include <cstdint>
#include <vector>

namespace gpt::trace {

struct Interval {
  int64_t begin_ns;
  int64_t end_ns;
};

// A device stream's row in a trace. Each slice is placed with an error of its own, so a child may
// seem to stick out of its parent, and viewers drop such slices. The track moves the edges back.
class Track {
 public:
  explicit Track(uint32_t id) noexcept : id_(id) {}

  // Stands in for a thread's id.
  [[nodiscard]] uint32_t id() const noexcept { return id_; }

  // Takes slices in the order that they ended. `queued_ns` is when the host began this one, and
  // siblings share a `parent`. False if the errors do not explain an overlap.
  bool fit(Interval& span, int64_t error_ns, int64_t queued_ns, uint64_t parent);

 private:
  // Siblings that no later slice has enclosed yet.
  struct Run {
    Interval span;
    int64_t error_ns;
    int64_t queued_ns;
    uint64_t parent;
  };

  uint32_t id_;
  std::vector<Run> runs_;
};

}  // namespace gpt::trace
