#include "core/regions/regions.hpp"

#include <mutex>

#include "core/regions/replays.hpp"

namespace gpt::regions {
namespace {

[[noreturn]] void fail_not_open(uint64_t id) {
  const bool on_cpu = kind_of(id) == Kind::counter_region || kind_of(id) == Kind::os_clock_region;
  const Kind kind = on_cpu ? kind_of(id) : Kind::device_region;
  try {
    open_regions.refuse(id, kind, "region");
  } catch (const Failure& failure) {
    if (failure.status() != GPT_ERROR_STALE_HANDLE) throw;
  }
  fail(GPT_ERROR_STALE_HANDLE,
       "the region has ended already, or its timer has been destroyed; end each region once, "
       "before its timer goes");
}

// Runs `use` on an open region and its locked recorder. A region that was open at a fork is the
// parent's to count: in the child a CPU one is ignored, so that the code around it can go on.
template <class Use>
void with_region(uint64_t id, Use use) {
  OpenRegion* region = open_regions.find(id);
  if (!region) fail_not_open(id);
  Recorder& recorder = *region->recorder;
  if (recorder.generation != process::generation()) {
    const Timer* const timer = region->hold.start ? recorder.contents().timer.get() : nullptr;
    if (timer && timer->regions_enabled) process::fail_driver_unusable(recorder.generation);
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

void require_valid(std::string_view name) {
  if (name.empty())
    fail(GPT_ERROR_INVALID_ARGUMENT, "the region's name is null or empty; give it one");
  if (name.size() <= GPT_MAX_NAME_BYTES) return;
  fail(GPT_ERROR_LIMIT, "the region's name is over %d bytes long; shorten it", GPT_MAX_NAME_BYTES);
}

void require_serving(const Recorder& recorder, uint64_t timer_id) {
  if (recorder.timer_id != timer_id) fail_handle(timer_id, Timer::noun, true);
}

// If it has ended, which its child's thread cannot always know, the child goes to the top.
void name_parent(Request& request, uint64_t parent, uint64_t timer_id) {
  request.at_top = true;
  try {
    with_region(parent, [&](Recorder& recorder, OpenRegion& region) {
      if (recorder.timer_id != timer_id) {
        fail(GPT_ERROR_INVALID_ARGUMENT,
             "the parent is a region of another timer; each timer has a tree of its own");
      }
      request.parent = recorder.family_of(region);
      request.parent_scope = region.scope;
      request.parent_site = region.site;
      region.was_named = true;
    });
  } catch (const Failure& failure) {
    if (failure.status() != GPT_ERROR_STALE_HANDLE) throw;
  }
}

// How a failure to place a mark is counted; nothing if it is the caller's mistake.
std::optional<Drop> reason_for(gpt_status status) noexcept {
  switch (status) {
    case GPT_ERROR_CAPTURING:
      return Drop::capture;
    case GPT_ERROR_LIMIT:
      return Drop::backlog;
    case GPT_ERROR_DEVICE_MISMATCH:
    case GPT_ERROR_WORK_FAILED:
    case GPT_ERROR_DEVICE_LOST:
    case GPT_ERROR_BAD_TIMESTAMP:
    case GPT_ERROR_OUT_OF_MEMORY:
    case GPT_ERROR_RUNTIME:
      return Drop::fault;
    case GPT_ERROR_SHUT_DOWN:
      return Drop::unfinished;
    default:
      return std::nullopt;
  }
}

// One moment on a device, at which a region ends, or begins, or both. It is prepared under the
// recorder's lock, and placed and destroyed outside it.
class Edge {
 public:
  // False on the CPU.
  bool prepare(const Recorder& recorder) noexcept {
    if (!recorder.contents().backlog) return false;
    timer_ = recorder.contents().timer;
    backlog = recorder.contents().backlog;
    mark = backlog->take_spare();
    is_full_ = backlog->size() >= GPT_MAX_BACKLOG;
    may_harvest_ = is_full_ && backlog->is_harvest_due(cpu_clock.read());
    return true;
  }

  [[nodiscard]] std::optional<BoundStream> bind(std::optional<void*> stream) const {
    if (!stream) return std::nullopt;
    return BoundStream::other(*timer_->device, *stream);
  }
  [[nodiscard]] const backend::Stream& stream_of(const std::optional<BoundStream>& other) const {
    return other ? **other : *timer_->stream;
  }

  // Sets `ticks`, `scope`, and either `mark` or `drop`.
  void place(const backend::Stream& stream, BiasedLock& recorders_lock) {
    if (may_harvest_) {
      backlog->harvest();
      const std::lock_guard guard(recorders_lock);
      is_full_ = backlog->size() >= GPT_MAX_BACKLOG;
    }
    ticks = cpu_clock.read();
    try {
      if (is_full_) {
        drop = Drop::backlog;
      } else {
        if (!mark) mark = MarkRef(timer_->device);
        timer_->device->place_if_room(*mark, stream);
      }
    } catch (const Failure& failure) {
      drop = reason_for(failure.status());
      if (!drop) throw;
      if (drop == Drop::fault) backlog->note_fault(failure.what());
    }
    // Asked after any drop, so that a graph's nodes do not depend on how far the device lags.
    backend::Device* const module = drop ? timer_->device->module_if_usable() : nullptr;
    scope = module ? module->capture_of(stream) : 0;
    is_captured = scope != 0;
    if (is_captured) {
      drop = Drop::capture;
    } else if (timer_->device->traits().has_command_buffers()) {
      scope = reinterpret_cast<uintptr_t>(stream.handle);
    }
  }

  // Runs what captures a stamp, and gives the reason if that fails.
  template <class Stamp>
  std::optional<Drop> try_stamp(Stamp stamp) const noexcept {
    try {
      stamp();
      return std::nullopt;
    } catch (const std::exception& failure) {
      const auto* known = dynamic_cast<const Failure*>(&failure);
      const Drop reason = known ? reason_for(known->status()).value_or(Drop::fault) : Drop::fault;
      if (reason == Drop::fault) backlog->note_fault(failure.what());
      return reason;
    }
  }

  [[nodiscard]] bool polls_wait() const noexcept { return timer_->device->traits().polls_wait; }

 private:
  // First, because the device must outlive the streams.
  std::shared_ptr<Timer> timer_;
  bool is_full_ = false;
  bool may_harvest_ = false;

 public:
  std::shared_ptr<Backlog> backlog;
  DeviceHold hold;
  MarkRef mark;
  std::optional<Drop> drop;
  uint64_t ticks = 0;
  uint64_t scope = 0;
  bool is_captured = false;
  // Set where it may be needed.
  std::shared_ptr<Replays> replays;
};

// For a region that has just been opened in a capture, and counts as dropped until it has a stamp.
void capture_begin(uint64_t id, const Path& path, const Edge& edge, const backend::Stream& stream) {
  if (path.table->is_past_limit(path)) return;
  uint32_t site = 0;
  const std::optional<Drop> drop =
      edge.try_stamp([&] { site = edge.replays->stamp_begin(stream, edge.scope, path); });
  with_region(id, [&](Recorder& /*recorder*/, OpenRegion& region) {
    region.site = site;
    region.drop = drop;
  });
}

// What a region whose begin was captured leaves behind when it ends.
struct CapturedEnd {
  uint32_t site = 0;
  uint32_t parent_site = 0;
  // Empty if it has been counted as dropped.
  std::optional<Span> span;

  void stamp(const Edge& edge, const backend::Stream& stream) const noexcept {
    if (span) {
      const uint32_t parent = span->first_path ? 0 : parent_site;
      const std::optional<Drop> drop =
          edge.try_stamp([&] { edge.replays->stamp_end(stream, site, parent, *span); });
      if (!drop) return;
      edge.replays->drop(*span, *drop);
    }
    edge.replays->spoil(site);
  }
};

// How a region is to end.
struct Ending {
  // The CPU's clock if it has been read already, or else 0.
  uint64_t ticks = 0;
  std::optional<void*> stream;
  // The name of the next lap.
  std::optional<std::string_view> next;
  bool abandons = false;
};

struct Finished {
  uint64_t next_id = 0;
  bool was_outermost = false;
};

Node* next_lap(Recorder& recorder, OpenRegion& region, const Ending& ending) {
  if (!ending.next || recorder.mode == Recorder::Mode::off) return nullptr;
  require_valid(*ending.next);
  return &recorder.prepare_lap(region, *ending.next);
}

Finished finish_on_cpu(Recorder& recorder, OpenRegion& region, const Ending& ending) {
  if (ending.stream) require_no_stream_on_cpu(*ending.stream);
  const uint64_t ticks = ending.ticks != 0 ? ending.ticks : cpu_clock.read();
  Node* const next = next_lap(recorder, region, ending);
  if (const uint64_t next_id =
          next ? recorder.try_lap_plain(region, ticks, calling_thread(), *next) : 0) {
    return {next_id, next->path->depth == 1};
  }
  if (ending.abandons) region.drop = Drop::unfinished;
  const Recorder::Ended ended = recorder.end(region, ticks, calling_thread(), next);
  return {ended.next ? ended.next->id.load(std::memory_order_relaxed) : 0, ended.was_outermost};
}

// The region has been marked as `ending`, and its hold is the edge's. After a failure, the caller
// must undo both.
Finished place_and_finish(uint64_t id, const Ending& ending, Edge& edge, Recorder& recorder,
                          bool needs_mark) {
  const std::optional<BoundStream> other = edge.bind(ending.stream);
  // A copy, since the next lap takes the hold.
  const backend::Stream stream = edge.stream_of(other ? other : edge.hold.stream);
  if (needs_mark) edge.place(stream, recorder.lock);

  Finished finished;
  Recorder::Ended ended;
  bool harvests = false;
  CapturedEnd captured;
  const Path* next_path = nullptr;
  with_region(id, [&](Recorder& /*the same*/, OpenRegion& region) {
    Node* const next = needs_mark ? next_lap(recorder, region, ending) : nullptr;
    if (ending.abandons) region.drop = Drop::unfinished;
    captured = {region.site, region.parent_site, std::nullopt};
    if (edge.is_captured || region.site != 0) edge.replays = recorder.contents().replays;
    if (!region.drop && region.site == 0) region.drop = edge.drop;
    if (!region.drop && region.site != 0 && region.scope != edge.scope) region.drop = Drop::capture;
    if (region.scope != edge.scope) region.parent_site = 0;
    const bool changes_stream = std::exchange(region.stream, stream.identity) != stream.identity;
    ended =
        recorder.end(region, needs_mark ? edge.ticks : cpu_clock.read(), calling_thread(), next);
    if (next) {
      next_path = next->path;
      ended.next->drop = edge.drop;
      ended.next->scope = edge.scope;
      ended.next->thread = calling_thread();
      ended.next->stream = stream.identity;
      ended.next->hold = {edge.mark, std::exchange(edge.hold.stream, std::nullopt)};
      finished.next_id = ended.next->id.load(std::memory_order_relaxed);
    }
    if (!ended.pending) return;
    if (captured.site != 0) return void(captured.span = ended.pending->span);
    ended.pending->span.nests &= !changes_stream;
    ended.pending->start = std::move(edge.hold.start);
    ended.pending->stop = std::move(edge.mark);
    edge.backlog->add(*ended.pending);
    harvests = !edge.polls_wait() && edge.backlog->is_harvest_due(edge.ticks);
  });
  if (captured.site != 0) captured.stamp(edge, stream);
  if (next_path && edge.is_captured) capture_begin(finished.next_id, *next_path, edge, stream);
  if (harvests) edge.backlog->harvest();
  finished.was_outermost = ended.was_outermost;
  return finished;
}

Finished finish_on_device(uint64_t id, const Ending& ending) {
  Edge edge;
  Recorder* owner = nullptr;
  bool needs_mark = false;
  with_region(id, [&](Recorder& recorder, OpenRegion& region) {
    if (region.ending) fail_not_open(id);
    const backend::Stream& stream =
        region.hold.stream ? **region.hold.stream : *recorder.contents().timer->stream;
    if (stream.per_thread && !ending.stream && !ending.abandons &&
        calling_thread() != region.thread) {
      fail(GPT_ERROR_INVALID_STATE,
           "the region is on another thread's per-thread default stream; end it on that thread");
    }
    // A bad name for the next lap must be refused before a mark is placed.
    needs_mark = next_lap(recorder, region, ending) || (!region.drop && !ending.abandons);
    edge.prepare(recorder);
    edge.hold = std::exchange(region.hold, {});
    region.ending = true;
    owner = &recorder;
  });
  try {
    return owner ? place_and_finish(id, ending, edge, *owner, needs_mark) : Finished{};
  } catch (...) {
    with_region(id, [&](Recorder& /*recorder*/, OpenRegion& region) {
      region.hold = std::exchange(edge.hold, {});
      region.ending = false;
    });
    throw;
  }
}

uint64_t finish(uint64_t id, const Ending& ending) {
  Finished finished;
  if (kind_of(id) == Kind::device_region) {
    finished = finish_on_device(id, ending);
  } else {
    with_region(id, [&](Recorder& recorder, OpenRegion& region) {
      finished = finish_on_cpu(recorder, region, ending);
    });
  }
  if (finished.was_outermost) spans::catch_up_if_needed();
  return finished.next_id;
}

}  // namespace

uint64_t begin(uint64_t timer_id, Request& request, uint64_t parent) {
  Recorder& recorder = recorder_of(timer_id, request.task);
  if (is_off(recorder, timer_id)) return 0;
  require_valid(request.name);
  require_valid(request.work);
  if (parent != 0) name_parent(request, parent, timer_id);

  Edge edge;
  std::unique_lock guard(recorder.lock);
  require_serving(recorder, timer_id);
  if (!edge.prepare(recorder)) {
    require_no_stream_on_cpu(request.stream.value_or(nullptr));
    OpenRegion* const region = recorder.begin(request);
    if (region) region->begin_ticks = cpu_clock.read();
    return region ? region->id.load(std::memory_order_relaxed) : 0;
  }
  guard.unlock();
  edge.hold.stream = edge.bind(request.stream);
  const backend::Stream stream = edge.stream_of(edge.hold.stream);
  edge.place(stream, recorder.lock);
  request.scope = edge.scope;
  guard.lock();
  require_serving(recorder, timer_id);
  OpenRegion* const region = recorder.begin(request);
  if (!region) return 0;
  region->begin_ticks = edge.ticks;
  region->drop = edge.drop;
  region->thread = calling_thread();
  region->stream = stream.identity;
  region->hold = {std::move(edge.mark), std::exchange(edge.hold.stream, std::nullopt)};
  const uint64_t id = region->id.load(std::memory_order_relaxed);
  if (!edge.is_captured) return id;
  const Path& path = *region->node->path;
  edge.replays = recorder.contents().replays;
  guard.unlock();
  capture_begin(id, path, edge, stream);
  return id;
}

void end(uint64_t id, uint64_t ticks, std::optional<void*> stream) {
  finish(id, {ticks, stream, std::nullopt, false});
}

void abandon(uint64_t id) { finish(id, {0, std::nullopt, std::nullopt, true}); }

uint64_t lap(uint64_t id, std::string_view name) {
  return finish(id, {read_counter_for(id), std::nullopt, name, false});
}

void add_work(uint64_t id, const Work& work) {
  if (id == 0) return;
  require_valid(work);
  with_region(id, [&](Recorder& /*recorder*/, OpenRegion& region) { add_work(region, work); });
}

uint64_t current(uint64_t timer_id, uint64_t task) {
  Recorder& recorder = recorder_of(timer_id, task);
  const std::lock_guard guard(recorder.lock);
  require_serving(recorder, timer_id);
  const OpenRegion* const region = recorder.innermost(task);
  return region ? region->id.load(std::memory_order_relaxed) : 0;
}

}  // namespace gpt::regions
