#include "core/trace/recording.hpp"

#include <cstdio>

#include "core/base/per_process.hpp"
#include "core/io/path.hpp"
#include "core/trace/writer.hpp"

namespace gpt::trace {
namespace {

struct Recording {
  // Held while a trace starts or stops, which may wait for a disk. No region needs it.
  std::mutex control;
  bool has_started = false;

  SpinLock lock;
  std::shared_ptr<Writer> writer;
  std::atomic<bool> running{false};
};

constinit PerProcess<Recording> recording;
// The same writer, for a forked child.
constinit std::atomic<Writer*> latest{nullptr};

[[maybe_unused]] const bool follows_forks = os::on_fork(nullptr, nullptr, [] {
  if (Writer* const parents = latest.exchange(nullptr)) parents->output().disown();
});

std::shared_ptr<Writer> current() noexcept {
  Recording* const state = recording.if_made();
  if (!state || !state->running.load(std::memory_order_relaxed)) return nullptr;
  const std::lock_guard guard(state->lock);
  return state->writer;
}

class TraceSink final : public spans::Sink {
 public:
  void take(std::span<const Span> spans) noexcept override {
    if (const std::shared_ptr<Writer> writer = current()) writer->add(spans);
  }
  void catch_up() noexcept override {
    if (const std::shared_ptr<Writer> writer = current()) writer->catch_up();
  }
};

constinit TraceSink sink;

void warn(const std::exception& problem) noexcept {
  std::fprintf(stderr, "gputimer: the trace is missing or incomplete: %s\n", problem.what());
}

// These need `control`.

void install(Recording& state, std::shared_ptr<Writer> writer) noexcept {
  spans::subscribe(sink);
  spans::set_need(sink, spans::Need::timeline, writer != nullptr);
  spans::set_need(sink, spans::Need::promptness, writer && writer->writes_promptly());
  state.has_started = true;
  latest = writer.get();
  const std::lock_guard guard(state.lock);
  state.running = writer != nullptr;
  state.writer.swap(writer);
}

void stop_current(Recording& state, Writer::Patience patience) {
  const std::shared_ptr<Writer> writer = current();
  if (!writer) return;
  // The writer's last pass takes in what the sources have batched, so it stays the sink till then.
  try {
    writer->stop(patience);
  } catch (...) {
    install(state, nullptr);
    throw;
  }
  install(state, nullptr);
}

}  // namespace

void start(std::string_view pattern) {
  Recording& state = recording.get();
  const std::lock_guard guard(state.control);
  if (const std::shared_ptr<Writer> earlier = current()) {
    if (!earlier->is_inherited()) {
      fail(GPT_ERROR_INVALID_STATE, "a trace is already running; stop it first");
    }
    std::error_code absent;
    if (std::filesystem::equivalent(io::native_path(earlier->output().path()),
                                    io::native_path(io::expand_path(pattern)), absent)) {
      stop_current(state, {});
    }
  }
  // First, so that a path that is refused leaves the variable's trace running.
  std::shared_ptr<Writer> writer = Writer::start(pattern, false);
  stop_current(state, {});
  install(state, std::move(writer));
}

void start_from_environment() noexcept {
  const char* const setting = os::environment("GPUTIMER_TRACE");
  if (!setting || !*setting) return;
  try {
    Recording& state = recording.get();
    const std::lock_guard guard(state.control);
    if (!state.has_started)
      install(state, Writer::start(io::distinct_pattern(io::absolute_pattern(setting)), true));
  } catch (const std::exception& problem) {
    warn(problem);
  }
}

bool is_running() noexcept { return current() != nullptr; }

void stop(Progress progress) {
  Recording& state = recording.get();
  const std::lock_guard guard(state.control);
  stop_current(state, {std::nullopt, progress});
}

void stop_at_exit(int64_t patience_ns) noexcept {
  Recording* const state = recording.if_made();
  if (!state) return;
  try {
    // Another thread may be stuck in its own stop.
    const std::unique_lock guard(state->control, std::try_to_lock);
    guard ? stop_current(*state, {patience_ns, {}}) : flush(patience_ns);
  } catch (const std::exception& problem) {
    warn(problem);
  }
}

void flush(int64_t patience_ns) noexcept {
  try {
    if (const std::shared_ptr<Writer> writer = current()) writer->flush({patience_ns, {}});
  } catch (const std::exception& problem) {
    warn(problem);
  }
}

void add_barrier(int64_t before_ns, int64_t after_ns) {
  if (before_ns < 0 || after_ns < before_ns) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "the barrier ends before it starts; pass gpt_now_ns from before it, then from after it");
  }
  if (const std::shared_ptr<Writer> writer = current()) {
    writer->add_events(barrier_event(before_ns, after_ns));
  }
}

void note_job() {
  if (const std::shared_ptr<Writer> writer = current()) writer->add_events(job_events(io::job()));
}

}  // namespace gpt::trace
