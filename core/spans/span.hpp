// The one record that passes from every source of timings to every sink.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/timestamp.hpp"
#include "core/spans/path.hpp"
#include "gputimer.h"

namespace gpt {

enum class Drop : uint8_t {
  backlog = GPT_DROP_BACKLOG,
  capture = GPT_DROP_CAPTURE,
  reversed = GPT_DROP_REVERSED,
  fault = GPT_DROP_FAULT,
  unfinished = GPT_DROP_UNFINISHED,
  paths = GPT_DROP_PATHS,
  nesting = GPT_DROP_NESTING,
};

inline constexpr std::array drop_names{"backlog",    "capture", "reversed", "fault",
                                       "unfinished", "paths",   "nesting"};

struct Work {
  double bytes = 0;
  double flops = 0;

  [[nodiscard]] bool is_declared() const noexcept { return bytes > 0 || flops > 0; }
};

// To a source, a step is only a token that it keeps alive and passes on.
class Step;

// Spans may arrive late and in any order. Each is whole, so no sink needs to match them up.
struct Span {
  enum class Outcome : uint8_t {
    measured,
    dropped,
    // Only the host's part is known, and one of the others follows. See spans::Need::timeline.
    launched,
  };

  const Path* path = nullptr;
  // When the host began and ended it, in ticks of the CPU's clock, and how long that was.
  uint64_t host_begin = 0;
  uint64_t host_end = 0;
  int64_t host_ns = 0;
  // Its length on the device, and how much of that its children took.
  int64_t ns = 0;
  int64_t children_ns = 0;
  // The step during which it ended, if any.
  Step* step = nullptr;
  uint32_t thread = 0;
  Outcome outcome = Outcome::measured;
  Drop reason = Drop::fault;
  // False if it may overlap others of its thread and timer in part.
  bool nests = true;
  // The device did nothing in it but pass the marks.
  bool idle = false;
  // It ran in a graph or a reusable command buffer. The host's begin and end are when it was read.
  bool replayed = false;

  Work work{};
  // Set if it began under another path, and outlived a region of that.
  const Path* first_path = nullptr;

  // The rest is for spans on a device, whose `id` is unique and not 0.
  uint64_t id = 0;
  // A launched span stands for it too, or would have if one had been needed.
  bool was_launched = false;
  // How many a dropped span stands for.
  uint32_t repeats = 1;
  // Equal for siblings.
  uint64_t parent_id = 0;
  uint64_t stream = 0;
  // On the host's clock. The error is -1 where that is unknown, or no sink needs it.
  Timestamp device_begin{0, -1};

  void drop(Drop why) noexcept {
    outcome = Outcome::dropped;
    reason = why;
  }
};

}  // namespace gpt
