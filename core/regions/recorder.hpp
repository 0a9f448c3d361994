// The open regions of one thread, or of a group of tasks, on one timer. It decides who is whose
// parent, and turns ended regions into spans. It calls no driver, since its lock is held.
#pragma once

#include <array>
#include <optional>

#include "core/points/cpu_clock.hpp"
#include "core/points/timer.hpp"
#include "core/regions/backlog.hpp"
#include "core/regions/task_stacks.hpp"
#include "core/regions/tree.hpp"

namespace gpt::regions {

class Recorder;
class Replays;

// What an open region holds of the driver's. Letting go of it is a driver call.
struct DeviceHold {
  MarkRef start;
  // Set unless it is on the timer's own stream.
  std::optional<BoundStream> stream;
};

// The slot behind a region's handle. It stays with one recorder for good, whose lock guards it.
struct alignas(64) OpenRegion : Slot {
  std::atomic<Recorder*> recorder{nullptr};
  Node* node = nullptr;
  // Its neighbours among the open regions of its thread or task. `below` also links free slots,
  // and the innermost region's `above` means nothing.
  OpenRegion* below = nullptr;
  OpenRegion* above = nullptr;
  uint64_t begin_ticks = 0;
  uint64_t task = 0;

  // The time of the children that ended while it had no family.
  int64_t children_ns = 0;
  uint32_t index = 0;
  // How many regions it was inside when it began, itself included.
  uint32_t depth = 0;
  bool has_work = false;
  Work work;
  // A CPU region to which nothing below applies. A free slot has all of these defaults.
  bool plain = true;

  bool stacked = true;
  // Its parent is `parent`, or with null nothing, and not the region below it.
  bool loose = false;
  // It began inside a region that is above it in the stack.
  bool overlaps = false;
  // Set once it has moved from where it began.
  const Path* first_path = nullptr;
  // Some region has named it as its parent.
  bool was_named = false;
  // Some thread is placing its last mark.
  bool ending = false;
  std::shared_ptr<Family> family;
  std::shared_ptr<Family> parent;
  std::optional<Drop> drop;
  // On a device, where it began.
  uint32_t thread = 0;
  uint64_t stream = 0;
  // The capture or the command buffer that it began in, or 0.
  uint64_t scope = 0;
  // If its begin was captured: where in the device's log, and the same for its parent.
  uint32_t site = 0;
  uint32_t parent_site = 0;
  DeviceHold hold;
};

inline void add_work(OpenRegion& region, const Work& work) noexcept {
  region.work.bytes += work.bytes;
  region.work.flops += work.flops;
  region.has_work = region.work.is_declared();
}

inline constinit HandleTable<OpenRegion> open_regions;

// How a region is to begin.
struct Request {
  std::string_view name;
  std::optional<void*> stream;
  // With neither, it goes under the innermost open region.
  std::shared_ptr<Family> parent;
  bool at_top = false;
  uint64_t task = 0;
  Work work;
  // As in OpenRegion, of the region and of `parent`.
  uint64_t scope = 0;
  uint64_t parent_scope = 0;
  uint32_t parent_site = 0;
};

// Its lock is almost never contended, so threads do not slow each other. Recorders are reused and
// never freed, so that a stale handle or a thread's old reference always finds a valid lock.
class alignas(64) Recorder {
 public:
  enum class Mode : uint8_t { off, counter, general };

  // What it holds while it serves a timer.
  struct Contents {
    Tree tree;
    std::shared_ptr<spans::Sink> sink;
    // Null once the timer has been destroyed.
    std::shared_ptr<Timer> timer;
    // Null on the CPU.
    std::shared_ptr<Backlog> backlog;
    std::shared_ptr<Replays> replays;
    std::shared_ptr<Step> step;
    bool of_tasks = false;
    TaskStacks parked;
  };

  BiasedLock lock;
  std::atomic<Mode> mode{Mode::off};
  // 0 unless it takes new regions.
  std::atomic<uint64_t> timer_id{0};
  const uint32_t generation = process::generation();
  // The thread that owns it, or 0 while none does. For tasks, the one that last ended a region.
  uint32_t thread = 0;
  // For its timer, and the pool.
  std::atomic<bool> vacant{false};
  Recorder* next_unused = nullptr;

  // Every method below needs the lock, unless it says otherwise.

  void serve(uint64_t id, std::unique_ptr<Contents> contents) noexcept;
  [[nodiscard]] const Contents& contents() const noexcept { return *contents_; }
  // The thread has ended. Its open regions can still be ended, but nothing nests under them.
  void vacate() noexcept;
  // The timer is gone, and open regions count as unfinished. It takes the lock itself.
  void close() noexcept;
  void release() noexcept { contents_.reset(); }

  // Null if too many are open, which has been counted. `begin_ticks` is the caller's to set.
  OpenRegion* begin(Request& request);
  // The node for the region that a lap would open. If this throws, nothing has changed.
  Node& prepare_lap(OpenRegion& region, std::string_view name);
  // A region's span is delivered at once if it is on the CPU or dropped, and otherwise is the
  // caller's to complete. The region's `hold` must have been taken. With `next`, this is a lap.
  struct Ended {
    std::optional<Pending> pending;
    OpenRegion* next = nullptr;
    bool was_outermost = false;
  };
  Ended end(OpenRegion& region, uint64_t ticks, uint32_t calling_thread, Node* next) noexcept;

