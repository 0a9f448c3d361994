#include "core/trace/writer.hpp"

#include <cerrno>
#include <mutex>
#include <utility>

#include "core/base/spin_lock.hpp"
#include "core/format/text.hpp"
#include "core/io/file_kind.hpp"
#include "core/io/files.hpp"
#include "core/platform/os.hpp"
#include "core/trace/event.hpp"

namespace gpt::trace {
namespace {

constexpr size_t buffer_bytes = 256 * 1024;
constexpr int64_t flush_period_ns = 100'000'000;
constexpr std::string_view closing = "\n]\n";

std::string header() {
  const uint32_t process = os::process_id();
  const int32_t rank = launcher_rank();
  const std::string host = format::as_text(os::host_name());
  std::string text;
  Event(text, 'M', "gputimer_trace", process, 0)
      .open_arguments()
      .number("version", format_version)
      .text("host", host)
      .number("rank", rank)
      .text("clock", format::as_text(os::clock_identity()))
      .number("now_ns", os::now_ns())
      .number("wall_ns", os::wall_clock_ns())
      .number("wall_error_ns", os::wall_clock_error_ns())
      .close();
  Event(text, 'M', "process_name", process, 0)
      .open_arguments()
      .text("name", rank < 0 ? host : "rank " + std::to_string(rank) + " on " + host)
      .close();
  text[0] = '[';
  return text;
}

bool is_trace_of_another_rank(const std::filesystem::path& path) {
  const int32_t rank = launcher_rank();
  const File file(rank < 0 ? nullptr : os::open_file(path, "rb"));
  if (!file) return false;
  char bytes[512];
  const std::string_view start(bytes, std::fread(bytes, 1, sizeof bytes, file.get()));
  return start.find(R"("gputimer_trace")") != start.npos &&
         start.find(R"("rank":)" + std::to_string(rank) + ",") == start.npos;
}

// Renames "run.json" to the first of "run.json.1", "run.json.2" and so on that is free.
void set_aside(const std::string& path, File& claim) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::string aside;
  for (int number = 1; aside.empty() || fs::exists(native_path(aside), error); ++number) {
    aside = path + "." + std::to_string(number);
  }
  fs::rename(native_path(path), native_path(aside), error);
  if (error) {
    // Windows renames no open file.
    claim.reset();
    fs::rename(native_path(path), native_path(aside), error);
  }
  if (error) fail_file("rename", path, error.default_error_condition().value());
  std::fprintf(stderr, "gputimer: the earlier %s is now %s\n", format::printable(path).c_str(),
               format::printable(aside).c_str());
}

// Each write ends with the closing bracket, and the next starts on top of it. So the file is valid
// JSON whenever the process dies, or at worst lacks its end, which the format allows.
class TraceFile {
 public:
  // Null if another process is writing there.
  static std::unique_ptr<TraceFile> create(const std::string& path, bool from_environment) {
    namespace fs = std::filesystem;
    auto trace = std::make_unique<TraceFile>();
    trace->path_ = path;
    trace->from_environment = from_environment;
    trace->buffer_ = header();
    trace->buffer_.reserve(2 * buffer_bytes);
    // Opened for appending first, which leaves the contents alone until the file is ours.
    const fs::path native = native_path(path);
    File claim(os::open_file(native, "ab"));
    if (!claim) fail_file("write", path, errno);
    std::error_code unknown;
    trace->rewinds_ = fs::is_regular_file(native, unknown);
    if (trace->rewinds_ && !os::claim_file(claim.get())) return nullptr;
    // Other processes of the job may have been given this path too, and have ended already.
    if (fs::is_regular_file(fs::symlink_status(native, unknown)) &&
        (from_environment ? !fs::is_empty(native, unknown) : is_trace_of_another_rank(native))) {
      set_aside(path, claim);
      return create(path, from_environment);
    }
    trace->claim_ = std::move(claim);
    trace->file_.reset(os::open_file(native, "wb"));
    if (!trace->file_) fail_file("write", path, errno);
    // With no buffer in the C library, a forked child has nothing of ours to flush.
    std::setvbuf(trace->file_.get(), nullptr, _IONBF, 0);
    trace->flush();
    trace->throw_if_failed();
    return trace;
  }

  void append(std::string_view events, int64_t now_ns) {
    buffer_ += events;
    if (buffer_.size() >= buffer_bytes || now_ns >= flush_due_ns_) flush();
  }

  void flush() noexcept {
    if (error_ == 0 && !buffer_.empty()) {
      written_ += buffer_.size();
      put(buffer_);
      if (rewinds_) put(closing);
      if (rewinds_ && error_ == 0 && !os::seek(file_.get(), written_)) error_ = errno;
    }
    buffer_.clear();
    if (flush_due_ns_ != at_once) flush_due_ns_ = os::now_ns() + flush_period_ns;
  }

  void stop_buffering() noexcept {
    flush_due_ns_ = at_once;
    flush();
  }

  void close() noexcept {
    flush();
    if (!rewinds_) put(closing);
    if (std::fclose(file_.release()) != 0 && error_ == 0) error_ = errno;
  }

  [[nodiscard]] bool is_at(const std::string& path) const {
    std::error_code absent;
    return std::filesystem::equivalent(native_path(path_), native_path(path), absent);
  }

