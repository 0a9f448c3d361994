// What every C entry point does: check pointers, stop exceptions, and respect struct sizes.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/base/failure.hpp"
#include "gputimer.h"

namespace gpt::capi {

// Makes the exception in flight this thread's last error, and returns its status.
gpt_status report_current_exception() noexcept;

// `body` returns nothing, a status, or false for GPT_NOT_READY.
template <class Body>
gpt_status guarded(Body&& body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return GPT_OK;
    } else if constexpr (std::is_same_v<decltype(body()), bool>) {
      return body() ? GPT_OK : GPT_NOT_READY;
    } else {
      return body();
    }
  } catch (...) {
    return report_current_exception();
  }
}

template <class Value>
Value& required(Value* pointer, const char* parameter) {
  if (!pointer) fail(GPT_ERROR_INVALID_ARGUMENT, "`%s` is null; pass a valid pointer", parameter);
  return *pointer;
}

inline bool merges_any_job(uint64_t flags) {
  if ((flags & ~uint64_t{GPT_MERGE_ANY_JOB}) != 0) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "`flags` has unknown bits; use GPT_MERGE_*");
  }
  return flags != 0;
}

// The number of bytes that the caller's struct and ours have in common.
template <class Struct>
size_t common_size(const Struct* theirs, const char* parameter) {
  constexpr size_t largest_plausible = 65536;
  const size_t size = required(theirs, parameter).size;
  if (size <= sizeof(size_t) || size > largest_plausible) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "`%s->size` is %zu; set it to the struct's sizeof", parameter,
         size);
  }
  return std::min(size, sizeof(Struct));
}

// Fills as much as the caller's struct has room for, and leaves its `size` alone.
template <class Struct>
void write_sized(Struct* theirs, const char* parameter, Struct ours) {
  const size_t size = common_size(theirs, parameter);
  ours.size = theirs->size;
  std::memcpy(theirs, &ours, size);
}

// Fields that the caller's older struct lacks keep their defaults.
template <class Struct>
Struct read_sized(const Struct* theirs, const char* parameter, Struct defaults) {
  std::memcpy(&defaults, theirs, common_size(theirs, parameter));
  defaults.size = sizeof(Struct);
  return defaults;
}

}  // namespace gpt::capi
