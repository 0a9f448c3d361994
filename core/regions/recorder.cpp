#include "core/regions/recorder.hpp"

#include <mutex>

namespace gpt::regions {
namespace {

bool is_open(const OpenRegion& region) noexcept {
  return region.id.load(std::memory_order_relaxed) != 0;
}

// All but `hold`, which is a driver's.
void restore_defaults(OpenRegion& region) noexcept {
  region.children_ns = 0;
  region.plain = region.stacked = true;
  region.loose = region.overlaps = region.was_named = region.ending = false;
  region.first_path = nullptr;
  region.family = region.parent = nullptr;
  region.drop.reset();
  region.work = {};
  region.has_work = false;
  region.stream = region.scope = 0;
  region.site = region.parent_site = 0;
}

void credit(OpenRegion& parent, const Span& child) noexcept {
  if (parent.family) [[unlikely]] {
    parent.family->cover(child.host_begin, child.host_end, child.ns);
  } else {
    parent.children_ns += child.ns;
  }
}

}  // namespace

void Recorder::serve(uint64_t id, std::unique_ptr<Contents> contents) noexcept {
  contents_ = std::move(contents);
  bottom_.node = &contents_->tree.root();
  innermost_ = &bottom_;
  task_ = 0;
  vacant = false;
  timer_id = id;
}

void Recorder::vacate() noexcept {
  deliver_batch();
  while (innermost_ != &bottom_) detach(*innermost_);
  thread = 0;
  vacant = true;
}

void Recorder::close() noexcept {
  std::shared_ptr<Timer> timer;
  {
    const std::lock_guard guard(lock);
    timer_id = 0;
    lock.drop_bias();
    deliver_batch();
    const uint64_t ticks = cpu_clock.read();
    for (OpenRegion* region : slots_) {
      if (!is_open(*region)) continue;
      region->drop = Drop::unfinished;
      deliver(span_of(*region, ticks, thread));
    }
    first_free_ = nullptr;
    std::erase_if(slots_, [](const OpenRegion* region) {
      return !open_regions.reusable(region->id.load(std::memory_order_relaxed));
    });
    for (OpenRegion* region : slots_) {
      region->id.store(0, std::memory_order_relaxed);
      restore_defaults(*region);
      region->below = std::exchange(first_free_, region);
    }
    innermost_ = &bottom_;
    contents_->parked = {};
    contents_->step = nullptr;
    timer = std::move(contents_->timer);
  }
  // Nothing else can reach these now.
  for (OpenRegion* region : slots_) region->hold = {};
}

OpenRegion* Recorder::begin(Request& request) {
  Tree& tree = contents_->tree;
  switch_to(request.task);
  if (contents_->backlog) choose_parent_in_scope(request);
  const bool loose = request.parent || request.at_top;
  const uint32_t depth = 1 + (loose ? Family::open_depth(request.parent) : innermost_->depth);
  Node& node =
      depth > GPT_MAX_DEPTH
          ? tree.node_of(tree.paths().overnested())
          : tree.child(loose ? node_under(request.parent) : *innermost_->node, request.name);
  if (!first_free_ && slots_.size() >= GPT_MAX_OPEN_REGIONS) {
    Span span{.path = &tree.paths().overnested(), .step = contents_->step.get(), .thread = thread};
    span.host_begin = span.host_end = cpu_clock.read();
    span.drop(Drop::nesting);
    deliver(span);
    return nullptr;
  }
  if (!first_free_) add_slot();

  const Kind on_cpu = cpu_clock.uses_counter() ? Kind::counter_region : Kind::os_clock_region;
  OpenRegion& region = occupy(node, contents_->backlog ? Kind::device_region : on_cpu);
  stack(region);
  region.plain = !contents_->backlog && !loose && !tree.is_past_limit(node);
  region.depth = depth;
  region.loose = loose;
  region.scope = request.scope;
  region.parent_site = request.parent_scope == request.scope ? request.parent_site : 0;
  region.parent = std::move(request.parent);
  add_work(region, request.work);
  return &region;
}

// What is open in another graph or command buffer runs at another time, and so is no parent.
void Recorder::choose_parent_in_scope(Request& request) {
  if (request.parent || request.at_top) return;
  OpenRegion* parent = innermost_;
  while (parent != &bottom_ && parent->scope != request.scope) parent = parent->below;
  request.parent_scope = parent->scope;
  request.parent_site = parent->site;
  if (parent == innermost_) return;
  request.parent = family_of(*parent);
  request.at_top = !request.parent;
  parent->was_named = true;
}

Node& Recorder::prepare_lap(OpenRegion& region, std::string_view name) {
  Tree& tree = contents_->tree;
  if (!first_free_) add_slot();
  if (tree.is_past_limit(*region.node)) return *region.node;
  return tree.child(region.loose ? node_under(region.parent) : *region.node->parent, name);
}

Recorder::Ended Recorder::end(OpenRegion& region, uint64_t ticks, uint32_t calling_thread,
                              Node* next) noexcept {
  deliver_batch();
  if (contents_->of_tasks) thread = calling_thread;
  if (region.stacked && &region != innermost(region.task)) detach_children(region);
  Ended ended;
  Span span = span_of(region, ticks, calling_thread);
  ended.was_outermost = span.path->depth == 1;

  std::shared_ptr<Family> parent;
  if (contents_->backlog && span.outcome == Span::Outcome::measured && region.site == 0) {
    try {
      parent = region.loose ? Family::nearest_open(region.parent) : family_of(*region.below);
    } catch (const std::bad_alloc&) {
      span.drop(Drop::fault);
    }
  }
  if (region.family) region.family->close();
  if (span.outcome == Span::Outcome::dropped) {
    deliver(span);
  } else if (!contents_->backlog) {
    measure_on_cpu(region, span);
    deliver(span);
  } else {
    if (parent) parent->expect_child();
    ended.pending = {span, {}, {}, std::move(region.family), std::move(parent), contents_->step};
  }

  if (next) {
    ended.next = &occupy(*next, kind_of(region.id));
    ended.next->begin_ticks = ticks;
    succeed(region, *ended.next);
  } else if (region.stacked) {
    unstack(region);
  }
  restore_defaults(region);
  free(region);
  return ended;
}

const std::shared_ptr<Family>& Recorder::family_of(OpenRegion& region) {
  if (region.family || &region == &bottom_) return region.family;
  // The batch may hold children of the slot's earlier regions.
  deliver_batch();
  std::shared_ptr<Family> parent;
  if (!contents_->tree.is_past_limit(*region.node)) {
    parent = region.loose ? region.parent : family_of(*region.below);
  }
  region.family = std::make_shared<Family>(*region.node->path, std::move(parent));
  region.plain = false;
  return region.family;
}

OpenRegion* Recorder::innermost(uint64_t task) noexcept {
  OpenRegion* const found = task == task_ ? innermost_ : contents_->parked.find(task);
  return found == &bottom_ ? nullptr : found;
}

void Recorder::set_step(std::shared_ptr<Step> step) noexcept {
  deliver_batch();
  contents_->step = std::move(step);
}

void Recorder::deliver(const Span& span) noexcept { spans::deliver(*contents_->sink, {&span, 1}); }

void Recorder::flush(spans::OpenSpans& open) {
  deliver_batch();
  // Each takes a walk through its ancestors. The rest are named as they were last known.
  int updates_left = 64;
  for (OpenRegion* region : slots_) {
    if (!is_open(*region)) continue;
    if (region->loose && updates_left-- > 0) update_node(*region);
    open.add(*region->node->path, region->first_path, region->begin_ticks, thread);
  }
}

void Recorder::deliver_batch() noexcept {
  if (batched_ == 0) return;
  const std::span spans = std::span(batch_).first(std::exchange(batched_, 0));
  const double tick_ns = cpu_clock.tick_ns(spans.back().host_end);
  Step* const step = contents_->step.get();
  const bool nests = !contents_->of_tasks;
  const uint32_t owner = thread;
  const Sample* sample = samples_.data();
  for (Span& span : spans) {
    const auto ticks = static_cast<int64_t>(span.host_end - span.host_begin);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): negatives are dropped, and llround is a call.
    span.ns = span.host_ns = static_cast<int64_t>(static_cast<double>(ticks) * tick_ns + 0.5);
    span.path = sample->node->path_at_end();
    span.children_ns = std::exchange(sample->region->children_ns, 0);
    span.step = step;
    if (!sample->has_work) span.work = {};
    span.thread = owner;
    span.nests = nests;
    span.outcome = Span::Outcome::measured;
    if (ticks < 0) [[unlikely]] {
      span.drop(Drop::reversed);
    } else if (sample->parent != &bottom_) {
      credit(*sample->parent, span);
    }
    ++sample;
  }
  spans::deliver(*contents_->sink, spans);
}

