// Regions by their handles. Marks are placed here, with no lock held.
#pragma once

#include "core/regions/threads.hpp"

namespace gpt::regions {

inline bool is_off(const Recorder& recorder, uint64_t timer_id) noexcept {
  return recorder.mode.load(std::memory_order_relaxed) == Recorder::Mode::off &&
         recorder.timer_id.load(std::memory_order_relaxed) == timer_id;
}

// The whole of a begin on the counter with a known path. 0 means that `begin` must take over.
template <class... Name>
[[gnu::always_inline]] inline uint64_t try_begin(Recorder& recorder, uint64_t timer_id,
                                                 uint64_t task, Name... name) noexcept {
  if (recorder.mode.load(std::memory_order_relaxed) != Recorder::Mode::counter) [[unlikely]]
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
  if (!region || spans::is_needed(spans::Need::promptness)) [[unlikely]]
    return false;
  Recorder& recorder = *region->recorder.load(std::memory_order_relaxed);
  if (recorder.generation != process::generation()) [[unlikely]]
    return false;
  return recorder.lock.run([&](bool /*biased*/) {
    return region->id.load(std::memory_order_relaxed) == id &&
           recorder.try_end_plain(*region, ticks, this_thread_id);
  });
}

// Gives 0 if the timer is off, before anything else is looked at. `parent` is a handle, or 0.
uint64_t begin(uint64_t timer_id, Request& request, uint64_t parent = 0);
// `ticks` comes from read_counter_for.
void end(uint64_t id, uint64_t ticks, std::optional<void*> stream = std::nullopt);
void abandon(uint64_t id);
uint64_t lap(uint64_t id, std::string_view name);
void add_work(uint64_t id, const Work& work);
// The innermost open region of this thread, or of a task; 0 if there is none.
uint64_t current(uint64_t timer_id, uint64_t task);

}  // namespace gpt::regions
