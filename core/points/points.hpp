// The point API over both kinds of point. Each function is its C namesake, with exceptions.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/timestamp.hpp"
#include "gputimer.h"

namespace gpt {

[[noreturn]] void fail_not_recorded();
[[noreturn]] void fail_timer_destroyed();

namespace points {

uint64_t create(uint64_t timer_id);
void destroy(uint64_t id);
void clear(uint64_t id);
void record(uint64_t id);
void record_on(uint64_t id, void* stream);
void adopt(uint64_t id, void* event, gpt_edge edge, gpt_ownership ownership);
void* native_event(uint64_t id);

// False, or nothing, means not ready.
bool wait(uint64_t id, int64_t timeout_ns);
std::optional<int64_t> try_elapsed_ns(uint64_t start, uint64_t stop);
int64_t elapsed_ns(uint64_t start, uint64_t stop);
std::optional<Timestamp> timestamp(uint64_t id);

}  // namespace points
}  // namespace gpt
