// CUDA and HIP time work with the same kind of event, so both modules are EventBackend over a
// vendor's Runtime and Context. This file has the terms that those are written in.
#pragma once

#include <cstdint>

#include "core/backends/support.hpp"

namespace gpt::backend::events {

// Where a timer's events live. HIP has no contexts, and leaves `context` null.
struct Place {
  void* context = nullptr;
  int32_t ordinal = -1;
};

// A word that the host stores to and a stream waits on.
struct SharedWord {
  uint32_t* host = nullptr;
  uint64_t device = 0;
};

// The last of the handles that mean a default stream, after null and the legacy stream's 1. They
// name no device.
inline constexpr uintptr_t per_thread_stream = 2;

inline bool is_default_stream(const void* stream) noexcept {
  return reinterpret_cast<uintptr_t>(stream) <= per_thread_stream;
}

inline constexpr Result context_gone{
    GPT_ERROR_DEVICE_LOST,
    "the timer's device has been reset, or its context destroyed; make a new timer"};

// Turns a failure of `call` into a status, a cause and a cure. HIP's codes are CUDA's.
Result explain(int code, const char* code_name, const char* call) noexcept;
// The same where the failure is known to come from a fault, whatever its code.
Result explain_fault(int code, const char* code_name, const char* call) noexcept;

}  // namespace gpt::backend::events
