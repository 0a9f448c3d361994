// The fields of a result, listed once for the code that copies, saves and loads them.
#pragma once

#include <cmath>
#include <type_traits>

#include "core/bench/statistics.hpp"
#include "gputimer.h"

namespace gpt::bench {

// `visit` gets the name and the member of each plain number and text.
template <class Result, class Visit>
void for_each_field(Result& result, Visit visit) {
#define GPT_FIELD(name) visit(#name, result.name)
  GPT_FIELD(name);
  GPT_FIELD(error);
  GPT_FIELD(ns);
  GPT_FIELD(low_ns);
  GPT_FIELD(high_ns);
  GPT_FIELD(mean_ns);
  GPT_FIELD(host_ns);
  GPT_FIELD(first_call_ns);
  GPT_FIELD(bytes_per_second);
  GPT_FIELD(flops_per_second);
  GPT_FIELD(ratio);
  GPT_FIELD(ratio_low);
  GPT_FIELD(ratio_high);
  GPT_FIELD(tolerance);
  GPT_FIELD(rank);
  GPT_FIELD(rivals);
  GPT_FIELD(batch);
  GPT_FIELD(period);
  GPT_FIELD(warmup_samples);
  GPT_FIELD(invalid_samples);
  GPT_FIELD(overhead_ns);
  GPT_FIELD(clock_mhz);
  GPT_FIELD(power_watts);
  GPT_FIELD(energy_joules);
  GPT_FIELD(peak_bytes_per_second);
  GPT_FIELD(throttle);
  GPT_FIELD(backend);
  GPT_FIELD(device);
  GPT_FIELD(method);
  GPT_FIELD(date);
  GPT_FIELD(host);
  GPT_FIELD(driver);
  GPT_FIELD(commit);
  GPT_FIELD(process);
  GPT_FIELD(serial);
#undef GPT_FIELD
}

template <class Field>
inline constexpr bool is_text = std::is_pointer_v<std::remove_cvref_t<Field>>;

// Everything unknown.
inline gpt_bench_result blank_result() {
  gpt_bench_result result{};
  result.size = sizeof result;
  result.parameters = "";
  for_each_field(result, []<class Field>(const char*, Field& field) {
    if constexpr (is_text<Field>) field = "";
    if constexpr (std::is_same_v<Field, double>) field = unknown;
  });
  return result;
}

inline bool has_failed(const gpt_bench_result& result) noexcept {
  return result.verdict == GPT_VERDICT_FAILED;
}

// The field of that name follows from this, and a caller's older struct lacks it.
inline bool is_measured(const gpt_bench_result& result) noexcept {
  return !has_failed(result) && (result.flags & (GPT_BENCH_NO_WORK | GPT_BENCH_UNSEEN_WORK)) == 0;
}

// Only the baseline of a bench has an exact ratio.
inline bool is_baseline(const gpt_bench_result& result) noexcept {
  return result.ratio_low == 1 && result.ratio_high == 1;
}

// Without a gate, the device may have been idle for as long as the host was queueing.
inline double least_device_ns(const gpt_bench_result& result) noexcept {
  return result.ns - ((result.flags & GPT_BENCH_UNGATED) != 0 ? result.host_ns : 0);
}

// Whether so much of the time may be the host's that it is only an upper bound.
inline bool is_upper_bound(const gpt_bench_result& result) noexcept {
  return least_device_ns(result) < 0.9 * result.ns;
}

}  // namespace gpt::bench
