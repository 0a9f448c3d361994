#include "core/bench/across_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/failure.hpp"
#include "core/bench/options.hpp"
#include "core/bench/text_output.hpp"
#include "core/format/numbers.hpp"
#include "core/format/table.hpp"

namespace gpt::bench {
namespace {

// With fewer a side, even the extremes are no 99% interval.
constexpr size_t fewest_runs = 5;
constexpr size_t most_runs = 40;
constexpr double usual_tolerance = 0.05;
constexpr double wide_tolerance = 0.25;

// One benchmark in the runs of one version.
struct Side {
  std::vector<double> times_ns;
  std::vector<double> means_ns;
  const gpt_bench_result* measured = nullptr;
  const gpt_bench_result* failed = nullptr;
};

struct Benchmark {
  std::string name;
  Side sides[2];
};

// Without the two longest samples, which may be stalls of the machine.
double mean_without_stalls(const gpt_bench_result& result) {
  if (result.sample_count < 8) return result.ns;
  std::vector<double> samples_ns(result.samples_ns, result.samples_ns + result.sample_count);
  std::ranges::sort(samples_ns);
  samples_ns.resize(samples_ns.size() - 2);
  return std::max(mean(samples_ns), result.ns);
}

class Benchmarks {
 public:
  // Gives the number of runs.
  size_t add(ResultList results, size_t side) {
    std::map<std::string_view, std::map<std::string_view, size_t>> seen_by_process;
    for (const gpt_bench_result& result : results) {
      // A program may use a name again, as for lambdas. Those are matched in order.
      const size_t use = ++seen_by_process[result.process][result.name];
      const auto [place, is_new] = places_.try_emplace({result.name, use}, all.size());
      if (is_new) all.push_back({result.name + (use > 1 ? " #" + std::to_string(use) : ""), {}});
      Side& found = all[place->second].sides[side];
      const bool has_time = is_measured(result) && result.ns > 0;
      (has_time ? found.measured : found.failed) = &result;
      if (!has_time) continue;
      found.times_ns.push_back(result.ns);
      found.means_ns.push_back(mean_without_stalls(result));
    }
    return seen_by_process.size();
  }

  std::vector<Benchmark> all;

 private:
  std::map<std::pair<std::string_view, size_t>, size_t> places_;
};

std::string time_of(const Side& side) {
  return side.times_ns.empty() ? "" : format::duration(median(side.times_ns), 4);
}

std::string percent(double fraction) { return format::significant(fraction * 100, 2) + "%"; }

std::string describe(const char* label, ResultList results, size_t runs) {
  const auto measured = std::ranges::find_if(results, is_measured);
  const gpt_bench_result& result = measured != results.end() ? *measured : results.front();
  std::string text = std::string(label) + std::to_string(runs) + (runs == 1 ? " run" : " runs");
  for (const std::string_view fact : {std::string_view(result.commit).substr(0, 12),
                                      {result.date},
                                      {result.host},
                                      {result.device},
                                      {result.driver}}) {
    if (!fact.empty()) text += ", " + format::printable(fact);
  }
  return text + "\n";
}

class Judge {
 public:
  explicit Judge(double tolerance) : tolerance_(tolerance) {}

  format::Row row_for(const Benchmark& benchmark) {
    const auto& [before, after] = benchmark.sides;
    format::Row row{benchmark.name, time_of(before), time_of(after), "", "", ""};
    std::string& verdict = row.back();
    if (after.failed || !after.measured) {
      verdict = after.failed ? "failed" : "gone";
      if (after.failed) note(benchmark.name + " failed: " + why_unmeasured(*after.failed));
      broken = true;
    } else if (!before.measured) {
      verdict = "new";
    } else {
      const bool has_interval =
          std::min(before.times_ns.size(), after.times_ns.size()) >= fewest_runs;
      Estimate ratio = estimate_factor(before.times_ns, after.times_ns);
      // A median misses heavy calls that come at random. Means are noisier, so they must show more.
      const Estimate by_means = estimate_factor(before.means_ns, after.means_ns);
      if (has_interval ? by_means.low > 1.25 * ratio.value : by_means.value > 2 * ratio.value) {
        ratio = by_means;
        note(benchmark.name + " has more heavy calls than before, so its ratio is of the means");
      }
      row[3] = ratio_text(ratio.value);
      if (has_interval) row[4] = ratio_text(ratio.low) + " to " + ratio_text(ratio.high);
      verdict = has_interval ? judge_runs(ratio) : judge_few_runs(ratio);
      const gpt_bench_result& old = *before.measured;
      const gpt_bench_result& now = *after.measured;
      if (std::string_view(old.device) != now.device || old.cache != now.cache ||
          old.gated != now.gated) {
        note(benchmark.name + " was measured differently: on " + conditions_of(old) +
             ", and then on " + conditions_of(now));
      }
    }
    return row;
  }

  bool slower = false;
  bool broken = false;
  bool open = false;
  bool had_few_runs = false;
  std::string notes;

  [[nodiscard]] double tolerance(double by_default) const {
    return std::isnan(tolerance_) ? by_default : tolerance_;
  }

 private:
  void note(const std::string& line) { notes += format::printable(line) + "\n"; }

  const char* name_of(gpt_verdict verdict) {
    slower |= verdict == GPT_VERDICT_SLOWER;
    return verdict_name(verdict);
  }

  const char* judge_few_runs(const Estimate& ratio) {
    had_few_runs = open = true;
    const double value = ratio.value;
    return name_of(verdict_on({value, value, value}, tolerance(wide_tolerance)));
  }

  const char* judge_runs(const Estimate& ratio) {
    const double most = 1 + tolerance(usual_tolerance);
    const gpt_verdict verdict = verdict_on(ratio, most - 1);
    if (verdict != GPT_VERDICT_UNDECIDED) return name_of(verdict);
    if (ratio.high <= most) return "no slower";
    open = true;
    // Certainly slower, and most likely by more than the tolerance.
    return name_of(ratio.low > 1 && ratio.value > most ? GPT_VERDICT_SLOWER : verdict);
  }

  const double tolerance_;
};

}  // namespace

Change compare_runs(ResultList before, ResultList after, double tolerance) {
  if (!std::isnan(tolerance)) require_fraction(tolerance, "tolerance");
  if (before.empty()) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "the old side has no results; pass some to compare with");
  }
  Benchmarks benchmarks;
  const size_t runs_before = benchmarks.add(before, 0);
  const size_t runs_after = benchmarks.add(after, 1);

  Judge judge(tolerance);
  std::vector<format::Row> rows{{"name", "old", "new", "ratio", "99% interval", "verdict"}};
  for (const Benchmark& benchmark : benchmarks.all) rows.push_back(judge.row_for(benchmark));

  std::string text = format::table(rows, "lrrrrl") + judge.notes;
  text += describe("Old: ", before, runs_before);
  if (!after.empty()) text += describe("New: ", after, runs_after);
  if (judge.had_few_runs) {
    text += "The tolerance is " + percent(judge.tolerance(wide_tolerance)) +
            ". Times differ between processes by more than within one, and fewer than " +
            std::to_string(fewest_runs) +
            " runs a side\ncannot show by how much. For a close verdict, compare two commands, or "
            "two folders of runs.\n";
  } else {
    text += "The tolerance is " + percent(judge.tolerance(usual_tolerance)) + ".\n";
  }
  const bool settled =
      judge.broken || !judge.open || std::min(runs_before, runs_after) >= most_runs;
  return {!judge.slower && !judge.broken, settled, text};
}

}  // namespace gpt::bench
