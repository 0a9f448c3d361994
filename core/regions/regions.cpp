#include "core/regions/regions.hpp"

#include "core/regions/book.hpp"
#include "core/regions/books.hpp"

namespace gpt::regions {
namespace {

// Runs `use` on an open region and its locked recorder. A region that was open at a fork is the
// parent's to count: in the child a CPU one is ignored, so that the code around it can go on.
template <class Use>
void with_region(uint64_t id, Use use) {
  OpenRegion* region = open_regions.find(id);
  if (!region) fail_not_open(id);
  Recorder& recorder = *region->recorder;
  if (recorder.generation != process::generation()) {
    if (region->start) process::fail_driver_unusable(recorder.generation);
    return;
  }
  const std::lock_guard guard(recorder.lock);
  if (region->id.load(std::memory_order_relaxed) != id) fail_not_open(id);
  use(recorder, *region);
}

void require_valid(const Work& work) {
  // Far above any real amount, and far enough below the largest double that sums stay finite.
  constexpr double most = 1e100;
  if (work.bytes >= 0 && work.bytes <= most && work.flops >= 0 && work.flops <= most) return;
  fail(GPT_ERROR_INVALID_ARGUMENT,
       "%g bytes and %g flops is not an amount of work; pass numbers from 0 to 1e100", work.bytes,
       work.flops);
}

const Path* path_of_parent(uint64_t parent, uint64_t timer_id) {
  const Path* path = nullptr;
  with_region(parent, [&](const Recorder& recorder, const OpenRegion& region) {
    if (recorder.timer_id != timer_id) {
      fail(GPT_ERROR_INVALID_ARGUMENT,
           "the parent is a region of another timer; each timer has a tree of its own");
    }
    path = region.node->path;
  });
  return path;
}

}  // namespace

uint64_t begin(uint64_t timer_id, Request request, uint64_t parent) {
  require_valid(request.work);
  Recorder& recorder = recorder_of(timer_id, request.task);
  if (is_off(recorder, timer_id)) return 0;
  if (parent != 0) request.parent = path_of_parent(parent, timer_id);

  const uint32_t thread = calling_thread();
  const std::lock_guard guard(recorder.lock);
  if (recorder.timer_id != timer_id) fail_handle(timer_id, Timer::noun, true);
  return recorder.begin(request, thread);
}

void end(uint64_t id, uint64_t ticks, std::optional<void*> stream) {
  const uint32_t thread = calling_thread();
  with_region(id, [&](Recorder& recorder, OpenRegion& region) {
    recorder.end(region, ticks, stream, thread);
  });
}

void abandon(uint64_t id) {
  with_region(id, [](Recorder& recorder, OpenRegion& region) { recorder.abandon(region); });
}

uint64_t lap(uint64_t id, std::string_view name) {
  const uint64_t ticks = read_counter_for(id);
  const uint32_t thread = calling_thread();
  uint64_t next = 0;
  with_region(id, [&](Recorder& recorder, OpenRegion& region) {
    next = recorder.lap(region, ticks, name, thread);
  });
  return next;
}

void add_work(uint64_t id, const Work& work) {
  require_valid(work);
  if (id == 0) return;
  with_region(id, [&](Recorder& recorder, OpenRegion& region) { recorder.add_work(region, work); });
}

void set_enabled(uint64_t timer_id, bool enabled) {
  const std::shared_ptr<Book> book = book_of(timer_id);
  const std::shared_ptr<Timer> timer = timers.get(timer_id);
  timer->regions_enabled = enabled && timer->regions_allowed;
  book->update_modes();
}

}  // namespace gpt::regions
