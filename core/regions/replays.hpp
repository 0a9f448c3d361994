// The source of spans for one timer's regions in graphs and reusable command buffers.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <tuple>

#include "core/points/timer.hpp"
#include "core/regions/backlog.hpp"

namespace gpt::regions {

// Any thread may call any method, with no lock held unless it says so. Locks are taken in this
// order: the device's log's or the timer's, `lock`, the sinks'.
class Replays final : ReplayLog::Reader {
 public:
  Replays(std::shared_ptr<Timer> timer, std::shared_ptr<spans::Sink> sink,
          std::shared_ptr<PathTable> paths)
      : sink_(std::move(sink)), paths_(std::move(paths)), timer_(std::move(timer)) {}

  // Captures the stamp at a region's begin, and gives its site.
  uint32_t stamp_begin(const backend::Stream& stream, uint64_t capture, const Path& path);
  // The same for the end of the region that `span` describes.
  void stamp_end(const backend::Stream& stream, uint32_t site, uint32_t parent_site,
                 const Span& span);
  // A graph has the site's begin and no end, so later captures must not share the site with it.
  void spoil(uint32_t site) noexcept;
  // Counts a region whose end could not be captured.
  void drop(Span span, Drop reason) noexcept;

  // Replays that the timer's stream runs from now on belong to this step, which may be null.
  void set_step(std::shared_ptr<Step> step) noexcept;
  // Delivers every replay that the device has finished.
  void harvest(Outstanding* outstanding = nullptr) noexcept;
  // Later replays are ignored. Only the first of these reads those that have finished.
  void close() noexcept;
  void abandon() noexcept;
  [[nodiscard]] bool is_in_use() const noexcept { return in_use_; }

  // It guards the sink, `fault`, and all that is private and not constant.
  SpinLock lock;
  std::string fault;

 private:
  // What the end of a region adds to its site.
  struct Label {
    const Path* path;
    const Path* first_path;
    uint32_t parent_site;
    uint64_t stream;
    double bytes;
    double flops;
  };
  using LabelKey = std::tuple<uint64_t, uint64_t, uint32_t, double, double, uint32_t>;
  // A path's index, the turn of its capture, and how often that capture had the path before.
  using SiteKey = std::tuple<uint32_t, uint32_t, uint32_t>;
  struct Capture {
    uint64_t id = 0;
    std::map<uint32_t, uint32_t> uses;
  };
  // The replays before the boundary of this number, and after the one before it.
  struct Stretch {
    std::shared_ptr<Step> step;
    uint32_t boundary;
  };

  std::shared_ptr<Timer> timer() noexcept;
  uint32_t add_site(ReplayLog& log, uint32_t name);
  SiteKey next_key(uint64_t capture, const Path& path);
  bool stamp_boundary(Timer& timer, MarkRef& mark) noexcept;
  void await_queued(Timer& timer, Outstanding& outstanding);
  Span& next_span(const Path& path) noexcept;
  void deliver_batch() noexcept;

  void take(const ReplayLog::Run& run) noexcept override;
  void miss(uint32_t name, ReplayLog::Miss why, uint32_t count) noexcept override;
  void pass(uint32_t boundaries) noexcept override;
  void flush() noexcept override;
  [[nodiscard]] uint32_t parent_of(uint32_t label) const noexcept override;
  void hold() noexcept override;

  const std::shared_ptr<spans::Sink> sink_;
  const std::shared_ptr<PathTable> paths_;
  std::atomic<bool> in_use_{false};
  // Null once it is closed.
  std::shared_ptr<Timer> timer_;

  // Graphs give no notice of their end, so captures that are alike share sites, and memory stays
  // flat. Graphs that share a site cannot be timed while they overlap, so there are several turns.
  std::array<Capture, 8> captures_;
  uint32_t next_turn_ = 0;
  std::map<SiteKey, uint32_t> sites_;
  std::vector<const Path*> names_;
  std::map<LabelKey, uint32_t> label_numbers_;
  std::vector<Label> labels_;

  // Steps that have ended on the host, and the one after them.
  std::deque<Stretch> stretches_;
  std::shared_ptr<Step> step_;
  uint32_t boundary_site_ = 0;
  uint32_t boundaries_ = 0;
  uint32_t passed_ = 0;
  // It lies behind the latest boundary, or behind what the latest waiting report found queued.
  MarkRef awaited_;
  uint64_t awaited_for_ticks_ = 0;

  uint64_t read_ticks_ = 0;
  size_t batched_ = 0;
  std::array<Span, 32> batch_;
};

}  // namespace gpt::regions