  // It is made if need be.
  const std::shared_ptr<Family>& family_of(OpenRegion& region);
  // Null if the thread or task has none open.
  OpenRegion* innermost(uint64_t task) noexcept;

  // Makes the task's stack the current one, unless that takes a look-up.
  bool try_switch_to(uint64_t task) noexcept {
    if (task == task_) [[likely]]
      return true;
    if (innermost_ != &bottom_ || !contents_->parked.empty()) return false;
    task_ = task;
    return true;
  }

  // The whole of a begin on the counter. It gives 0 unless the path is known and a slot is free.
  template <class... Name>
  uint64_t try_begin_plain(Name... name) noexcept {
    Node& parent = *innermost_->node;
    Node* node = parent.likely_child();
    // The guess is checked in the shadow of the reading. A search takes longer, and must not count.
    uint64_t ticks = counter::read_after_earlier_work();
    if (!node || !node->is_named(name...)) [[unlikely]] {
      node = contents_->tree.known_child(parent, {name...});
      ticks = counter::read_after_earlier_work();
    }
    if (!node || !first_free_) [[unlikely]]
      return 0;
    parent.latest_child = node;
    __builtin_prefetch(node->successor);
    OpenRegion& region = occupy(*node, Kind::counter_region);
    region.begin_ticks = ticks;
    stack(region);
    return region.id.load(std::memory_order_relaxed);
  }

  // The span waits for a batch: delivered here, the next region would have to wait for it.
  bool try_end_plain(OpenRegion& region, uint64_t ticks, uint32_t calling_thread) noexcept {
    if (&region != innermost_ || !region.plain || calling_thread != thread) [[unlikely]]
      return false;
    innermost_ = region.below;
    samples_[batched_] = {region.node, &region, region.below, region.has_work};
    if (region.has_work) [[unlikely]] {
      batch_[batched_].work = std::exchange(region.work, {});
      region.has_work = false;
    }
    batch_[batched_].host_begin = region.begin_ticks;
    batch_[batched_].host_end = ticks;
    free(region);
    if (++batched_ == batch_.size()) [[unlikely]]
      deliver_batch();
    return true;
  }

  // The same for a lap. It gives the next one's handle, or 0.
  uint64_t try_lap_plain(OpenRegion& region, uint64_t ticks, uint32_t calling_thread,
                         Node& next) noexcept {
    const Kind kind = kind_of(region.id.load(std::memory_order_relaxed));
    if (contents_->tree.is_past_limit(next) || !try_end_plain(region, ticks, calling_thread))
      return 0;
    OpenRegion& opened = occupy(next, kind);
    opened.begin_ticks = ticks;
    stack(opened);
    return opened.id.load(std::memory_order_relaxed);
  }

  void set_step(std::shared_ptr<Step> step) noexcept;
  void deliver(const Span& span) noexcept;
  void deliver_batch() noexcept;
  // Delivers the batch, and lists what is open.
  void flush(spans::OpenSpans& open);

 private:
  static constexpr size_t batch_size = 32;

  // Slots are reused at once, but a batch is worked through in order, so `children_ns` always
  // belongs to the region whose turn it is.
  struct Sample {
    Node* node;
    OpenRegion* region;
    OpenRegion* parent;
    bool has_work;
  };

  OpenRegion& occupy(Node& node, Kind kind) noexcept {
    OpenRegion& region = *std::exchange(first_free_, first_free_->below);
    region.node = &node;
    region.task = task_;
    static_cast<void>(open_regions.reissue(region, region.index, kind).publish());
    return region;
  }

  void free(OpenRegion& region) noexcept {
    const uint64_t id = region.id.load(std::memory_order_relaxed);
    region.id.store(0, std::memory_order_relaxed);
    if (open_regions.reusable(id)) [[likely]] {
      region.below = std::exchange(first_free_, &region);
    } else {
      std::erase(slots_, &region);
    }
  }

  void stack(OpenRegion& region) noexcept {
    region.below = std::exchange(innermost_, &region);
    region.below->above = &region;
    region.depth = region.below->depth + 1;
  }

  void switch_to(uint64_t task);
  void choose_parent_in_scope(Request& request);
  void add_slot();
  void unstack(OpenRegion& region) noexcept;
  void detach(OpenRegion& region) noexcept;
  void detach_children(OpenRegion& region) noexcept;
  Node& node_under(const std::shared_ptr<Family>& parent);
  void update_node(OpenRegion& region);
  Span span_of(OpenRegion& region, uint64_t ticks, uint32_t calling_thread) noexcept;
  void measure_on_cpu(OpenRegion& region, Span& span) noexcept;
  void succeed(OpenRegion& region, OpenRegion& next) noexcept;

  uint32_t batched_ = 0;
  // The current stack, and its task. That is always 0 in a thread's recorder.
  OpenRegion* innermost_ = &bottom_;
  uint64_t task_ = 0;
  OpenRegion* first_free_ = nullptr;
  std::unique_ptr<Contents> contents_;
  std::vector<OpenRegion*> slots_;
  // Lies under every stack, with the root for its node, so that no path needs a test for none.
  OpenRegion bottom_;
  std::array<Sample, batch_size> samples_;
  std::array<Span, batch_size> batch_;
};

}  // namespace gpt::regions
