#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <optional>

#include "core/base/timestamp.hpp"
#include "core/device/mark.hpp"

namespace gpt {

// Puts a device's marks on the host clock. An anchor is a mark whose host time is known from
// clock reads around it; any other mark is measured from the anchor that gives the least error.
// Anchors are taken on demand, on the caller's thread, and never wait behind the application.
class Timeline {
 public:
  explicit Timeline(Device& device) noexcept : device_(device) {}

  // Takes the first anchor, so that there is one even if the device is busy from now on. Gives
  // whether it got one.
  bool start();

  // Gives nothing while the mark is pending, or while another thread is stuck in the driver here.
  std::optional<Timestamp> locate(Mark& mark);

 private:
  struct Anchor {
    Mark* mark = nullptr;
    Timestamp host;
  };

  std::unique_lock<std::mutex> lock_unless_stuck();
  void refresh(int64_t budget_ns);
  void place_candidate();
  bool collect_candidate(int64_t deadline_ns);
  std::optional<Timestamp> measure_from(const Anchor& anchor, Mark& mark);

  Device& device_;
  std::mutex mutex_;
  std::atomic<int64_t> locked_ns_{0};

  // Newest first. The device's pool owns the marks.
  std::array<Anchor, 8> anchors_;
  int64_t refreshed_ns_ = 0;

  // The next anchor. On a busy device it stays pending from one call to the next.
  Mark* candidate_ = nullptr;
  bool candidate_pending_ = false;
  int64_t before_placing_ns_ = 0;
  int64_t after_placing_ns_ = 0;
};

}  // namespace gpt
