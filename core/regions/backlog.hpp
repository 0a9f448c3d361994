// Device regions that have ended on the host, until the device has reached them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/biased_lock.hpp"
#include "core/device/device.hpp"
#include "core/regions/family.hpp"
#include "core/spans/sink.hpp"

namespace gpt::regions {

struct Pending {
  Span span;
  // Both are empty once they have been read.
  MarkRef start;
  MarkRef stop;
  // Its span waits for the times of this family's children, which may be on slower streams.
  std::shared_ptr<Family> family;
  std::shared_ptr<Family> parent;
  std::shared_ptr<Step> step;
};

// What a waiter learns from a harvest, and keeps in place of a lock.
struct Outstanding {
  struct Awaited {
    MarkRef mark;
    int64_t end_ns;
  };

  // Regions that ended after this are of no interest.
  uint64_t until_ticks = 0;
  // Once these are done, so are all the regions that could be listed.
  std::vector<Awaited> marks;
  // Some could not be: another thread was reading them, or they wait for a child.
  bool unlisted = false;
};

// One thread at a time has the turn to read marks, and holds no lock while it does. Another that
// finds the turn taken goes on. There is no thread for it, since some runtimes' reads are unsafe
// beside the program's own calls.
class Backlog {
 public:
  // `lock` is the recorder's, so that a report finds each region either counted or pending.
  Backlog(BiasedLock& lock, std::shared_ptr<spans::Sink> sink, std::shared_ptr<PathTable> paths)
      : lock_(lock), sink_(std::move(sink)), paths_(std::move(paths)) {}

  // These need the lock.

  [[nodiscard]] size_t size() const noexcept { return size_; }
  // A mark that a harvest has freed, if there is any.
  MarkRef take_spare() noexcept {
    return spare_count_ > 0 ? std::move(spare_[--spare_count_]) : MarkRef();
  }
  // If there is no memory, the region is counted as dropped, and `pending` keeps its marks.
  void add(Pending& pending) noexcept;
  [[nodiscard]] bool is_harvest_due(uint64_t now_ticks) const noexcept;
  // The message of the latest fault.
  std::string fault;

  // These must not have it.

  // Delivers every region that the device has finished, and never waits. Returns whether any is
  // held back for a child, which a harvest of another backlog may find finished.
  bool harvest(Outstanding* outstanding = nullptr) noexcept;
  // Counts the regions that have been submitted again since they were measured.
  void review() noexcept;
  // Counts the rest as unfinished. It waits for the turn.
  void abandon() noexcept;
  // The timer is gone, so no more marks are kept for reuse.
  void close() noexcept;
  void note_fault(const char* message) noexcept;

 private:
  using Spares = std::array<MarkRef, 64>;

  // A measured region whose command buffer may be submitted again.
  struct Watched {
    const Path* path;
    MarkRef stop;
  };

  void watch(const Pending& pending) noexcept;
  void count_reruns() noexcept;
  void take_new() noexcept;
  void read_finished() noexcept;
  bool read(Pending& pending, Device& device, bool locates) noexcept;
  void settle(Pending& pending, std::optional<Drop> drop) noexcept;
  void list(Outstanding& outstanding) const noexcept;
  size_t deliver_settled() noexcept;

  BiasedLock& lock_;
  const std::shared_ptr<spans::Sink> sink_;
  // A harvest may outlast the timer.
  const std::shared_ptr<PathTable> paths_;

  // The lock guards these.
  std::vector<Pending> new_;
  size_t size_ = 0;
  // Keeping these here saves five atomic operations for each trip to the device's pool.
  Spares spare_;
  size_t spare_count_ = 0;
  bool closed_ = false;
  size_t harvest_at_size_ = 0;
  uint64_t harvested_ticks_ = 0;

  // The turn guards these.
  SpinLock turn_;
  std::vector<Pending> reading_;
  std::vector<Watched> watched_;
  size_t review_at_size_ = 0;
  // When the host ended the last region that the device is known to have reached.
  uint64_t reached_ticks_ = 0;
  Spares freed_;
  size_t freed_count_ = 0;
};

}  // namespace gpt::regions