void Recorder::switch_to(uint64_t task) {
  if (try_switch_to(task)) return;
  if (innermost_ != &bottom_) contents_->parked.park(task_, *innermost_);
  OpenRegion* const resumed = contents_->parked.take(task);
  innermost_ = resumed ? resumed : &bottom_;
  task_ = task;
}

void Recorder::add_slot() {
  if (slots_.size() == slots_.capacity()) slots_.reserve(2 * slots_.size() + 4);
  const auto reservation = open_regions.reserve(Kind::device_region);
  first_free_ = slots_.emplace_back(&reservation.slot);
  first_free_->recorder = this;
  first_free_->index = index_of(reservation.id);
  first_free_->below = nullptr;
}

void Recorder::unstack(OpenRegion& region) noexcept {
  region.stacked = false;
  if (&region != innermost(region.task)) {
    region.above->below = region.below;
    region.below->above = region.above;
  } else if (region.task == task_) {
    innermost_ = region.below;
  } else if (region.below == &bottom_) {
    contents_->parked.take(region.task);
  } else {
    contents_->parked.innermost(region.task) = region.below;
  }
}

// Takes a region off its stack, so that it adopts nothing more. It keeps its ancestors, and is
// counted under those that are still open when it ends.
void Recorder::detach(OpenRegion& region) noexcept {
  try {
    if (!region.loose && !contents_->tree.is_past_limit(*region.node)) {
      region.parent = family_of(*region.below);
    }
  } catch (const std::bad_alloc&) {
    region.drop = Drop::fault;
  }
  region.loose = true;
  region.plain = false;
  unstack(region);
}

