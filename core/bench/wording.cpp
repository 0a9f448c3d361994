#include "core/bench/wording.hpp"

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
     "gaps; with its overhead added, it is an upper bound"},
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
};

bool failed(const gpt_bench_result& result) { return result.verdict == GPT_VERDICT_FAILED; }

std::string time_of(double ns) { return std::isnan(ns) ? "" : format::duration(ns, 4); }

// The extremes of a few samples are all that is known, but they are no 95% interval.
std::string interval_of(const gpt_bench_result& result) {
  if (result.sample_count < samples_for_95_percent) return "";
  return time_of(result.low_ns) + " to " + time_of(result.high_ns);
}

std::string ratio_of(double ratio) {
  return std::isnan(ratio) ? "" : format::significant(ratio, ratio < 1 ? 3 : 4);
}

std::string ratio_interval_of(const gpt_bench_result& result) {
  if (result.sample_count < samples_for_99_percent || std::isnan(result.ratio)) return "";
  return ratio_of(result.ratio_low) + " to " + ratio_of(result.ratio_high);
}

std::string throughput_of(const gpt_bench_result& result) {
  std::string text;
  if (result.bytes_per_second > 0) text = format::rate(result.bytes_per_second, "B/s");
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

std::string conditions_of(const gpt_bench_result& result) {
  return format::printable(std::string(result.device) + " (" + result.backend + ", " +
                           result.method + "), " + cache_name(result.cache) + " cache" +
                           (result.gated != 0 ? ", gated" : ""));
}

std::string failure_of(const gpt_bench_result& result) {
  return format::printable(std::string(result.name) + " failed: " + result.error) + "\n";
}

// Whether candidates have times, but nothing to be compared with.
bool lacks_baseline(ResultList results) {
  const auto measured = [](const gpt_bench_result& result) {
    return !failed(result) && (result.flags & GPT_BENCH_NO_WORK) == 0;
  };
  const auto compared = [&](const gpt_bench_result& result) {
    return measured(result) && !std::isnan(result.ratio);
  };
  return std::ranges::any_of(results, measured) && std::ranges::none_of(results, compared);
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

std::string as_text(ResultList results) {
  std::string text;
  for (const gpt_bench_result& result : results) {
    if (failed(result)) {
      text += failure_of(result);
      continue;
    }
    text += format::printable(result.name) + ": " + time_of(result.ns);
    if (const std::string interval = interval_of(result); !interval.empty()) {
      text += " (" + interval + ")";
    }
    if (const std::string rates = throughput_of(result); !rates.empty()) text += ", " + rates;
    if (const std::string host = host_time_of(result); !host.empty()) {
      text += ", " + host + " to launch";
    }
    text += "\n  " + std::to_string(result.sample_count) +
            (result.sample_count == 1 ? " sample" : " samples");
    if (result.batch > 1) text += " of " + std::to_string(result.batch) + " calls";
    text += " on " + conditions_of(result) + "\n" + advice_on(result.flags, "  ");
  }
  return text;
}

std::string as_table(ResultList results, bool with_verdicts) {
  std::vector<format::Row> rows{{"name", "time", "95% interval", "throughput", "launch", "ratio",
                                 "99% interval", "verdict", "samples", "flags"}};
  std::vector<std::string> conditions;
  std::string failures;
  if (with_verdicts && lacks_baseline(results)) {
    failures =
        "The first candidate was not measured, so there are no verdicts; put one that "
        "works first\n";
  }
  uint32_t flags = 0;
  for (const gpt_bench_result& result : results) {
    // Several comparisons may follow each other.
    const bool has_ratio = with_verdicts && !is_baseline(result);
    const char* verdict = with_verdicts && is_baseline(result) ? "baseline" : "";
    if (has_ratio || failed(result)) verdict = verdict_name(result.verdict);
    rows.push_back({result.name, time_of(result.ns), interval_of(result), throughput_of(result),
                    host_time_of(result), has_ratio ? ratio_of(result.ratio) : "",
                    has_ratio ? ratio_interval_of(result) : "", verdict,
                    std::to_string(result.sample_count), flag_names(result.flags)});
    flags |= result.flags;
    if (failed(result)) failures += failure_of(result);
    const std::string line = "On " + conditions_of(result);
    if (std::ranges::find(conditions, line) == conditions.end()) conditions.push_back(line);
  }

  std::string text = format::table(rows, "lrrrrrrlrl");
  for (const std::string& line : conditions) {
    text += line;
    if (with_verdicts)
      text += ", with a tolerance of " + format::significant(results[0].tolerance * 100, 2) + "%";
    text += '\n';
  }
  return text + failures + advice_on(flags, "");
}

}  // namespace gpt::bench
