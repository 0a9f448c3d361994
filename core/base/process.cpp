#include "core/base/process.hpp"

#include <cstdlib>
#include <future>

#include "core/base/failure.hpp"
#include "core/platform/os.hpp"

namespace gpt::process {
namespace {

using LastCall = void (*)() noexcept;

// One for each part of core that needs one.
constinit std::atomic<LastCall> last_calls[4]{};

[[maybe_unused]] const bool counts_forks =
    os::on_fork(nullptr, nullptr, [] { ++detail::generation; });

void on_exit() {
  for (std::atomic<LastCall>& slot : last_calls) {
    if (const LastCall last_call = slot.exchange(nullptr)) last_call();
  }
  detail::exiting = true;
}

}  // namespace

void fail_driver_unusable(uint32_t started_in) {
  if (started_in != generation()) {
    fail(GPT_ERROR_FORKED,
         "the driver was started before this process forked, and does not work in the child; "
         "use the \"cpu\" timer here, or start workers by spawning them");
  }
  fail(GPT_ERROR_SHUT_DOWN,
       "the process is exiting and the driver may be gone; read results before main returns");
}

void watch_for_exit() noexcept {
  // Each call costs a slot in the C library's list, and programs may open devices without end.
  constexpr int most_handlers = 64;
  static constinit std::atomic<int> handlers{0};
  if (handlers < most_handlers && std::atexit(on_exit) == 0) ++handlers;
}

void before_drivers_exit(void (*last_call)() noexcept) noexcept {
  for (std::atomic<LastCall>& slot : last_calls) {
    LastCall held = nullptr;
    if (slot.compare_exchange_strong(held, last_call) || held == last_call) return;
  }
}

bool run_within(int64_t ns, std::function<void()> body) {
  if (!os::threads_run_at_exit) {
    body();
    return true;
  }
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(body));
  std::future<void> done = task->get_future();
  std::thread thread = os::start_thread([task] { (*task)(); });
  if (done.wait_for(std::chrono::nanoseconds(ns)) != std::future_status::ready) {
    thread.detach();
    return false;
  }
  thread.join();
  done.get();
  return true;
}

}  // namespace gpt::process
