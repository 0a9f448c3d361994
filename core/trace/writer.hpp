// One trace file, and the thread that writes it, so that no region waits for a disk.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "core/base/failure.hpp"
#include "core/base/progress.hpp"
#include "core/io/output.hpp"
#include "core/trace/encoder.hpp"
#include "core/trace/queue.hpp"

namespace gpt::trace {

class Writer {
 public:
  // Writes the header, and publishes the file. An `inherited` trace tells of its failure on stderr.
  static std::shared_ptr<Writer> start(std::string_view pattern, bool inherited);
  Writer(std::string_view pattern, bool inherited);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // These two never wait for the file.
  void add(std::span<const Span> spans) noexcept;
  void add_events(std::string_view events);

  // Waits briefly for what has ended to be written.
  void catch_up() noexcept;

  // How long to wait for the writer's thread.
  struct Patience {
    // Since it last wrote anything. The limit on the whole wait is five times that.
    std::optional<int64_t> ns;
    Progress progress;
  };
  // Writes all that has ended, and marks the file as complete for now if nothing is open.
  void flush(Patience patience);
  // The same for good. It throws if any part could not be written.
  void stop(Patience patience);

  [[nodiscard]] bool is_inherited() const noexcept { return inherited_; }
  // A forked worker usually ends with no exit handlers, so under GPUTIMER_TRACE it writes whenever
  // an outermost region ends. Its file is marked as complete while nothing is open.
  [[nodiscard]] bool writes_promptly() const noexcept { return writes_promptly_; }
  io::Output& output() noexcept { return output_; }

 private:
  enum class Pass : uint8_t {
    routine,
    // It asks the sources for their batches, however lately that was done.
    prompt,
    complete,
    last,
  };

  void run() noexcept;
  // Needs the mutex. Returns the number that `served_` will reach.
  uint64_t ask_for(Pass pass) noexcept;
  void request(Pass pass, Patience patience);
  void write(Pass pass) noexcept;
  void write_queued(Pass pass);

  const bool inherited_;
  const bool writes_promptly_;

  // Whoever has the turn writes, and no region or report needs it.
  std::mutex turn_;
  Encoder encoder_;
  io::Output output_;
  spans::OpenSpans open_;
  int64_t flushed_ns_ = 0;
  std::string ending_ = array_end;
  bool is_marked_complete_ = false;
  bool is_closed_ = false;
  std::optional<Failure> failure_;
  std::atomic<bool> failed_{false};
  std::atomic<int64_t> wrote_ns_{0};

  SpinLock queue_lock_;
  Queue queue_;
  std::string events_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> has_full_chunk_{false};
  Pass wanted_ = Pass::routine;
  uint64_t requests_ = 0;
  uint64_t served_ = 0;
  uint64_t overdue_ = 0;
  std::thread thread_;
};

}  // namespace gpt::trace
