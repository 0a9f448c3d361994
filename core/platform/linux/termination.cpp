#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "core/platform/os.hpp"

namespace gpt::os {
namespace {

sem_t requested;
// The process whose thread waits for that.
constinit std::atomic<pid_t> watching{0};

void terminate() noexcept {
  std::signal(SIGTERM, SIG_DFL);
  kill(getpid(), SIGTERM);
}

using Handler = void (*)(int);

Handler current_handler() noexcept {
  struct sigaction action {};
  sigaction(SIGTERM, nullptr, &action);
  return action.sa_handler;
}

// It only passes the word on, since the thread that it interrupts may hold any lock.
void on_request(int /*signal*/) {
  // A later handler that calls the one before it expects the default to do nothing.
  if (current_handler() != on_request) return;
  watching == getpid() ? void(sem_post(&requested)) : terminate();
}

}  // namespace

void before_termination(void (*last)() noexcept) {
  if (current_handler() != SIG_DFL && current_handler() != on_request) return;
  sem_init(&requested, 0, 0);
  start_thread([last] {
    while (sem_wait(&requested) != 0) continue;
    last();
    terminate();
  }).detach();
  watching = getpid();
  struct sigaction action {};
  action.sa_handler = on_request;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace gpt::os
