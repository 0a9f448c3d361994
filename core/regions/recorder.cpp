#include "core/regions/recorder.hpp"

#include "core/trace/writer.hpp"

namespace gpt::regions {
namespace {

bool is_open(const OpenRegion& region) noexcept {
  return region.id.load(std::memory_order_relaxed) != 0;
}

std::optional<BoundStream> bind(const Timer& timer, std::optional<void*> stream) {
  if (stream && timer.device) return BoundStream::other(*timer.device, *stream);
  require_no_stream_on_cpu(stream.value_or(nullptr));
  return std::nullopt;
}

}  // namespace

void fail_not_open(uint64_t id) {
  const Kind kind = kind_of(id) == Kind::counter_region ? Kind::counter_region : Kind::region;
  try {
    open_regions.refuse(id, kind, "region");
  } catch (const Failure& failure) {
    if (failure.status() != GPT_ERROR_STALE_HANDLE) throw;
  }
  fail(GPT_ERROR_STALE_HANDLE,
       "the region has ended already, or its timer has been destroyed; end each region once, "
       "before its timer goes");
}

void Recorder::serve(uint64_t id, std::unique_ptr<Contents> contents) noexcept {
  contents_ = std::move(contents);
  root_ = &contents_->tree.root();
  task_ = 0;
  vacant = false;
  timer_id = id;
}

void Recorder::vacate() noexcept {
  for (; innermost_; innermost_ = innermost_->below) {
    make_general(*innermost_);
    innermost_->stacked = false;
    innermost_->seen.nests = false;
  }
  vacant = true;
}

void Recorder::close() noexcept {
  timer_id = 0;
  lock.drop_bias();
  harvest();
  for (size_t slot = slots_.size(); slot-- > 0;) {
    if (is_open(*slots_[slot])) abandon(*slots_[slot]);
  }
  // Marks that may never be submitted would keep a device open that its owner is about to destroy.
  const Device* device = contents_->timer->device.get();
  if (device && device->traits().has_command_buffers()) backlog().abandon();
  backlog().release_spare_marks();
  contents_->step = nullptr;
  contents_->timer = nullptr;
}

uint64_t Recorder::begin(const Request& request, uint32_t calling_thread) {
  Tree& tree = contents_->tree;
  switch_to(request.task);
  Node& parent = request.parent                  ? tree.node_of(*request.parent)
                 : innermost_ && !request.at_top ? *innermost_->node
                                                 : *root_;
  Node& node = tree.child(parent, request.name);
  ensure_free_slot();
  std::optional<BoundStream> stream = bind(*contents_->timer, request.stream);
  Edge edge = take_edge(stream_of(stream), !tree.is_overflow(node), 0);
  return open(node, request, std::move(stream), std::move(edge), calling_thread);
}

void Recorder::end(OpenRegion& region, uint64_t ticks, std::optional<void*> stream,
                   uint32_t calling_thread) {
  make_general(region);
  const std::optional<BoundStream> other = bind(*contents_->timer, stream);
  Edge edge =
      take_edge(other ? **other : stream_to_end_on(region, calling_thread), !region.drop, ticks);
  if (other && (*other)->identity != region.seen.stream) {
    region.seen.stream = (*other)->identity;
    region.seen.nests = false;
  }
  finish(region, std::move(edge));
  discard(region);
}

uint64_t Recorder::lap(OpenRegion& region, uint64_t ticks, std::string_view name,
                       uint32_t calling_thread) {
  if (mode == Mode::off) {
    end(region, ticks, std::nullopt, calling_thread);
    return 0;
  }
  Tree& tree = contents_->tree;
  Node& node =
      tree.child(tree.is_overflow(*region.node) ? *region.node : *region.node->parent, name);
  ensure_free_slot();
  make_general(region);
  Edge edge = take_edge(stream_to_end_on(region, calling_thread), true, ticks);
  finish(region, edge);

  // The next takes its place in the stack, under whatever is still open above it.
  OpenRegion& next = occupy(node, kind_of(region.id));
  next.plain = false;
  next.stacked = std::exchange(region.stacked, false);
  next.task = region.task;
  next.stream = std::exchange(region.stream, std::nullopt);
  next.seen = region.seen;
  next.seen.work = {};
  // The fast path does not note the thread.
  if (next.seen.thread == 0) next.seen.thread = calling_thread;
  if (next.stacked) {
    next.below = region.below;
    next.above = region.above;
    if (next.below) next.below->above = &next;
    (next.above ? next.above->below : innermost_of(next.task)) = &next;
  }
  start(next, std::move(edge));
  discard(region);
  return next.id;
}

void Recorder::abandon(OpenRegion& region) noexcept {
  make_general(region);
  count_samples();
  region.node->drop(Drop::unfinished, contents_->step.get());
  region.seen.end_ns = os::now_ns();
  contents_->tracing.dropped(region.seen, Drop::unfinished);
  discard(region);
}

void Recorder::add_work(OpenRegion& region, const Work& work) noexcept {
  make_general(region);
  region.seen.work.bytes += work.bytes;
  region.seen.work.flops += work.flops;
}

void Recorder::set_step(std::shared_ptr<Step> step) noexcept {
  count_samples();
  contents_->step = std::move(step);
}

void Recorder::harvest() noexcept {
  count_samples();
  backlog().harvest();
}

void Recorder::write_to(Report& report) {
  harvest();
  for (const OpenRegion* region : slots_) {
    if (!is_open(*region)) continue;
    region->node->unsettled = true;
    ++report.open;
  }
  for (const Pending& pending : backlog().pending()) pending.region.node->unsettled = true;
  report.pending += backlog().pending().size();
  if (!backlog().fault.empty()) report.fault = backlog().fault;
  contents_->tree.write_to(report);
}

void Recorder::reset() noexcept {
  contents_->tree.reset();
  backlog().fault.clear();
}

void Recorder::switch_to(uint64_t task) {
  if (try_switch_to(task)) return;
  if (innermost_) contents_->parked.park(task_, *innermost_);
  for (OpenRegion* region = innermost_; region; region = region->below) make_general(*region);
  innermost_ = contents_->parked.take(task);
  task_ = task;
}

void Recorder::count_samples() noexcept {
  if (sample_count_ == 0) return;
  const std::span samples = std::span(samples_).first(std::exchange(sample_count_, 0));
  const double tick_ns = cpu_clock.tick_ns(samples.back().end_ticks);
  Step* const step = contents_->step.get();
  // In two passes, or each sample's loads would wait to learn which bucket the last one wrote.
  std::array<int64_t, batch> all_ns;
  for (size_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    const auto ticks = static_cast<int64_t>(sample.end_ticks - sample.begin_ticks);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): negatives are dropped, and llround is a call.
    const auto ns = static_cast<int64_t>(static_cast<double>(ticks) * tick_ns + 0.5);
    all_ns[index] = ticks < 0 ? -1 : ns;
    __builtin_prefetch(&sample.node->stats);
  }
  for (size_t index = 0; index < samples.size(); ++index) {
    samples[index].node->count(all_ns[index], all_ns[index], {}, step);
  }
}

