// What core needs from the operating system. Each one has a folder that implements it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

namespace gpt::os {

int64_t now_ns() noexcept;
double clock_resolution_ns() noexcept;
const char* clock_name() noexcept;

// The total time that the machine has spent suspended, which now_ns leaves out.
int64_t suspended_ns() noexcept;

// Whether the kernel keeps its own time with the processor's counter.
bool kernel_trusts_counter();

std::string processor_name();
uint64_t last_level_cache_bytes() noexcept;

// Nanoseconds since 1970.
int64_t wall_clock_ns() noexcept;

std::string host_name();
// Equal for two processes exactly if their now_ns is the same clock; empty if unknown.
std::string clock_identity();
uint32_t process_id() noexcept;
uint32_t thread_id() noexcept;

struct Ancestry {
  // This process is a fork that has run no new program. Most such end without exit handlers.
  bool forked = false;
  // In a worker, names the process that started the workers. Otherwise it is empty.
  std::string founder;
  // When that process, or else this one, started, by now_ns.
  int64_t started_ns = 0;
};
Ancestry ancestry();

// Of that user, or with no name, of this one. Empty if there is none.
std::string home_folder(const std::string& user);

// Null if unset, and in a set-user-id program.
const char* environment(const char* name) noexcept;

// Makes every thread of the process pass a full memory fence, where that can be done. The first
// fence is slow, unless it has been prepared for.
bool can_fence_all_threads() noexcept;
void prepare_to_fence_all_threads() noexcept;
void fence_all_threads() noexcept;

// A thread that takes none of the program's signals.
std::thread start_thread(std::function<void()> body);

// Sets the one function that runs as the process exits, after the program's exit handlers.
void after_exit_handlers(void (*last)() noexcept) noexcept;

// If a request to terminate would end the process at once, has `last` run before that, on a thread
// of its own. It does not carry over to forked children.
void before_termination(void (*last)() noexcept);

// As pthread_atfork. The result lets a call initialize a global.
bool on_fork(void (*prepare)(), void (*parent)(), void (*child)()) noexcept;

// Calls a function with a thread's value when that thread ends. Unlike a thread_local's
// destructor it does not run for the thread that exits the process, whose exit handlers may
// still call the library.
class ThreadExitHook {
 public:
  explicit ThreadExitHook(void (*on_exit)(void*)) noexcept;
  bool arm(void* value) const noexcept;

 private:
  unsigned long key_ = 0;
  bool valid_ = false;
};

// The folder that this library was loaded from; empty if unknown.
std::filesystem::path library_folder();

// Libraries are never unloaded. Returns null and the loader's reason on failure.
void* load_library(const std::filesystem::path& path, std::string& reason);
void* find_symbol(void* library, const char* name) noexcept;

#ifdef _WIN32
inline constexpr char path_list_separator = ';';
inline constexpr const char* module_suffix = ".dll";
inline constexpr const char* zlib_name = "zlib1.dll";
// A library hears of the exit only after every other thread has been ended.
inline constexpr bool threads_run_at_exit = false;
inline constexpr bool replaces_open_files = false;
#else
inline constexpr char path_list_separator = ':';
inline constexpr const char* module_suffix = ".so";
inline constexpr const char* zlib_name = "libz.so.1";
inline constexpr bool threads_run_at_exit = true;
inline constexpr bool replaces_open_files = true;
#endif

}  // namespace gpt::os
