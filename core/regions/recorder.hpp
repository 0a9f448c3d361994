// What one thread, or a group of tasks, records on one timer.
#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "core/points/cpu_clock.hpp"
#include "core/points/timer.hpp"
#include "core/regions/backlog.hpp"
#include "core/regions/biased_lock.hpp"
#include "core/regions/task_stacks.hpp"

namespace gpt::regions {

class Recorder;

// The slot behind a region's handle. It stays with one recorder for good, whose lock guards it.
struct alignas(64) OpenRegion : Slot {
  std::atomic<Recorder*> recorder{nullptr};
  Node* node = nullptr;
  // Its neighbours among the open regions of its thread or task. `below` also links free slots.
  OpenRegion* below = nullptr;
  OpenRegion* above = nullptr;
  uint64_t begin_ticks = 0;
  uint32_t index = 0;
  // A CPU region on its recorder's current stack, to which nothing below applies.
  bool plain = false;

  bool stacked = false;
  std::optional<Drop> drop;
  uint64_t task = 0;
  Ended seen;
  MarkRef start;
  // Set unless it is on the timer's own stream.
  std::optional<BoundStream> stream;
};

inline constinit HandleTable<OpenRegion> open_regions;

[[noreturn]] void fail_not_open(uint64_t id);

// How a region is to begin.
struct Request {
  std::string_view name;
  std::optional<void*> stream;
  // With neither, it goes under the innermost open region.
  const Path* parent = nullptr;
  bool at_top = false;
  uint64_t task = 0;
  Work work;
};

// Its lock is almost never contended, so threads do not slow each other. Recorders are reused and
// never freed, so that a stale handle or a thread's old reference always finds a valid lock.
class alignas(64) Recorder {
 public:
  enum class Mode : uint8_t { off, counter, general };

  // What it holds while it serves a timer.
  struct Contents {
    Contents(std::shared_ptr<Timer> served, PathTable& paths)
        : timer(std::move(served)), tree(paths) {}

    // Null once the timer has been destroyed.
    std::shared_ptr<Timer> timer;
    Tree tree;
    Tracing tracing;
    Backlog backlog{tracing};
    std::shared_ptr<Step> step;
    TaskStacks parked;
  };

  BiasedLock lock;
  std::atomic<Mode> mode{Mode::off};
  // 0 unless it takes new regions.
  std::atomic<uint64_t> timer_id{0};
  const uint32_t generation = process::generation();

  // Every method below needs the lock.

  void serve(uint64_t id, std::unique_ptr<Contents> contents) noexcept;
  // The thread has ended. Its open regions can still be ended, but nothing nests under them.
  void vacate() noexcept;
  // The timer is gone. Open regions count as unfinished; pending ones stay.
  void close() noexcept;
  void release() noexcept { contents_.reset(); }

  uint64_t begin(const Request& request, uint32_t calling_thread);
  // `ticks` is the CPU's clock if it has been read already, or else 0.
  void end(OpenRegion& region, uint64_t ticks, std::optional<void*> stream,
           uint32_t calling_thread);
  uint64_t lap(OpenRegion& region, uint64_t ticks, std::string_view name, uint32_t calling_thread);
  void abandon(OpenRegion& region) noexcept;
  void add_work(OpenRegion& region, const Work& work) noexcept;

  // Makes the task's stack the current one, unless that takes a look-up.
  bool try_switch_to(uint64_t task) noexcept {
    if (task == task_) [[likely]]
      return true;
    if (innermost_ || !contents_->parked.empty()) return false;
    task_ = task;
    return true;
  }

  // The whole of a begin on the counter. It gives 0 unless the path is known and a slot is free.
  template <class... Name>
  uint64_t try_begin_plain(Name... name) noexcept {
    Node& parent = innermost_ ? *innermost_->node : *root_;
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
    __builtin_prefetch(&node->stats.histogram);
    OpenRegion& region = occupy(*node, Kind::counter_region);
    region.plain = true;
    region.begin_ticks = ticks;
    stack(region, innermost_);
    return region.id.load(std::memory_order_relaxed);
  }

  // The statistics wait for a batch: done here, the next region would have to wait for them.
  void end_plain(OpenRegion& region, uint64_t ticks) noexcept {
    samples_[sample_count_] = {region.node, region.begin_ticks, ticks};
    unstack(region, innermost_);
    free(region);
    if (++sample_count_ == samples_.size()) [[unlikely]]
      count_samples();
  }

  void set_step(std::shared_ptr<Step> step) noexcept;
  void harvest() noexcept;
  void write_to(Report& report);
  void reset() noexcept;
  [[nodiscard]] Backlog& backlog() const noexcept { return contents_->backlog; }

  // For its timer's book, and the pool.
  std::atomic<bool> vacant{false};
  Recorder* next_unused = nullptr;

 private:
  static constexpr size_t batch = 32;

  struct Sample {
    Node* node;
    uint64_t begin_ticks;
    uint64_t end_ticks;
  };

  // One moment, at which a region ends, or begins, or both.
  struct Edge {
    uint32_t trace = 0;
    uint64_t ticks = 0;
    int64_t ns = 0;
    MarkRef mark;
    std::optional<Drop> drop;
  };

  OpenRegion& occupy(Node& node, Kind kind) noexcept {
    OpenRegion& region = *std::exchange(first_free_, first_free_->below);
    region.node = &node;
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

  static void stack(OpenRegion& region, OpenRegion*& innermost) noexcept {
    region.above = nullptr;
    region.below = std::exchange(innermost, &region);
    if (region.below) region.below->above = &region;
  }

  static void unstack(OpenRegion& region, OpenRegion*& innermost) noexcept {
    (region.above ? region.above->below : innermost) = region.below;
    if (region.below) region.below->above = region.above;
  }

  void switch_to(uint64_t task);
  void count_samples() noexcept;
  void ensure_free_slot();
  void make_general(OpenRegion& region) noexcept;
  OpenRegion*& innermost_of(uint64_t task) noexcept;
  const backend::Stream& stream_of(const std::optional<BoundStream>& other) const noexcept;
  const backend::Stream& stream_to_end_on(const OpenRegion& region, uint32_t calling_thread) const;
  Edge take_edge(const backend::Stream& stream, bool needs_mark, uint64_t ticks);
  uint64_t open(Node& node, const Request& request, std::optional<BoundStream> stream, Edge edge,
                uint32_t calling_thread) noexcept;
  void start(OpenRegion& region, Edge edge) noexcept;
  void finish(OpenRegion& region, Edge edge) noexcept;
  void discard(OpenRegion& region) noexcept;

  uint32_t sample_count_ = 0;
  // The current stack, and its task. That is always 0 in a thread's recorder.
  OpenRegion* innermost_ = nullptr;
  uint64_t task_ = 0;
  OpenRegion* first_free_ = nullptr;
  Node* root_ = nullptr;
  std::unique_ptr<Contents> contents_;
  std::vector<OpenRegion*> slots_;
  std::array<Sample, batch> samples_;
};

}  // namespace gpt::regions
