#include "core/regions/regions.hpp"

#include <bit>

#include "capi/boundary.hpp"
#include "core/regions/region_registry.hpp"

using namespace gpt;
using namespace gpt::capi;

namespace {

// A null name is refused as an empty one, but only once the timer is known to be on.
std::string_view name_of(const char* name, size_t length) noexcept {
  return name ? std::string_view(name, length) : "";
}

// One byte past the limit is enough to refuse a name.
std::string_view name_of(const char* name) noexcept {
  return name_of(name, name ? strnlen(name, GPT_MAX_NAME_BYTES + 1) : 0);
}

bool names_only_a_task(const gpt_region_options& options) noexcept {
  return options.size == sizeof options &&
         (options.flags | reinterpret_cast<uintptr_t>(options.stream) | options.parent.id |
          std::bit_cast<uint64_t>(options.bytes) | std::bit_cast<uint64_t>(options.flops)) == 0;
}

// As a type, so that a thread's regions get code with no test for a task.
constexpr std::integral_constant<uint64_t, 0> no_task;

// These are out of line, so that the CPU's paths need no handler for exceptions, and a timer that
// is off saves no registers.

template <class... Name>
[[gnu::noinline]] gpt_status begin_in_general(gpt_timer timer, uint64_t task, gpt_region* out,
                                              Name... name) noexcept {
  return guarded([&] {
    gpt_region& region = required(out, "out");
    regions::Request request;
    request.name = name_of(name...);
    request.task = task;
    region.id = regions::begin(timer.id, request);
  });
}

template <class Task, class... Name>
[[gnu::noinline]] gpt_status begin_in(regions::Recorder& recorder, gpt_timer timer, Task task,
                                      gpt_region* out, Name... name) noexcept {
  const uint64_t id = regions::try_begin(recorder, timer.id, task, name...);
  if (id == 0) [[unlikely]]
    return begin_in_general(timer, task, out, name...);
  out->id = id;
  return GPT_OK;
}

[[gnu::noinline]] gpt_status begin_with_options(gpt_timer timer, const char* name, size_t length,
                                                const gpt_region_options* options,
                                                gpt_region* out) noexcept {
  return guarded([&] {
    gpt_region& region = required(out, "out");
    const gpt_region_options given = read_sized(options, "options", {});
    if ((given.flags & ~uint64_t{GPT_REGION_ON_STREAM | GPT_REGION_AT_TOP}) != 0) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "`options->flags` has unknown bits; use GPT_REGION_*");
    }
    regions::Request request;
    request.name = name_of(name, length);
    if (given.stream || (given.flags & GPT_REGION_ON_STREAM) != 0) request.stream = given.stream;
    request.at_top = (given.flags & GPT_REGION_AT_TOP) != 0;
    request.task = given.task;
    request.work = {given.bytes, given.flops};
    region.id = regions::begin(timer.id, request, given.parent.id);
  });
}

[[gnu::noinline]] gpt_status end_in_general(gpt_region region, uint64_t ticks) noexcept {
  return guarded([&] { regions::end(region.id, ticks); });
}

template <class Task, class... Length>
[[gnu::always_inline]] inline gpt_status begin(gpt_timer timer, Task task, gpt_region* out,
                                               const char* name, Length... length) noexcept {
  regions::Recorder* const recorder = regions::known_recorder(timer.id, task);
  if (!recorder || !name || !out) [[unlikely]]
    return begin_in_general(timer, task, out, name, length...);
  if (!regions::is_off(*recorder, timer.id))
    return begin_in(*recorder, timer, task, out, name, length...);
  out->id = 0;
  return GPT_OK;
}

template <class... Name>
gpt_status lap(gpt_region region, gpt_region* out, Name... name) noexcept {
  return guarded([&] {
    gpt_region& next = required(out, "out");
    next.id = region.id == 0 ? 0 : regions::lap(region.id, name_of(name...));
  });
}

}  // namespace

gpt_status gpt_region_begin(gpt_timer timer, const char* name, gpt_region* out) {
  return begin(timer, no_task, out, name);
}

gpt_status gpt_region_begin_n(gpt_timer timer, const char* name, size_t length, gpt_region* out) {
  return begin(timer, no_task, out, name, length);
}

gpt_status gpt_region_begin_on(gpt_timer timer, const char* name, void* stream, gpt_region* out) {
  return guarded([&] {
    gpt_region& region = required(out, "out");
    regions::Request request;
    request.name = name_of(name);
    request.stream = stream;
    region.id = regions::begin(timer.id, request);
  });
}

gpt_status gpt_region_begin_with(gpt_timer timer, const char* name, size_t length,
                                 const gpt_region_options* options, gpt_region* out) {
  if (!options) return gpt_region_begin_n(timer, name, length, out);
  if (names_only_a_task(*options)) return begin(timer, options->task, out, name, length);
  return begin_with_options(timer, name, length, options, out);
}

gpt_status gpt_region_end(gpt_region region) {
  if (region.id == 0) return GPT_OK;
  const uint64_t ticks = regions::read_counter_for(region.id);
  return ticks != 0 && regions::try_end(region.id, ticks) ? GPT_OK : end_in_general(region, ticks);
}

gpt_status gpt_region_end_on(gpt_region region, void* stream) {
  if (region.id == 0) return GPT_OK;
  return guarded([&] { regions::end(region.id, regions::read_counter_for(region.id), stream); });
}

gpt_status gpt_region_abandon(gpt_region region) {
  return region.id == 0 ? GPT_OK : guarded([&] { regions::abandon(region.id); });
}

gpt_status gpt_region_lap(gpt_region region, const char* name, gpt_region* out) {
  return lap(region, out, name);
}

gpt_status gpt_region_lap_n(gpt_region region, const char* name, size_t length, gpt_region* out) {
  return lap(region, out, name, length);
}

gpt_status gpt_region_add_work(gpt_region region, double bytes, double flops) {
  return guarded([&] { regions::add_work(region.id, {bytes, flops}); });
}

gpt_status gpt_region_current(gpt_timer timer, uint64_t task, gpt_region* out) {
  return guarded([&] {
    gpt_region& region = required(out, "out");
    region.id = regions::current(timer.id, task);
  });
}

gpt_status gpt_timer_set_enabled(gpt_timer timer, int32_t enabled) {
  return guarded([&] { regions::regions_of(timer.id)->set_enabled(enabled != 0); });
}

gpt_status gpt_timer_get_enabled(gpt_timer timer, int32_t* enabled) {
  return guarded([&] {
    int32_t& result = required(enabled, "enabled");
    result = timers.get(timer.id)->regions_enabled;
  });
}

gpt_status gpt_step_begin(gpt_timer timer, int64_t number) {
  return guarded([&] { regions::regions_of(timer.id)->begin_step(number); });
}

gpt_status gpt_step_end(gpt_timer timer) {
  return guarded([&] { regions::regions_of(timer.id)->end_step(); });
}
