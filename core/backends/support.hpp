// What every module needs on its own side of the interface.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <exception>
#include <new>

#include "core/backends/module.hpp"
#include "core/base/text.hpp"

namespace gpt::backend {

// An error with a printf-style message. No argument may be an earlier Result's message.
GPT_PRINTF(2, 3) inline Result error(gpt_status status, const char* format, ...) noexcept {
  thread_local char message[message_capacity];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return {status, message};
}

// Runs code that may throw, since no exception may leave a module.
template <class Body>
Result contained(Body&& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return {GPT_ERROR_OUT_OF_MEMORY, "the host is out of memory"};
  } catch (const std::exception& exception) {
    return error(GPT_ERROR_RUNTIME, "%s", exception.what());
  }
}

// OpenCL and SYCL do not say which level of cache they report, and many drivers give the first. A
// flush of that size would leave the data warm, so a small figure counts as 0, for unknown.
constexpr uint64_t believable_cache_bytes(uint64_t reported, bool is_gpu) noexcept {
  return reported >= (uint64_t{is_gpu ? 128U : 8U} << 20) ? reported : 0;
}

// The backend is never destroyed: its driver may go first at exit.
template <class BackendType>
constexpr Module module_of{interface_version, GPT_VERSION,
                           []() noexcept -> Backend* { return new (std::nothrow) BackendType; }};

}  // namespace gpt::backend

// Returns from the calling function unless the Result is ok.
#define GPT_TRY(expression)                                                          \
  do {                                                                               \
    if (const ::gpt::backend::Result tried_ = (expression); tried_.status != GPT_OK) \
      return tried_;                                                                 \
  } while (false)

#ifdef _WIN32
#define GPT_MODULE_EXPORT extern "C" __declspec(dllexport)
#else
#define GPT_MODULE_EXPORT extern "C" __attribute__((visibility("default")))
#endif

// Defines the module's export.
#define GPT_DEFINE_MODULE(BackendType)                                    \
  GPT_MODULE_EXPORT const ::gpt::backend::Module* gpt_module() noexcept { \
    return &::gpt::backend::module_of<BackendType>;                       \
  }
