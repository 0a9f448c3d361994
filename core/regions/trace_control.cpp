#include "core/regions/trace_control.hpp"

#include "core/regions/book.hpp"
#include "core/regions/books.hpp"
#include "core/trace/writer.hpp"

namespace gpt::regions {
namespace {

void drain_into_trace(int64_t timeout_ns, Progress progress) {
  if (trace::running() == 0) return;
  wait_for_pending(std::nullopt, timeout_ns, progress);
  for_all_books([](Book& book) { book.harvest(); });
}

void complete_trace_at_exit() noexcept {
  // A hung device must not keep the process from ending. Two exit handlers come here, and the
  // second does not wait again.
  static constinit std::atomic<int64_t> patience_ns{2'000'000'000};
  trace::flush_for_exit();
  try {
    // A program that leaves its timer behind may still have destroyed a borrowed device.
    for_all_books([](Book& book) {
      if (book.has_command_buffers()) book.abandon_pending();
    });
    drain_into_trace(patience_ns.exchange(0), {});
    // The rest go into the trace as unfinished, or its totals would pass for complete.
    for_all_books([](Book& book) { book.abandon_pending_in_trace(); });
  } catch (...) {
    trace::note_lost_event(trace::running());
  }
}

void watch_for_exit() noexcept {
  // Whichever of the two runs first does so while the drivers still work.
  static constinit std::atomic<bool> watching{false};
  if (!watching.exchange(true)) std::atexit(complete_trace_at_exit);
  process::before_drivers_exit(complete_trace_at_exit);
}

}  // namespace

void start_trace_from_environment() {
  if (trace::start_from_environment()) watch_for_exit();
}

void start_trace(std::string_view pattern) {
  trace::start(pattern);
  watch_for_exit();
}

void stop_trace(Progress progress) {
  try {
    drain_into_trace(-1, progress);
  } catch (...) {
    trace::stop();
    throw;
  }
  trace::stop();
}

}  // namespace gpt::regions