// For a region that ends while others are above it. Those that were opened at the top, or under
// another parent, are not its descendants, and stay.
void Recorder::detach_children(OpenRegion& region) noexcept {
  OpenRegion* const highest = innermost(region.task);
  // A run is a region and those that simply nest in it. It is detached from the top down, so that
  // each still has its own parent below it. Returns the region above the run.
  const auto pass_run = [&](OpenRegion* base, bool detaches) {
    OpenRegion* top = base;
    while (top != highest && !top->above->loose) top = top->above;
    OpenRegion* const next = top == highest ? nullptr : top->above;
    const OpenRegion* const rest = base == &region ? base : base->below;
    while (detaches && top != rest) detach(*std::exchange(top, top->below));
    return next;
  };
  OpenRegion* next = pass_run(&region, true);
  while (next && region.was_named) next = pass_run(next, next->parent == region.family);
}

Node& Recorder::node_under(const std::shared_ptr<Family>& parent) {
  Tree& tree = contents_->tree;
  const std::shared_ptr<Family> open = Family::nearest_open(parent);
  if (!open) return tree.root();
  if (tree.paths().is_past_limit(open->path())) return tree.node_of(open->path());
  Node& node = tree.child(node_under(open->parent()), open->path().name);
  if (node.path != &open->path() && !tree.is_past_limit(node)) open->move_to(*node.path);
  return node;
}

// Moves a loose region to where it would be counted if it ended now.
void Recorder::update_node(OpenRegion& region) {
  Tree& tree = contents_->tree;
  if (tree.is_past_limit(*region.node)) return;
  Node& node = region.family ? node_under(region.family)
                             : tree.child(node_under(region.parent), region.node->name);
  if (&node == region.node) return;
  if (!region.family && !tree.is_past_limit(node)) region.node->path->note_move(*node.path);
  if (!region.first_path) region.first_path = region.node->path;
  region.node = &node;
}

Span Recorder::span_of(OpenRegion& region, uint64_t ticks, uint32_t calling_thread) noexcept {
  Span span;
  try {
    if (region.loose) update_node(region);
  } catch (const std::bad_alloc&) {
    region.drop = Drop::fault;
  }
  Node* const node = region.node;
  span.path = node->path_at_end();
  span.host_begin = region.begin_ticks;
  span.host_end = ticks;
  span.host_ns = cpu_clock.elapsed_ns(region.begin_ticks, ticks);
  span.step = contents_->step.get();
  span.thread = thread != 0 ? thread : calling_thread;
  span.nests =
      !contents_->of_tasks && calling_thread == thread && &region == innermost_ && !region.overlaps;
  span.work = region.work;
  if (contents_->backlog) {
    span.id = region.id.load(std::memory_order_relaxed);
    span.parent_id = region.stacked ? region.below->id.load(std::memory_order_relaxed) : 0;
    span.stream = region.stream;
  }
  if (contents_->tree.is_past_limit(*node)) {
    span.drop(span.path == &span.path->table->overflow() ? Drop::paths : Drop::nesting);
    return span;
  }
  span.first_path = region.first_path;
  if (region.drop) span.drop(*region.drop);
  return span;
}

void Recorder::measure_on_cpu(OpenRegion& region, Span& span) noexcept {
  if (span.host_ns < 0) return span.drop(Drop::reversed);
  span.ns = span.host_ns;
  const int64_t in_family_ns = region.family ? region.family->children_ns() : 0;
  span.children_ns = std::min(span.ns, region.children_ns + in_family_ns);
  if (!region.loose) return credit(*region.below, span);
  if (const std::shared_ptr<Family> parent = Family::nearest_open(region.parent)) {
    parent->cover(span.host_begin, span.host_end, span.ns);
  }
}

// The next lap takes the region's place, and its parent.
void Recorder::succeed(OpenRegion& region, OpenRegion& next) noexcept {
  next.task = region.task;
  next.stacked = region.stacked;
  next.depth = region.depth;
  next.parent_site = region.parent_site;
  next.loose = region.loose;
  next.parent = std::move(region.parent);
  next.plain = !contents_->backlog && !next.loose && !contents_->tree.is_past_limit(*next.node);
  if (!next.stacked) return;
  next.below = region.below;
  next.below->above = &next;
  if (&region != innermost(region.task)) {
    next.above = region.above;
    next.above->below = &next;
    next.overlaps = true;
    next.plain = false;
  } else {
    (next.task == task_ ? innermost_ : contents_->parked.innermost(next.task)) = &next;
  }
}

}  // namespace gpt::regions