  void note_lost_event() noexcept { lost_events_ = true; }
  [[nodiscard]] bool failed() const noexcept { return error_ != 0; }
  void throw_if_failed() const {
    if (failed() || lost_events_) fail_file("write", path_, failed() ? error_ : ENOMEM);
  }

  bool from_environment = false;

 private:
  static constexpr int64_t at_once = INT64_MIN;

  void put(std::string_view text) noexcept {
    if (error_ == 0 && std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
      error_ = errno != 0 ? errno : EIO;
    }
  }

  std::string path_;
  File claim_;
  File file_;
  bool rewinds_ = false;
  std::string buffer_;
  uint64_t written_ = 0;
  int64_t flush_due_ns_ = 0;
  int error_ = 0;
  bool lost_events_ = false;
};

constinit SpinLock lock;
constinit TraceFile* current = nullptr;
constinit uint32_t traces_started = 0;
constinit std::atomic<bool> environment_read{false};

// The lock is held across a fork, so that the child never sees a file in the middle of a write.
[[maybe_unused]] const bool follows_forks = os::on_fork([] { lock.lock(); }, [] { lock.unlock(); },
                                                        [] {
                                                          detail::running = 0;
                                                          delete std::exchange(current, nullptr);
                                                          lock.unlock();
                                                        });

void warn(const std::exception& problem) noexcept {
  std::fprintf(stderr, "gputimer: the trace is missing or incomplete: %s\n", problem.what());
}

void install(std::unique_ptr<TraceFile> trace) noexcept {
  current = trace.release();
  detail::running = ++traces_started;
}

void stop_locked() {
  detail::running = 0;
  const std::unique_ptr<TraceFile> trace(std::exchange(current, nullptr));
  if (!trace) return;
  trace->close();
  trace->throw_if_failed();
}

// For failures that no call will return.
void stop_and_warn() noexcept {
  try {
    stop_locked();
  } catch (const std::exception& problem) {
    warn(problem);
  }
}

void check_health() noexcept {
  if (!current->failed()) return;
  detail::running = 0;
  if (current->from_environment) stop_and_warn();
}

// "run.json" and "7" give "run.7.json".
std::string with_infix(std::string path, const std::string& infix) {
  return path.insert(path.ends_with(".json") ? path.size() - 5 : path.size(), "." + infix);
}

}  // namespace

void start(std::string_view pattern) {
  const std::string path = expand_path(pattern);
  require_replaceable(path, FileKind::recorded_trace);
  const std::lock_guard guard(lock);
  environment_read = true;
  if (current && !current->from_environment) {
    fail(GPT_ERROR_INVALID_STATE, "a trace is already running; stop it first");
  }
  std::unique_ptr<TraceFile> trace = TraceFile::create(path, false);
  if (!trace && current && current->is_at(path)) {
    stop_and_warn();
    trace = TraceFile::create(path, false);
  }
  if (!trace) {
    fail(GPT_ERROR_IO, "another process is writing a trace to %s; put {rank} or {pid} in the path",
         format::printable(path).c_str());
  }
  stop_and_warn();
  install(std::move(trace));
}

bool start_from_environment() noexcept {
  if (environment_read.load(std::memory_order_acquire)) return false;
  const std::lock_guard guard(lock);
  const char* setting = environment_read ? nullptr : os::environment("GPUTIMER_TRACE");
  try {
    if (setting && *setting) {
      // Every process of the job sees the variable, and none may overwrite another's file.
      std::string path = setting;
      const bool has_own_name = path.find("{rank}") != path.npos || path.find("{pid}") != path.npos;
      if (!has_own_name && launcher_rank() >= 0) path = with_infix(path, "{rank}");
      std::unique_ptr<TraceFile> trace = TraceFile::create(expand_path(path), true);
      if (!trace) trace = TraceFile::create(expand_path(with_infix(path, "{pid}")), true);
      if (!trace) fail_file("write", path, EBUSY);
      install(std::move(trace));
    }
  } catch (const std::exception& problem) {
    warn(problem);
  }
  environment_read = true;
  return current != nullptr;
}

void stop() {
  const std::lock_guard guard(lock);
  stop_locked();
}

void append(uint32_t trace, std::string_view events, int64_t now_ns) {
  const std::lock_guard guard(lock);
  if (trace == 0 || trace != running()) return;
  current->append(events, now_ns);
  check_health();
}

void note_lost_event(uint32_t trace) noexcept {
  const std::lock_guard guard(lock);
  if (trace != 0 && trace == running()) current->note_lost_event();
}

void add_barrier(int64_t before_ns, int64_t after_ns) {
  if (before_ns < 0 || after_ns < before_ns) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "the barrier ends before it starts; pass gpt_now_ns from before it, then from after it");
  }
  std::string text;
  Event(text, 'M', "gputimer_barrier", os::process_id(), 0)
      .open_arguments()
      .number("before_ns", before_ns)
      .number("after_ns", after_ns)
      .close();
  append(running(), text, INT64_MAX);
}

void flush() noexcept {
  if (running() == 0) return;
  const std::lock_guard guard(lock);
  if (!current) return;
  current->flush();
  check_health();
}

void flush_for_exit() noexcept {
  const std::lock_guard guard(lock);
  if (!current) return;
  current->stop_buffering();
  if (current->failed()) stop_and_warn();
}

}  // namespace gpt::trace
