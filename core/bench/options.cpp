#include "core/bench/options.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/base/failure.hpp"

namespace gpt::bench {
namespace {

double fraction_or_default(double value, const char* name) {
  if (!(value >= 0 && value < 1)) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "`%s` is %g; pass a fraction below 1, such as 0.02 for 2%%",
         name, value);
  }
  return value == 0 ? 0.01 : value;
}

}  // namespace

void require_amount(double value, const char* name) {
  if (std::isfinite(value) && value >= 0) return;
  fail(GPT_ERROR_INVALID_ARGUMENT, "`%s` is %g; pass a positive number", name, value);
}

uint64_t flush_bytes(const gpt_timer_info& info) {
  constexpr uint64_t assumed_cache_bytes = 128 << 20;
  // One cache's worth leaves some lines in place, as no cache evicts strictly the oldest.
  return 2 * (info.cache_bytes != 0 ? info.cache_bytes : assumed_cache_bytes);
}

gpt_bench_options checked(gpt_bench_options options) {
  if (options.cache < GPT_CACHE_DEFAULT || options.cache > GPT_CACHE_WARM) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "`cache` is %d; pass GPT_CACHE_COLD or GPT_CACHE_WARM",
         options.cache);
  }
  if (options.samples > most_samples) {
    fail(GPT_ERROR_LIMIT, "`samples` is %u; ask for at most %u", options.samples, most_samples);
  }
  if (options.give_up_ratio != 0 && !(options.give_up_ratio > 1)) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "`give_up_ratio` is %g; pass a number above 1, such as 2 for twice the fastest's time",
         options.give_up_ratio);
  }
  require_amount(static_cast<double>(options.warmup_ns), "warmup_ns");
  require_amount(static_cast<double>(options.time_limit_ns), "time_limit_ns");
  require_amount(static_cast<double>(options.give_up_ns), "give_up_ns");
  require_amount(static_cast<double>(options.gate_timeout_ns), "gate_timeout_ns");
  options.precision = fraction_or_default(options.precision, "precision");
  options.tolerance = fraction_or_default(options.tolerance, "tolerance");

  if (options.warmup_ns == 0) {
    constexpr int64_t usual_ns = 5'000'000;
    options.warmup_ns =
        options.time_limit_ns == 0 ? usual_ns : std::min(usual_ns, options.time_limit_ns / 4);
  }
  return options;
}

}  // namespace gpt::bench
