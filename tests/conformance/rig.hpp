// What a backend supplies in order to run the conformance suite.
//
// A test program links the `conformance` library and defines make_rig. A rig uses its runtime as
// an application would, never through gputimer.
#pragma once

#include <cstdint>
#include <memory>

#include "gputimer.h"

namespace test {

// Two streams of one context, and one of another context, or of another device.
enum class Lane : uint8_t { first, second, foreign };

// A finished or pending command, as gpt_point_adopt takes it. The rig keeps the events alive.
struct Command {
  void* start_event = nullptr;
  void* end_event = nullptr;
};

class Rig {
 public:
  struct Features {
    // False for the CPU, where `launch` does the work itself and nothing is ever pending.
    bool asynchronous = true;
    bool second_lane = true;
    bool foreign_lane = true;
    // Whether the second lane makes progress while the first is held.
    bool independent_lanes = true;
    // Whether gpt_record needs no more than the point, from any thread. False for Vulkan.
    bool plain_record = true;
  };

  virtual ~Rig() = default;

  [[nodiscard]] virtual Features features() const = 0;

  // The arguments of gpt_timer_create.
  [[nodiscard]] virtual const char* device() const = 0;
  virtual void* stream(Lane lane) = 0;

  // Records a point of a timer that was made on `lane`, or of any timer on that context.
  virtual gpt_status record(gpt_point point, Lane /*lane*/) { return gpt_record(point); }
  virtual gpt_status record_on(gpt_point point, Lane lane) {
    return gpt_record_on(point, stream(lane));
  }

  // The same for regions. `begin` is for a timer that was made on the first lane.
  virtual gpt_status begin(gpt_timer timer, const char* name, gpt_region* out) {
    if (!features().plain_record) return begin_on(timer, name, Lane::first, out);
    return gpt_region_begin(timer, name, out);
  }
  virtual gpt_status begin_on(gpt_timer timer, const char* name, Lane lane, gpt_region* out) {
    return gpt_region_begin_on(timer, name, stream(lane), out);
  }
  virtual gpt_status end(gpt_region region, Lane /*lane*/) { return gpt_region_end(region); }

  // Queues work that takes at least half of `ns`. It may take far longer on a busy machine.
  virtual void launch(Lane lane, int64_t ns) = 0;

  // The same, with native events. Only a backend with GPT_CAN_ADOPT is asked.
  virtual Command launch_with_events(Lane /*lane*/, int64_t /*ns*/) { return {}; }
  // The runtime's own figure for a finished command.
  virtual int64_t own_ns(const Command& /*command*/) { return 0; }

  // Holds back whatever is queued on the lane until `release`, which any thread may call.
  virtual void hold(Lane /*lane*/) {}
  virtual void release() {}
};

// Makes fresh streams for each test case. The rig's destructor releases a hold and waits for the
// work. It calls skip_for_missing_runtime if there is no runtime.
std::unique_ptr<Rig> make_rig();

}  // namespace test
