// Regions by their handles.
#pragma once

#include "core/regions/threads.hpp"
#include "core/trace/writer.hpp"

namespace gpt::regions {

// The whole of a begin on a timer that is off, or on the counter with a known path. False
// means that `begin` must take over.
template <class... Name>
[[gnu::always_inline]] inline bool try_begin(uint64_t timer_id, uint64_t task, uint64_t& id,
                                             Name... name) noexcept {
  Recorder* recorder = known_recorder(timer_id, task);
  if (!recorder) [[unlikely]]
    return false;
  const auto serves_timer = [&] {
    return recorder->timer_id.load(std::memory_order_relaxed) == timer_id;
  };
  const Recorder::Mode mode = recorder->mode.load(std::memory_order_relaxed);
  if (mode == Recorder::Mode::off && serves_timer()) {
    id = 0;
    return true;
  }
  if (mode != Recorder::Mode::counter || trace::running() != 0) return false;
  const uint64_t begun = recorder->lock.run([&](bool biased) -> uint64_t {
    if (!serves_timer() || (task != 0 && !recorder->try_switch_to(task))) [[unlikely]]
      return 0;
    if (!biased) recorder->lock.earn_bias();
    return recorder->try_begin_plain(name...);
  });
  if (begun == 0) [[unlikely]]
    return false;
  id = begun;
  counter::hold_later_work();
  return true;
}

// The handle's kind alone says that the counter is wanted, so the rest runs in the read's shadow.
inline uint64_t read_counter_for(uint64_t id) noexcept {
  return kind_of(id) == Kind::counter_region ? counter::read_after_earlier_work() : 0;
}

// The whole of the end of a plain region. False means that `end` must take over.
[[gnu::always_inline]] inline bool try_end(uint64_t id, uint64_t ticks) noexcept {
  OpenRegion* region = open_regions.find(id);
  if (!region) [[unlikely]]
    return false;
  Recorder& recorder = *region->recorder.load(std::memory_order_relaxed);
  if (recorder.generation != process::generation()) [[unlikely]]
    return false;
  return recorder.lock.run([&](bool /*biased*/) {
    const bool plain = region->id.load(std::memory_order_relaxed) == id && region->plain;
    if (plain) [[likely]]
      recorder.end_plain(*region, ticks);
    return plain;
  });
}

// `parent` is a region's handle, or 0.
uint64_t begin(uint64_t timer_id, Request request, uint64_t parent = 0);
// `ticks` comes from read_counter_for.
void end(uint64_t id, uint64_t ticks, std::optional<void*> stream = std::nullopt);
void abandon(uint64_t id);
uint64_t lap(uint64_t id, std::string_view name);
void add_work(uint64_t id, const Work& work);

void set_enabled(uint64_t timer_id, bool enabled);

}  // namespace gpt::regions
