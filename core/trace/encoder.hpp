// Turns spans into the events of a trace. docs/traces.md has the format.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "core/io/job.hpp"
#include "core/spans/sink.hpp"
#include "core/trace/event.hpp"
#include "core/trace/tick_scale.hpp"
#include "core/trace/track.hpp"

namespace gpt::trace {

// The start of a trace of this process, and a later change of its job.
std::string header_events(const io::Job& job, int64_t now_ns);
std::string job_events(const io::Job& job);
std::string barrier_event(int64_t before_ns, int64_t after_ns);

class Encoder {
 public:
  // The events so far, which the caller takes away.
  std::string text;
  TickScale scale;

  void add(const Span& span);
  // These two add an event if there is news.
  void note_open(const spans::OpenSpans& open);
  void note_lost(uint64_t count);

  // What closes the array: for a trace that lacks nothing, and for one that may. In that, the open
  // spans are drawn as slices with no end.
  [[nodiscard]] std::string last_ending() const;
  [[nodiscard]] std::string ending_with(const spans::OpenSpans& open) const;

 private:
  // One thread's regions on one timer nest, so each such pair has a track, as has each of its
  // streams. A timer's handle gives a number that no other live timer has.
  struct Lane {
    uint32_t thread;
    uint32_t timer;
    bool operator==(const Lane&) const = default;
    bool operator<(const Lane& other) const noexcept {
      return std::pair(thread, timer) < std::pair(other.thread, other.timer);
    }
  };

  struct Slice {
    bool on_device;
    uint32_t track;
    Interval interval;
    bool nests;
  };

  Event::Quoted announce(const Path& path);
  void note_moves(const Path& from);
  uint32_t host_track(const Span& span);
  Track& device_track(const Span& span);
  void name_track(uint32_t track, std::string_view name);
  void add_slice(const Span& span, Event::Quoted name, const Slice& slice);
  void add_device_slice(const Span& span, Event::Quoted name);

  const uint32_t process_ = os::process_id();
  // Above every thread id that Linux gives out.
  uint32_t next_track_ = 10'000'001;
  uint64_t next_id_ = 1;

  // The paths that have been announced, by serial, with their names in quotes.
  std::unordered_map<uint64_t, std::string> names_;
  uint64_t latest_serial_ = 0;
  Event::Quoted latest_name_;
  std::unordered_map<uint64_t, uint64_t> moves_;

  std::map<Lane, uint32_t> host_tracks_;
  bool uses_thread_ids_ = true;
  std::pair<Lane, uint32_t> latest_track_{};
  std::map<std::pair<Lane, uint64_t>, Track> device_tracks_;

  std::string open_paths_ = "[]";
  uint64_t open_count_ = 0;
  uint64_t lost_ = 0;
};

}  // namespace gpt::trace
