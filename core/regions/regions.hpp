// Regions by their handles.
#pragma once

#include "core/regions/threads.hpp"
#include "core/trace/writer.hpp"

namespace gpt::regions {

inline bool is_off(const Recorder& recorder, uint64_t timer_id) noexcept {
  return recorder.mode.load(std::memory_order_relaxed) == Recorder::Mode::off &&
         recorder.timer_id.load(std::memory_order_relaxed) == timer_id;
}

// The whole of a begin on the counter with a known path. 0 means that `begin` must take over.
template <class... Name>
[[gnu::always_inline]] inline uint64_t try_begin(Recorder& recorder, uint64_t timer_id,
                                                 uint64_t task, Name... name) noexcept {
  if (recorder.mode.load(std::memory_order_relaxed) != Recorder::Mode::counter ||
      trace::running() != 0) [[unlikely]]
    return 0;
  const uint64_t id = recorder.lock.run([&](bool biased) -> uint64_t {
    if (recorder.timer_id.load(std::memory_order_relaxed) != timer_id ||
        (task != 0 && !recorder.try_switch_to(task))) [[unlikely]]
      return 0;
    if (!biased) recorder.lock.earn_bias();
    return recorder.try_begin_plain(name...);
  });
  counter::hold_later_work();
  return id;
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
