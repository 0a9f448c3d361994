#include "core/bench/text_output.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/bench/statistics.hpp"
#include "core/format/numbers.hpp"
#include "core/format/table.hpp"

namespace gpt::bench {
namespace {

constexpr FlagWording wordings[] = {
    {GPT_BENCH_NOT_CONVERGED, "not_converged",
     "sampling ended before the interval was tight enough; allow more time or samples, or quiet "
     "the machine"},
    {GPT_BENCH_DRIFT, "drift",
     "the time changed during the run, as when a device throttles or is still warming up; lock "
     "its clocks or warm up longer, and trust ratios over times"},
    {GPT_BENCH_TWO_MODES, "two_modes",
     "the samples fall into two groups, and the median describes only one; look at the samples, "
     "and for other users of the device or work that varies from call to call"},
    {GPT_BENCH_GATE_OPENED, "gate_opened",
     "the watchdog had to open the gate, because the work synchronizes, loads code late or fills "
     "the launch queue; take any wait out of the timed work, time fewer launches, or raise the "
     "gate's timeout if the host is merely slow"},
    {GPT_BENCH_UNGATED, "ungated",
     "the stream was not held while the work was queued, so the time includes the host's launch "
     "gaps; with its overhead added it is an upper bound, and a verdict that the gaps could change "
     "is withheld; to time the host's part too, bench on \"cpu\" and wait inside the work"},
    {GPT_BENCH_NO_WORK, "no_work",
     "no work was seen on this stream, so the time means nothing; launch on the stream that is "
     "timed, and check that the work is not skipped or optimized away (in C, make all of a step's "
     "`calls`)"},
    {GPT_BENCH_LAUNCH_BOUND, "launch_bound",
     "the host takes longer to launch the work than the device takes to run it, so a program will "
     "not see this speed; fuse launches, or replay them from a graph"},
    {GPT_BENCH_BELOW_RESOLUTION, "below_resolution",
     "a sample is too short for the timer; time more work in each call, or allow batches by using "
     "a warm cache and no setup"},
    {GPT_BENCH_BAD_TIMESTAMPS, "bad_timestamps",
     "samples with reversed or impossible timestamps were counted and left out; update the driver"},
    {GPT_BENCH_GAVE_UP, "gave_up",
     "sampling stopped early because the candidate is slow, so its time is rough; bench it alone "
     "for a precise one"},
    {GPT_BENCH_UNSEEN_WORK, "unseen_work",
     "work was still running on another stream after the sample, so the time leaves it out; make "
     "the timed stream wait for that one, and stop other threads' use of the device"},
    {GPT_BENCH_HEAVY_CALLS, "heavy_calls",
     "some calls cost far more than the rest, so each sample is the mean of many calls in a row, "
     "as a loop would see them; look for a flush, a resize or a garbage collection"},
    {GPT_BENCH_THROTTLED, "throttled",
     "the device held its clock down to stay within its power or temperature, so the time depends "
     "on how long it has run; lock its clocks lower, and trust ratios over times"},
};

std::string time_of(double ns) { return std::isnan(ns) ? "" : format::duration(ns, 4); }

std::string mean_of(const gpt_bench_result& result) {
  return result.mean_ns > 0 ? time_of(result.mean_ns) : "";
}

// The extremes of a few samples are all that is known, but they are no 95% interval.
std::string interval_of(const gpt_bench_result& result) {
  if (result.sample_count < samples_for_95_percent) return "";
  return time_of(result.low_ns) + " to " + time_of(result.high_ns);
}

std::string ratio_interval_of(const gpt_bench_result& result) {
  if (result.sample_count < samples_for_99_percent || std::isnan(result.ratio)) return "";
  return ratio_text(result.ratio_low) + " to " + ratio_text(result.ratio_high);
}

std::string throughput_of(const gpt_bench_result& result) {
  std::string text;
  if (result.bytes_per_second > 0) text = format::rate(result.bytes_per_second, "B/s");
  if (result.bytes_per_second > 0 && result.peak_bytes_per_second > 0) {
    const double percent = 100 * result.bytes_per_second / result.peak_bytes_per_second;
    text += " (" + format::significant(percent, 2) + "% of peak)";
  }
  if (result.flops_per_second > 0) {
    text.append(text.empty() ? "" : ", ").append(format::rate(result.flops_per_second, "FLOP/s"));
  }
  return text;
}

// On the CPU it would only repeat the time.
std::string host_time_of(const gpt_bench_result& result) {
  const bool known = !std::isnan(result.host_ns) && std::string_view(result.backend) != "cpu";
  return known ? format::duration(result.host_ns) : "";
}

// Only where it was far slower than the rest, as when it compiles, or fills a cache of results.
std::string first_call_of(const gpt_bench_result& result) {
  const bool stands_out =
      result.first_call_ns > 1e6 + 10 * std::max(result.ns, result.host_ns) && is_measured(result);
  return stands_out ? format::duration(result.first_call_ns) : "";
}

void append_listed(std::string& list, const std::string& item) {
  if (!item.empty()) list.append(list.empty() ? "" : ", ").append(item);
}

std::string sensors_of(const gpt_bench_result& result) {
  std::string text;
  if (result.clock_mhz > 0) append_listed(text, format::fixed(result.clock_mhz, 0) + " MHz");
  if (result.power_watts > 0)
    append_listed(text, format::significant(result.power_watts, 3) + " W");
  if (result.energy_joules > 0) {
    append_listed(text, format::significant(result.energy_joules * 1e3, 3) + " mJ a call");
  }
  return text;
}

// What the general advice on a flag cannot say.
std::string causes_of(const gpt_bench_result& result, const std::string& lead) {
  std::string text;
  if (*result.throttle != '\0') {
    text += lead + ((result.flags & GPT_BENCH_DRIFT) != 0 ? "the time drifted because " : "") +
            "the device throttled: " + format::printable(result.throttle) + "\n";
  }
  if (result.period != 0) {
    text += lead + "the cost repeats every " + std::to_string(result.period) + " calls\n";
  }
  return text;
}

std::string failure_of(const gpt_bench_result& result) {
  return format::printable(std::string(result.name) + " failed: " + result.error) + "\n";
}

std::string advice_on(uint32_t flags, const char* indent) {
  std::string text;
  for (const FlagWording& wording : wordings) {
    if ((flags & wording.flag) == 0) continue;
    text.append(indent).append(wording.name).append(": ").append(wording.advice) += '\n';
  }
  return text;
}

}  // namespace

const FlagWording* wording_of(uint32_t flag) noexcept {
  const FlagWording* found = std::ranges::find(wordings, flag, &FlagWording::flag);
  return found != std::end(wordings) ? found : nullptr;
}

const char* verdict_name(gpt_verdict verdict) noexcept {
  constexpr const char* names[] = {"undecided", "same", "faster", "slower", "failed"};
  return verdict >= 0 && verdict < std::ssize(names) ? names[verdict] : nullptr;
}

const char* cache_name(gpt_cache cache) noexcept {
  return cache == GPT_CACHE_COLD ? "cold" : "warm";
}

std::string flag_names(uint32_t flags) {
  std::string names;
  for (const FlagWording& wording : wordings) {
    if ((flags & wording.flag) != 0) names.append(names.empty() ? "" : ", ").append(wording.name);
  }
  return names;
}

uint32_t flags_named(std::string_view names) {
  const std::string listed = ", " + std::string(names) + ",";
  uint32_t flags = 0;
  for (const FlagWording& wording : wordings) {
    if (listed.find(std::string(" ") + wording.name + ",") != listed.npos) flags |= wording.flag;
  }
  return flags;
}

gpt_verdict verdict_named(std::string_view name) noexcept {
  gpt_verdict verdict = 0;
  while (verdict_name(verdict) && verdict_name(verdict) != name) ++verdict;
  return verdict;
}

const char* why_unmeasured(const gpt_bench_result& result) noexcept {
  if (has_failed(result)) return result.error;
  const bool elsewhere = (result.flags & GPT_BENCH_UNSEEN_WORK) != 0;
  return wording_of(elsewhere ? GPT_BENCH_UNSEEN_WORK : GPT_BENCH_NO_WORK)->advice;
}

std::string conditions_of(const gpt_bench_result& result) {
  return format::printable(std::string(result.device) + " (" + result.backend + ", " +
                           result.method + "), " + cache_name(result.cache) + " cache" +
                           (result.gated != 0 ? ", gated" : ""));
}

std::string ratio_text(double ratio) {
  return std::isnan(ratio) ? "" : format::significant(ratio, ratio < 1 ? 3 : 4);
}

std::string as_text(ResultList results) {
  std::string text;
  for (const gpt_bench_result& result : results) {
    if (has_failed(result)) {
      text += failure_of(result);
      continue;
    }
    text += format::printable(result.name) + ": " + time_of(result.ns);
    if (const std::string interval = interval_of(result); !interval.empty()) {
      text.append(" (").append(interval) += ')';
    }
    if (const std::string mean = mean_of(result); !mean.empty()) text += ", mean " + mean;
    if (const std::string rates = throughput_of(result); !rates.empty()) text += ", " + rates;
    if (const std::string host = host_time_of(result); !host.empty()) {
      text += ", " + host + " to launch";
    }
    text += "\n  " + std::to_string(result.sample_count) +
            (result.sample_count == 1 ? " sample" : " samples");
    if (result.batch > 1) text += " of " + std::to_string(result.batch) + " calls";
    text += " on " + conditions_of(result);
    append_listed(text, sensors_of(result));
    if (const std::string first = first_call_of(result); !first.empty()) {
      text += "\n  the first call took " + first + ", and is not among them";
    }
    text.append("\n").append(causes_of(result, "  ")).append(advice_on(result.flags, "  "));
  }
  return text;
}

std::string as_table(ResultList results, bool with_verdicts) {
  std::vector<format::Row> rows{{"name", "time", "95% interval", "mean", "first call", "throughput",
                                 "launch", "device", "ratio", "99% interval", "verdict", "samples",
                                 "flags"}};
  std::vector<std::string> conditions;
  std::string remarks;
  uint32_t flags = 0;
  for (const gpt_bench_result& result : results) {
    // Several comparisons may follow each other.
    const bool has_ratio = with_verdicts && !is_baseline(result);
    const char* verdict = with_verdicts && is_baseline(result) ? "baseline" : "";
    if (has_ratio || has_failed(result)) verdict = verdict_name(result.verdict);
    rows.push_back({result.name, time_of(result.ns), interval_of(result), mean_of(result),
                    first_call_of(result), throughput_of(result), host_time_of(result),
                    sensors_of(result), has_ratio ? ratio_text(result.ratio) : "",
                    has_ratio ? ratio_interval_of(result) : "", verdict,
                    std::to_string(result.sample_count), flag_names(result.flags)});
    flags |= result.flags;
    if (has_failed(result)) remarks += failure_of(result);
    remarks += causes_of(result, format::printable(result.name) + ": ");
    // The failures in a file of version 1 do not say where they happened.
    if (*result.backend == '\0') continue;
    std::string line = "On " + conditions_of(result);
    if (with_verdicts && !std::isnan(result.tolerance)) {
      line += ", with a tolerance of " + format::significant(result.tolerance * 100, 2) + "%";
    }
    if (std::ranges::find(conditions, line) == conditions.end()) conditions.push_back(line);
  }

  std::string text = format::table(rows, "lrrrrrrlrrlrl");
  for (const std::string& line : conditions) text += line + '\n';
  return text + remarks + advice_on(flags, "");
}

}  // namespace gpt::bench
