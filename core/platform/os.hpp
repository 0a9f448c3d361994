// What core needs from the operating system. Each one has a file that implements it.
#pragma once

#include <cstdint>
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

// Null if unset, and in a set-user-id program.
const char* environment(const char* name) noexcept;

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
