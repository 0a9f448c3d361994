#include "core/process.hpp"

#include <cstdlib>

#include "core/failure.hpp"
#include "core/platform/os.hpp"

namespace gpt::process {
namespace {

constinit std::atomic<void (*)() noexcept> last_call_before_exit{nullptr};

[[maybe_unused]] const bool counts_forks =
    os::on_fork(nullptr, nullptr, [] { ++detail::generation; });

void on_exit() {
  if (const auto last_call = last_call_before_exit.exchange(nullptr)) last_call();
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
  last_call_before_exit = last_call;
}

}  // namespace gpt::process
