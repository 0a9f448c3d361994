#include "core/bench/gatekeeper.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

namespace gpt::bench {

class Gatekeeper::Watchdog {
 public:
  explicit Watchdog(Device& device) : device_(device) {
    process::before_drivers_exit(open_all);
    const std::lock_guard guard(list_lock_);
    next_ = std::exchange(first(), this);
  }

  ~Watchdog() {
    {
      const std::lock_guard guard(list_lock_);
      Watchdog** link = &first();
      while (*link && *link != this) link = &(*link)->next_;
      if (*link) *link = next_;
    }
    {
      const std::lock_guard guard(mutex_);
      deadline_ = {};
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  // Costs no system call while samples follow each other, since the thread is asleep until an
  // earlier deadline, and then finds this one.
  void watch(backend::Gate* gate, int64_t timeout_ns) {
    const std::lock_guard guard(mutex_);
    closed_ = gate;
    set_deadline(timeout_ns);
    if (running_) return;
    if (thread_.joinable()) thread_.join();
    thread_ = std::thread([this] { run(); });
    running_ = true;
  }

  // False if the gate was open already.
  bool restart(int64_t timeout_ns) noexcept {
    const std::lock_guard guard(mutex_);
    if (closed_) set_deadline(timeout_ns);
    return closed_ != nullptr;
  }

  // False if the gate was open already.
  bool open() noexcept {
    const std::lock_guard guard(mutex_);
    return open_locked();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A forked child has none of its parent's watchdogs.
  static Watchdog*& first() noexcept {
    if (std::exchange(list_generation_, process::generation()) != process::generation()) {
      first_ = nullptr;
    }
    return first_;
  }

  // A driver that shuts down waits for its streams, and by then nothing else may open a gate.
  static void open_all() noexcept {
    const std::lock_guard guard(list_lock_);
    for (Watchdog* watchdog = first(); watchdog; watchdog = watchdog->next_) watchdog->open();
  }

  void set_deadline(int64_t timeout_ns) noexcept {
    constexpr int64_t a_year_ns = 365 * 86'400 * 1'000'000'000LL;
    deadline_ = Clock::now() + std::chrono::nanoseconds(std::min(timeout_ns, a_year_ns));
    if (deadline_ < wakes_at_) wake_.notify_one();
  }

  bool open_locked() noexcept {
    backend::Gate* gate = std::exchange(closed_, nullptr);
    if (auto* module = gate ? device_.module_if_usable() : nullptr) module->open_gate(gate);
    return gate != nullptr;
  }

  void run() noexcept {
    std::unique_lock lock(mutex_);
    while (Clock::now() < deadline_) {
      wakes_at_ = deadline_;
      wake_.wait_until(lock, wakes_at_);
    }
    open_locked();
    running_ = false;
  }

  static inline constinit SpinLock list_lock_;
  static inline constinit Watchdog* first_ = nullptr;
  static inline constinit uint32_t list_generation_ = 0;
  Watchdog* next_ = nullptr;

  Device& device_;
  std::mutex mutex_;
  std::condition_variable wake_;
  backend::Gate* closed_ = nullptr;
  Clock::time_point deadline_;
  Clock::time_point wakes_at_;
  bool running_ = false;
  std::thread thread_;
};

Gatekeeper::Gatekeeper(Device& device)
    : device_(device), watchdog_(std::make_unique<Watchdog>(device)) {}

Gatekeeper::~Gatekeeper() {
  // A forked child has no thread to join, and may have inherited a locked mutex.
  if (generation_ != process::generation()) {
    [[maybe_unused]] const Watchdog* abandoned = watchdog_.release();
  }
  open();
}

bool Gatekeeper::close(const backend::Stream& stream, int64_t timeout_ns) {
  backend::Gate* gate = nullptr;
  const backend::Result created = device_.module().create_gate(stream, &gate);
  if (created.status == GPT_ERROR_UNSUPPORTED) return false;
  check(created);
  gate_ = gate;
  // The driver may wait for the gate inside close_gate, as HIP does under AMD_SERIALIZE_COPY=3.
  // However short the timeout, a host that merely stalls there must not pass for such a driver.
  constexpr int64_t longest_stall_ns = 200'000'000;
  try {
    watchdog_->watch(gate, std::max(timeout_ns, longest_stall_ns));
  } catch (const std::system_error& error) {
    fail(GPT_ERROR_LIMIT, "the bench's watchdog thread cannot start (%s); end some threads",
         error.what());
  }
  const backend::Result closed = device_.module().close_gate(stream, gate);
  if (closed.status != GPT_ERROR_UNSUPPORTED) {
    check(closed);
    if (watchdog_->restart(timeout_ns)) return true;
  }
  open();
  return false;
}

bool Gatekeeper::open() noexcept {
  backend::Gate* gate = std::exchange(gate_, nullptr);
  auto* module = device_.module_if_usable();
  if (!gate || !module) return true;
  const bool in_time = watchdog_->open();
  module->release_gate(gate);
  return in_time;
}

}  // namespace gpt::bench
