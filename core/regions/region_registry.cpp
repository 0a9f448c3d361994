#include "core/regions/region_registry.hpp"

#include <list>

#include "core/base/per_process.hpp"
#include "core/regions/life_cycle.hpp"

namespace gpt::regions {
namespace {

struct Registry {
  using List = std::list<std::shared_ptr<TimerRegions>>;

  SpinLock lock;
  // In order of first use.
  List live;
  std::unordered_map<uint64_t, List::iterator> by_timer;
  // Of destroyed timers whose regions are still pending.
  List lingering;
  size_t review_at_size = 1;
  Report retired;
  int64_t since_ns = os::now_ns();
};

constinit PerProcess<Registry> registry;

// Needs the lock.
void fold_settled(Registry& all) {
  for (auto regions = all.lingering.begin(); regions != all.lingering.end();) {
    if (!(*regions)->is_settled()) {
      ++regions;
      continue;
    }
    Report report;
    spans::OpenSpans none;
    (*regions)->write_to(report, none, nullptr);
    all.retired.absorb(report, 4 * GPT_MAX_PATHS);
    regions = all.lingering.erase(regions);
  }
}

// Without `harvests` it calls no driver.
void review_lingering(Registry& all, bool harvests) {
  constexpr size_t most_lingering = 4096;
  std::unique_lock guard(all.lock);
  fold_settled(all);
  if (!harvests)
    return void(all.review_at_size = std::max(all.review_at_size, all.lingering.size() + 1));
  const std::vector waiting(all.lingering.begin(), all.lingering.end());
  guard.unlock();
  for (size_t index = 0; index < waiting.size(); ++index) {
    waiting[index]->harvest();
    if (waiting.size() - index > most_lingering) waiting[index]->abandon_pending();
  }
  guard.lock();
  fold_settled(all);
  all.review_at_size = 2 * all.lingering.size() + 1;
}

void flush_all(spans::OpenSpans& open) {
  for (const auto& regions : all_regions()) regions->flush(open);
}

// False if the deadline passed.
bool wait_for(const Outstanding::Awaited& awaited, int64_t deadline_ns, Progress progress,
              double done) {
  constexpr int64_t progress_period_ns = 50'000'000;
  const auto& [mark, ended_ns] = awaited;
  Device& device = mark.device();
  const int64_t longest_ns = device.traits().longest_wait_ns;
  const int64_t given_up_ns = longest_ns > 0 ? ended_ns + longest_ns : INT64_MAX;
  const int64_t until_ns = std::min(deadline_ns, given_up_ns);
  try {
    if (until_ns == INT64_MAX && !progress.function) return device.wait(*mark, -1);
    for (int64_t left_ns; (left_ns = until_ns - os::now_ns()) > 0; progress(done)) {
      if (device.wait(*mark, std::min(left_ns, progress_period_ns))) return true;
    }
    return given_up_ns < deadline_ns;
  } catch (const Failure&) {
    // The harvest meets the same failure, and counts it.
    return true;
  }
}

}  // namespace

std::shared_ptr<TimerRegions> regions_of(uint64_t timer_id) {
  // A forked child may make no timer of its own.
  start_outputs_from_environment();
  spans::add_source(flush_all);
  Registry& all = registry.get();
  std::shared_ptr<Timer> timer;
  const std::lock_guard guard(all.lock);
  // Checked under the lock, so that `retire` finds whatever is made here.
  timer = timers.get(timer_id);
  if (const auto found = all.by_timer.find(timer_id); found != all.by_timer.end()) {
    return *found->second;
  }
  Registry::List fresh{std::make_shared<TimerRegions>(timer_id, timer)};
  all.by_timer.emplace(timer_id, fresh.begin());
  all.live.splice(all.live.end(), fresh);
  return all.live.back();
}

std::vector<std::shared_ptr<TimerRegions>> all_regions() {
  Registry& all = registry.get();
  const std::lock_guard guard(all.lock);
  std::vector found(all.lingering.begin(), all.lingering.end());
  found.insert(found.end(), all.live.begin(), all.live.end());
  return found;
}

void retire(uint64_t timer_id) noexcept {
  Registry* const all = registry.if_made();
  if (!all) return;
  std::unique_lock guard(all->lock);
  const auto found = all->by_timer.find(timer_id);
  if (found == all->by_timer.end()) return;
  const std::shared_ptr<TimerRegions> regions = *found->second;
  all->lingering.splice(all->lingering.end(), all->live, found->second);
  all->by_timer.erase(found);
  const bool reviews = all->lingering.size() >= all->review_at_size;
  guard.unlock();
  regions->close();
  try {
    if (reviews) review_lingering(*all, regions->is_on_device());
  } catch (const std::bad_alloc&) {
    // They stay in the list, and in the report, until the next review.
  }
  spans::catch_up_if_needed();
}

void harvest(std::optional<uint64_t> timer_id, int64_t timeout_ns, Progress progress) {
  const int64_t deadline_ns = timeout_ns < 0 ? INT64_MAX : saturated_sum(os::now_ns(), timeout_ns);
  const auto chosen = timer_id ? std::vector{regions_of(*timer_id)} : all_regions();
  const uint64_t until_ticks = cpu_clock.read();
  for (bool waits = timeout_ns != 0;;) {
    Outstanding outstanding;
    outstanding.until_ticks = until_ticks;
    for (const auto& regions : chosen) regions->harvest(waits ? &outstanding : nullptr);
    const auto& marks = outstanding.marks;
    if (marks.empty() && !outstanding.unlisted) break;
    for (size_t index = 0; waits && index < marks.size(); ++index) {
      const double done = static_cast<double>(index) / static_cast<double>(marks.size());
      waits = wait_for(marks[index], deadline_ns, progress, done);
    }
    if (!marks.empty()) continue;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    progress(0);
    waits = os::now_ns() < deadline_ns;
  }
}

void snapshot(std::optional<uint64_t> timer_id, bool reset, Report& report) {
  std::vector<std::shared_ptr<TimerRegions>> chosen;
  Registry& all = registry.get();
  std::unique_lock guard(all.lock, std::defer_lock);
  if (timer_id) {
    chosen = {regions_of(*timer_id)};
  } else {
    guard.lock();
    fold_settled(all);
    report.absorb(all.retired);
    chosen.assign(all.lingering.begin(), all.lingering.end());
    chosen.insert(chosen.end(), all.live.begin(), all.live.end());
  }
  spans::OpenSpans open;
  TimerRegions::Held held;
  for (const auto& regions : chosen) regions->write_to(report, open, reset ? &held : nullptr);
  const int64_t now_ns = os::now_ns();
  report.sign(timer_id.value_or(0), timer_id ? chosen[0]->since_ns() : all.since_ns, now_ns);
  name_open_spans(open, report);
  report.finish();
  if (!reset) return;
  if (!timer_id) {
    all.retired = Report();
    all.since_ns = now_ns;
  }
  for (const auto& regions : chosen) regions->reset(now_ns);
}

}  // namespace gpt::regions
