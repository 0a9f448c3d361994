// The sink behind steps: the figures of each, kept until the program collects them.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/report/totals.hpp"

namespace gpt {

// Whatever may still add to a step holds a reference to it.
class Step {
 public:
  Step(int64_t number, int64_t began_ns, std::atomic<size_t>& rows_kept) noexcept
      : number_(number), rows_kept_(rows_kept), began_ns_(began_ns) {
    ++rows_kept_;
  }
  ~Step() { rows_kept_ -= rows_.size() + 1; }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  void add(std::span<const Span> spans) noexcept;
  void end(int64_t now_ns) noexcept { ended_ns_ = now_ns; }

  void write_to(Report& report, const Path& root);

 private:
  struct ByFirstUse {
    bool operator()(const Path* left, const Path* right) const noexcept {
      return left->index < right->index;
    }
  };

  const int64_t number_;
  std::atomic<size_t>& rows_kept_;
  const int64_t began_ns_;
  int64_t ended_ns_ = 0;
  SpinLock lock_;
  uint64_t lost_ = 0;
  std::map<const Path*, Stats, ByFirstUse> rows_;
};

// One timer's steps, oldest first. Its owner locks it.
class StepQueue {
 public:
  [[nodiscard]] const std::shared_ptr<Step>& current() const noexcept { return current_; }
  void begin(int64_t number);
  void end(int64_t now_ns = os::now_ns()) noexcept {
    if (current_) std::exchange(current_, nullptr)->end(now_ns);
  }

  [[nodiscard]] bool oldest_is_finished() const noexcept {
    return !steps_.empty() && steps_.front().use_count() == 1;
  }
  [[nodiscard]] bool has_ended_steps() const noexcept {
    return !steps_.empty() && steps_.front() != current_;
  }
  void take_oldest(Report& report, const Path& root);

 private:
  // First, because the steps' destructors use it.
  std::atomic<size_t> rows_kept_{0};
  std::deque<std::shared_ptr<Step>> steps_;
  std::shared_ptr<Step> current_;
  uint64_t dropped_ = 0;
};

}  // namespace gpt