void Recorder::ensure_free_slot() {
  if (first_free_) return;
  if (slots_.size() >= GPT_MAX_OPEN_REGIONS) {
    fail(GPT_ERROR_LIMIT, "%d regions are open at once; check that each begin has its end",
         GPT_MAX_OPEN_REGIONS);
  }
  if (slots_.size() == slots_.capacity()) slots_.reserve(2 * slots_.size() + 4);
  const auto reservation = open_regions.reserve(Kind::region);
  first_free_ = slots_.emplace_back(&reservation.slot);
  first_free_->recorder = this;
  first_free_->index = index_of(reservation.id);
  first_free_->below = nullptr;
}

void Recorder::make_general(OpenRegion& region) noexcept {
  if (!std::exchange(region.plain, false)) return;
  region.stacked = true;
  region.drop.reset();
  region.task = task_;
  region.seen = {};
  region.seen.node = region.node;
  region.seen.nests = task_ == 0;
}

OpenRegion*& Recorder::innermost_of(uint64_t task) noexcept {
  return task == task_ ? innermost_ : contents_->parked.innermost(task);
}

const backend::Stream& Recorder::stream_of(const std::optional<BoundStream>& other) const noexcept {
  return other ? **other : *contents_->timer->stream;
}

const backend::Stream& Recorder::stream_to_end_on(const OpenRegion& region,
                                                  uint32_t calling_thread) const {
  const backend::Stream& stream = stream_of(region.stream);
  if (stream.per_thread && calling_thread != region.seen.thread) {
    fail(GPT_ERROR_INVALID_STATE,
         "the region is on another thread's per-thread default stream; end it on that thread");
  }
  return stream;
}

