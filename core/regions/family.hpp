// The link between a region and children that its own stack cannot account for: those on other
// threads, those that the device has yet to finish, and those that may outlive it.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "core/spans/path.hpp"

namespace gpt::regions {

// Any thread may call any method.
class Family {
 public:
  Family(const Path& path, std::shared_ptr<Family> parent) noexcept
      : path_(&path), parent_(std::move(parent)) {}

  // Where the region was last known to be.
  [[nodiscard]] const Path& path() const noexcept { return *path_; }
  void move_to(const Path& path) noexcept { path_.exchange(&path)->note_move(path); }
  [[nodiscard]] std::shared_ptr<Family> parent() noexcept;
  // `family`, or else its nearest ancestor, whose region is still open. Null if there is none.
  static std::shared_ptr<Family> nearest_open(std::shared_ptr<Family> family) noexcept;
  // How many open regions a child of `family` would be inside.
  static uint32_t open_depth(std::shared_ptr<Family> family) noexcept;
  // The region has ended.
  void close() noexcept;

  // A child on the CPU. Time in which several ran at once counts once.
  void cover(uint64_t begin_ticks, uint64_t end_ticks, int64_t ns) noexcept;
  // A child on a device has ended, and later has its time.
  void expect_child() noexcept { ++expected_; }
  void add_child(int64_t ns) noexcept;

  [[nodiscard]] bool expects_children() const noexcept { return expected_ != 0; }
  [[nodiscard]] int64_t children_ns() noexcept;

 private:
  // A stretch of the host's time, of which children took `ns`.
  struct Stretch {
    uint64_t begin;
    uint64_t end;
    int64_t ns;
  };

  void coarsen() noexcept;

  std::atomic<const Path*> path_;
  std::atomic<bool> open_{true};
  std::atomic<uint32_t> expected_{0};
  SpinLock lock_;
  std::shared_ptr<Family> parent_;
  int64_t added_ns_ = 0;
  // In order, and apart.
  std::vector<Stretch> covered_;
};

}  // namespace gpt::regions
