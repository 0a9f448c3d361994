#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "core/platform/os.hpp"
#include "core/platform/ticks.hpp"

namespace gpt::os {
namespace {

int64_t counter_hz() noexcept {
  static const int64_t hz = [] {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    return frequency.QuadPart;
  }();
  return hz;
}

const int64_t loaded_ns = now_ns();

constinit std::atomic<void (*)() noexcept> last_function{nullptr};

// A library's own exit handlers run when it is detached, after the program's.
[[maybe_unused]] const int runs_last_function = std::atexit([] {
  if (const auto last = last_function.load()) last();
});

}  // namespace

int64_t now_ns() noexcept {
  LARGE_INTEGER ticks;
  QueryPerformanceCounter(&ticks);
  return ticks_to_ns(ticks.QuadPart, counter_hz());
}

double clock_resolution_ns() noexcept { return 1e9 / static_cast<double>(counter_hz()); }

const char* clock_name() noexcept { return "QueryPerformanceCounter"; }

// The performance counter runs on through a suspend.
int64_t suspended_ns() noexcept { return 0; }

// Windows does not say, and its performance counter is the processor's wherever that is sound.
bool kernel_trusts_counter() { return false; }

std::string processor_name() {
  char name[128] = "";
  DWORD size = sizeof name;
  const LSTATUS status =
      RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                   "ProcessorNameString", RRF_RT_REG_SZ, nullptr, name, &size);
  return status == ERROR_SUCCESS ? name : "CPU";
}

uint64_t last_level_cache_bytes() noexcept {
  try {
    DWORD size = 0;
    GetLogicalProcessorInformation(nullptr, &size);
    std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(
        size / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
    if (!GetLogicalProcessorInformation(parts.data(), &size)) return 0;
    uint64_t largest = 0;
    for (const auto& part : parts) {
      if (part.Relationship == RelationCache)
        largest = std::max<uint64_t>(largest, part.Cache.Size);
    }
    return largest;
  } catch (const std::exception&) {
    return 0;
  }
}

int64_t wall_clock_ns() noexcept {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string host_name() {
  char name[256] = "";
  DWORD size = sizeof name;
  return GetComputerNameExA(ComputerNameDnsHostname, name, &size) ? name : "";
}

std::string clock_identity() { return ""; }

uint32_t process_id() noexcept { return GetCurrentProcessId(); }

uint32_t thread_id() noexcept { return GetCurrentThreadId(); }

Ancestry ancestry() { return {false, "", loaded_ns}; }

std::string home_folder(const std::string& user) {
  const wchar_t* home = user.empty() ? _wgetenv(L"USERPROFILE") : nullptr;
  const std::u8string text = std::filesystem::path(home ? home : L"").u8string();
  return {text.begin(), text.end()};
}

const char* environment(const char* name) noexcept { return std::getenv(name); }

bool can_fence_all_threads() noexcept { return true; }

void prepare_to_fence_all_threads() noexcept {}

void fence_all_threads() noexcept { FlushProcessWriteBuffers(); }

std::thread start_thread(std::function<void()> body) { return std::thread(std::move(body)); }

void after_exit_handlers(void (*last)() noexcept) noexcept { last_function = last; }

// Windows has no such request.
void before_termination(void (* /*last*/)() noexcept) {}

bool on_fork(void (* /*prepare*/)(), void (* /*parent*/)(), void (* /*child*/)()) noexcept {
  return true;
}

ThreadExitHook::ThreadExitHook(void (*on_exit)(void*)) noexcept
    : key_(FlsAlloc(on_exit)), valid_(key_ != FLS_OUT_OF_INDEXES) {}

bool ThreadExitHook::arm(void* value) const noexcept { return valid_ && FlsSetValue(key_, value); }

namespace {

// Pinned, because exit handlers and thread callbacks point into this library.
const HMODULE this_library = [] {
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&this_library), &library);
  return library;
}();

}  // namespace

std::filesystem::path library_folder() {
  constexpr DWORD longest_path = 32768;
  std::wstring path(longest_path, L'\0');
  path.resize(GetModuleFileNameW(this_library, path.data(), longest_path));
  return std::filesystem::path(path).parent_path();
}

void* load_library(const std::filesystem::path& path, std::string& reason) {
  // A damaged module must give an error, not a dialog box.
  DWORD error_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &error_mode);
  const HMODULE library =
      LoadLibraryExW(std::filesystem::path(path).make_preferred().c_str(), nullptr,
                     path.has_parent_path() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
  const auto error = static_cast<int>(GetLastError());
  SetThreadErrorMode(error_mode, nullptr);
  if (!library) reason = std::system_category().message(error);
  return library;
}

void* find_symbol(void* library, const char* name) noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

}  // namespace gpt::os