Recorder::Edge Recorder::take_edge(const backend::Stream& stream, bool needs_mark, uint64_t ticks) {
  const std::shared_ptr<Device>& device = contents_->timer->device;
  Edge edge;
  edge.trace = trace::running();
  if (!device) {
    if (edge.trace != 0) edge.ns = os::now_ns();
    edge.ticks = ticks != 0 ? ticks : cpu_clock.read();
    return edge;
  }
  if (needs_mark && !backlog().has_room()) {
    edge.drop = Drop::backlog;
  } else if (needs_mark) {
    try {
      edge.mark = backlog().take_mark(device);
      edge.ns = device->place_and_tell_time(*edge.mark, stream);
      return edge;
    } catch (const Failure& failure) {
      edge.drop = reason_for(failure.status());
      if (!edge.drop) throw;
      if (edge.drop == Drop::fault) backlog().note_fault(failure.what());
      edge.mark = {};
    }
  }
  edge.ns = os::now_ns();
  return edge;
}

uint64_t Recorder::open(Node& node, const Request& request, std::optional<BoundStream> stream,
                        Edge edge, uint32_t calling_thread) noexcept {
  const bool on_counter = !contents_->timer->device && cpu_clock.uses_counter();
  OpenRegion& region = occupy(node, on_counter ? Kind::counter_region : Kind::region);
  stack(region, innermost_);
  region.plain = false;
  region.stacked = true;
  region.task = request.task;
  region.seen.work = request.work;
  region.seen.stream = stream_of(stream).identity;
  region.seen.below = region.below ? region.below->id.load(std::memory_order_relaxed) : 0;
  region.seen.thread = calling_thread;
  region.seen.nests = request.task == 0;
  region.stream = std::move(stream);
  start(region, std::move(edge));
  return region.id.load(std::memory_order_relaxed);
}

void Recorder::start(OpenRegion& region, Edge edge) noexcept {
  region.begin_ticks = edge.ticks;
  region.drop = contents_->tree.is_overflow(*region.node) ? Drop::paths : edge.drop;
  region.start = std::move(edge.mark);
  region.seen.node = region.node;
  region.seen.id = region.id.load(std::memory_order_relaxed);
  region.seen.begin_ns = edge.ns;
  region.seen.trace = edge.trace;
}

void Recorder::finish(OpenRegion& region, Edge edge) noexcept {
  Ended& seen = region.seen;
  seen.end_ns = edge.ns;
  if (seen.trace != edge.trace) seen.trace = 0;
  if (region.stacked && region.above) seen.nests = false;
  std::optional<Drop> drop = region.drop ? region.drop : edge.drop;
  const bool on_device = contents_->timer->device != nullptr;
  contents_->tracing.on_host(seen, !on_device && !drop);

  // Children first, for the sake of self times.
  count_samples();
  if (!drop && on_device) {
    try {
      return backlog().add({seen, std::move(region.start), std::move(edge.mark), contents_->step});
    } catch (const std::bad_alloc&) {
      drop = Drop::fault;
    }
  }
  if (drop) {
    region.node->drop(*drop, contents_->step.get());
    return contents_->tracing.dropped(seen, *drop);
  }
  // A trace and its report must agree, so a traced region is measured by the trace's clock.
  const int64_t ns = seen.trace != 0 ? seen.end_ns - seen.begin_ns
                                     : cpu_clock.elapsed_ns(region.begin_ticks, edge.ticks);
  region.node->count(ns, ns, seen.work, contents_->step.get());
}

void Recorder::discard(OpenRegion& region) noexcept {
  if (region.stacked) {
    OpenRegion*& innermost = innermost_of(region.task);
    unstack(region, innermost);
    if (region.task != task_ && !innermost) contents_->parked.take(region.task);
  }
  region.stream.reset();
  region.start = {};
  free(region);
}

}  // namespace gpt::regions
