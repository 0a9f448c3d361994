#include <dlfcn.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "core/platform/os.hpp"

namespace gpt::os {
namespace {

int64_t to_ns(const timespec& time) noexcept {
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

int64_t read_clock(clockid_t clock) noexcept {
  timespec time;
  clock_gettime(clock, &time);
  return to_ns(time);
}

const std::filesystem::path* find_library_folder() noexcept {
  try {
    Dl_info info{};
    dladdr(reinterpret_cast<const void*>(&find_library_folder), &info);
    return new std::filesystem::path(std::filesystem::canonical(info.dli_fname).parent_path());
  } catch (const std::exception&) {
    return nullptr;
  }
}

// Found at load time: the loader's path may be relative, and the program may change folder later.
const std::filesystem::path* const loaded_from = find_library_folder();

constinit std::atomic<void (*)() noexcept> last_function{nullptr};

[[gnu::destructor]] void run_last_function() {
  if (const auto last = last_function.load()) last();
}

}  // namespace

int64_t now_ns() noexcept { return read_clock(CLOCK_MONOTONIC); }

double clock_resolution_ns() noexcept {
  timespec step{};
  clock_getres(CLOCK_MONOTONIC, &step);
  return static_cast<double>(to_ns(step));
}

const char* clock_name() noexcept { return "CLOCK_MONOTONIC"; }

int64_t suspended_ns() noexcept { return read_clock(CLOCK_BOOTTIME) - now_ns(); }

bool kernel_trusts_counter() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
#ifdef __aarch64__
  return source == "arch_sys_counter";
#else
  return source == "tsc";
#endif
}

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

uint64_t last_level_cache_bytes() noexcept {
  // sysconf gives the whole socket's cache on some processors, and nothing on others.
  try {
    uint64_t largest_kib = 0;
    for (int level = 0;; ++level) {
      uint64_t kib = 0;
      std::ifstream("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(level) + "/size") >>
          kib;
      if (kib == 0) return largest_kib * 1024;
      largest_kib = std::max(largest_kib, kib);
    }
  } catch (const std::exception&) {
    return 0;
  }
}

int64_t wall_clock_ns() noexcept { return read_clock(CLOCK_REALTIME); }

std::string host_name() {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  return name;
}

std::string clock_identity() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code absent;
  return boot.empty() ? ""
                      : boot + std::filesystem::read_symlink("/proc/self/ns/time", absent).string();
}

uint32_t process_id() noexcept { return static_cast<uint32_t>(getpid()); }

uint32_t thread_id() noexcept { return static_cast<uint32_t>(syscall(SYS_gettid)); }

std::string home_folder(const std::string& user) {
  if (const char* home = user.empty() ? environment("HOME") : nullptr) return home;
  passwd entry{};
  passwd* found = nullptr;
  char texts[4096];
  user.empty() ? getpwuid_r(getuid(), &entry, texts, sizeof texts, &found)
               : getpwnam_r(user.c_str(), &entry, texts, sizeof texts, &found);
  return found ? found->pw_dir : "";
}

const char* environment(const char* name) noexcept { return secure_getenv(name); }

bool can_fence_all_threads() noexcept {
  static constinit std::atomic<long> commands{0};
  if (commands == 0) commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0) | 1;
  return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

void prepare_to_fence_all_threads() noexcept {
  // Once the process is registered, this returns at once.
  syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
}

void fence_all_threads() noexcept {
  prepare_to_fence_all_threads();
  // A sandbox may have been closed since. Stores do not stay unseen for a millisecond.
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) usleep(1000);
}

std::thread start_thread(std::function<void()> body) {
  // A new thread inherits its maker's mask.
  struct AllBlocked {
    AllBlocked() noexcept {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~AllBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before;
  } const blocked;
  return std::thread(std::move(body));
}

void after_exit_handlers(void (*last)() noexcept) noexcept { last_function = last; }

bool on_fork(void (*prepare)(), void (*parent)(), void (*child)()) noexcept {
  return pthread_atfork(prepare, parent, child) == 0;
}

ThreadExitHook::ThreadExitHook(void (*on_exit)(void*)) noexcept {
  pthread_key_t key = 0;
  valid_ = pthread_key_create(&key, on_exit) == 0;
  key_ = key;
}

bool ThreadExitHook::arm(void* value) const noexcept {
  return valid_ && pthread_setspecific(static_cast<pthread_key_t>(key_), value) == 0;
}

std::filesystem::path library_folder() {
  return loaded_from ? *loaded_from : std::filesystem::path();
}

void* load_library(const std::filesystem::path& path, std::string& reason) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library) reason = dlerror();
  return library;
}

void* find_symbol(void* library, const char* name) noexcept { return dlsym(library, name); }

}  // namespace gpt::os
