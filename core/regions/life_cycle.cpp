#include "core/regions/life_cycle.hpp"

#include <cctype>
#include <cstdio>

#include "core/base/per_process.hpp"
#include "core/format/text.hpp"
#include "core/io/output.hpp"
#include "core/io/path.hpp"
#include "core/regions/region_registry.hpp"
#include "core/report/formats.hpp"
#include "core/trace/recording.hpp"

namespace gpt::regions {
namespace {

// How long a hung device, driver or disk may each keep the process from ending.
constexpr int64_t patience_ns = 2'000'000'000;

struct Outputs {
  SpinLock lock;
  std::atomic<bool> started{false};
  // From GPUTIMER_REPORT. It is empty if there is none, and does not change once started.
  std::string report_pattern;
  SpinLock saving;
  size_t saved_table_hash = 0;
  std::atomic<bool> has_waited_at_exit{false};
};

constinit PerProcess<Outputs> outputs;

bool regions_allowed_by_environment() {
  const char* setting = os::environment("GPUTIMER_REGIONS");
  if (!setting) return true;
  std::string word;
  for (const unsigned char letter : std::string_view(setting)) {
    if (!std::isspace(letter)) word += static_cast<char>(std::tolower(letter));
  }
  if (word == "off" || word == "0" || word == "false" || word == "no") return false;
  if (word == "on" || word == "1" || word == "true" || word == "yes" || word.empty()) return true;
  fail(GPT_ERROR_INVALID_ARGUMENT, "GPUTIMER_REGIONS is \"%.40s\"; set it to on or off",
       format::printable(setting).c_str());
}

void warn(const char* problem) noexcept {
  std::fprintf(stderr, "gputimer: the report is missing: %s\n", problem);
}

// On a thread that can be left behind, since any call to a driver may hang.
void harvest_within(int64_t wait_ns, bool at_exit) noexcept {
  try {
    auto waiting = all_regions();
    std::erase_if(waiting, [&](const auto& regions) {
      return regions->pending() == 0 && !regions->has_replays() && !regions->has_command_buffers();
    });
    if (waiting.empty()) return;
    process::run_within(patience_ns + patience_ns / 8, [waiting, wait_ns, at_exit] {
      for (const auto& regions : waiting) {
        // A program that leaves its timer behind may still have destroyed a borrowed device.
        if (at_exit && regions->has_command_buffers()) regions->abandon_pending();
      }
      harvest(std::nullopt, wait_ns);
    });
  } catch (const std::exception&) {
    // What could not be read stays pending, and is shown so.
  }
}

// With no file to write, it only reads what is finished, for a report from a later exit handler.
void harvest_at_exit() noexcept {
  Outputs* const state = outputs.if_made();
  if (!state || !state->started || state->has_waited_at_exit.exchange(true)) return;
  harvest_within(trace::is_running() || !state->report_pattern.empty() ? patience_ns : 0, true);
}

void save_report(Outputs& state) {
  Report report;
  snapshot(std::nullopt, false, report);
  // Most workers only import the code that makes a timer.
  if (report.rows().empty() && !io::this_process().ancestry.founder.empty()) return;
  const std::string table = to_table(report);
  // A worker may get here from gpt_flush, from a signal and at exit, and from two of them at once.
  const std::lock_guard guard(state.saving);
  const size_t hash = std::hash<std::string>()(table);
  if (std::exchange(state.saved_table_hash, hash) == hash) return;
  if (state.report_pattern == "-") {
    const int32_t rank = report.provenance.job.rank;
    const std::string heading = rank < 0 ? "" : "rank " + std::to_string(rank) + "\n";
    return void(std::fputs((heading + table).c_str(), stderr));
  }
  const std::string pattern = io::distinct_pattern(state.report_pattern);
  io::Output({pattern, io::FileKind::report, report.provenance.job, true})
      .finish(to_text(report, format_named_by(pattern).value_or(GPT_FORMAT_JSON)));
}

void save_report_in_time() noexcept {
  Outputs* const state = outputs.if_made();
  if (!state || !state->started || state->report_pattern.empty()) return;
  try {
    // The largest report takes seconds to write.
    const bool finished = process::run_within(2 * patience_ns, [state] { save_report(*state); });
    if (!finished) warn("its file could not be written in time; choose another disk");
  } catch (const std::exception& problem) {
    warn(problem.what());
  }
}

void finish_at_exit() noexcept {
  save_report_in_time();
  trace::stop_at_exit(patience_ns);
}

void watch_for_exit() noexcept {
  process::before_drivers_exit(harvest_at_exit);
  os::after_exit_handlers(finish_at_exit);
}

}  // namespace

void configure(Timer& timer) {
  timer.regions_allowed = regions_allowed_by_environment();
  timer.regions_enabled.store(timer.regions_allowed, std::memory_order_relaxed);
}

void start_outputs_from_environment() {
  Outputs& state = outputs.get();
  if (state.started.load(std::memory_order_acquire)) return;
  const std::lock_guard guard(state.lock);
  if (state.started) return;
  // Regions on devices take the host's times from this clock too.
  cpu_clock.start();
  if (const char* setting = os::environment("GPUTIMER_REPORT"); setting && *setting) {
    // The program may change its folder before it ends.
    state.report_pattern =
        std::string_view(setting) == "-" ? setting : io::absolute_pattern(setting);
  }
  watch_for_exit();
  trace::start_from_environment();
  state.started = true;
  // A pool ends its workers so, even after they have done all their work.
  const bool has_outputs = trace::is_running() || !state.report_pattern.empty();
  if (has_outputs && !io::this_process().ancestry.founder.empty())
    os::before_termination(flush_outputs);
}

void start_trace(std::string_view pattern) {
  cpu_clock.start();
  watch_for_exit();
  // A replay has no host time by which the trace could tell that it came too early.
  for (const auto& regions : all_regions()) {
    if (regions->has_replays()) regions->harvest();
  }
  trace::start(pattern);
}

void stop_trace(Progress progress) {
  if (!trace::is_running()) return;
  try {
    harvest(std::nullopt, -1, progress);
  } catch (...) {
    trace::stop({});
    throw;
  }
  trace::stop(progress);
}

void flush_outputs() noexcept {
  const Outputs* const state = outputs.if_made();
  if (!trace::is_running() && !(state && state->started && !state->report_pattern.empty())) return;
  harvest_within(patience_ns, false);
  save_report_in_time();
  trace::flush(patience_ns);
}

}  // namespace gpt::regions
