// Device regions that have ended on the host, until the device has reached them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "core/regions/tracing.hpp"

namespace gpt::regions {

// How a failure to place or read a mark is counted; nothing if it is the caller's mistake.
std::optional<Drop> reason_for(gpt_status status) noexcept;

struct Pending {
  Ended region;
  MarkRef start;
  MarkRef stop;
  std::shared_ptr<Step> step;
};

// What a waiter keeps of a pending region, in place of a lock.
struct Awaited {
  MarkRef mark;
  int64_t end_ns;
};

// It has no thread of its own, since a poll from one can break the program's graph capture.
class Backlog {
 public:
  explicit Backlog(Tracing& tracing) : tracing_(tracing) {}

  // Whether one more fits, if need be after a harvest.
  bool has_room() noexcept;
  // A mark for the next edge: one that a harvest has freed, if there is any.
  MarkRef take_mark(const std::shared_ptr<Device>& device);
  void release_spare_marks() noexcept;
  // Harvests when a batch is due. If it throws, the region has not been added.
  void add(Pending pending);

  // Counts every region that the device has finished. Never waits.
  void harvest() noexcept;
  // Counts the rest as unfinished.
  void abandon() noexcept;
  // The same in the trace alone: a report may still wait for them.
  void abandon_in_trace() noexcept;

  // Adds enough marks that, once they are done, all pending regions are.
  void list_awaited(std::vector<Awaited>& awaited) const;

  [[nodiscard]] const std::vector<Pending>& pending() const noexcept { return pending_; }

  void note_fault(const char* message) noexcept;
  std::string fault;

 private:
  bool settle(Pending& pending, Device& device) noexcept;
  void drop(Pending& pending, Drop reason) noexcept;

  Tracing& tracing_;
  std::vector<Pending> pending_;
  // Keeping these here saves five atomic operations for each trip to the device's pool.
  std::array<MarkRef, 64> spare_;
  size_t spare_count_ = 0;
  size_t harvest_at_size_ = 0;
  int64_t harvested_ns_ = 0;
};

}  // namespace gpt::regions
