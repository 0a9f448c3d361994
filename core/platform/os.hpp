// What core needs from the operating system. Each one has a file that implements it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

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

// Nanoseconds since 1970, and the most that the system says they may be off; -1 if it cannot say.
int64_t wall_clock_ns() noexcept;
int64_t wall_clock_error_ns() noexcept;

std::string host_name();
// Equal for two processes exactly if their now_ns is the same clock; empty if unknown.
std::string clock_identity();
uint32_t process_id() noexcept;
uint32_t thread_id() noexcept;

// As fopen, but the programs that this one starts do not inherit the file.
std::FILE* open_file(const std::filesystem::path& path, const char* mode);
// False if another process has claimed the file. A claim lasts until the file is closed.
bool claim_file(std::FILE* file) noexcept;
bool seek(std::FILE* file, uint64_t offset) noexcept;

// Null if unset, and in a set-user-id program.
const char* environment(const char* name) noexcept;

// Makes every thread of the process pass a full memory fence, where that can be done.
bool can_fence_all_threads() noexcept;
void fence_all_threads() noexcept;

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
#else
inline constexpr char path_list_separator = ':';
inline constexpr const char* module_suffix = ".so";
#endif

}  // namespace gpt::os
