#include "core/backends/vulkan/queries.hpp"

#include <algorithm>
#include <utility>

namespace gpt::backend::vulkan {
namespace {

using State = QueryMark::State;

// The most that a pool of timestamps holds on MoltenVK.
constexpr uint32_t queries_per_block = 4096;
constexpr size_t most_runs = 16384;
constexpr size_t least_takes_between_sweeps = 128;

struct Reading {
  uint64_t ticks;
  uint64_t available;
};

thread_local struct {
  int depth;
  const QueryRun* last_read;
} batch;

// How many of the run's slots are among the first `count` of its log.
uint32_t slots_below(const QueryRun& run, uint64_t count) noexcept {
  return static_cast<uint32_t>(std::clamp(count, run.position, run.position + QueryRun::slots) -
                               run.position);
}

void detach(QueryMark& mark) noexcept {
  if (QueryRun* const run = mark.run.load(std::memory_order_relaxed))
    run->marks[mark.slot] = nullptr;
  mark.run.store(nullptr, std::memory_order_release);
}

bool is_pending(const QueryMark* mark) noexcept { return mark && mark->state == State::pending; }

Result time_of(const QueryMark& mark, uint64_t* ticks) noexcept {
  switch (mark.state) {
    case State::written:
      *ticks = mark.ticks;
      return ok;
    case State::pending:
      return not_ready;
    case State::resubmitted:
      return {GPT_ERROR_BAD_TIMESTAMP,
              "the command buffer was submitted twice, so its timestamps are from different "
              "submissions; record it afresh for each one, or use regions and "
              "gpt_vulkan_begin_reusable"};
    default:
      return {GPT_ERROR_NOT_RECORDED,
              "the point's command buffer was discarded before it ran; record the point again"};
  }
}

}  // namespace

// A pool that a command buffer may still write is left to vkDestroyDevice. To destroy it could
// fault the device, and the library can neither see a submission nor wait for one. But the device
// should be idle by now, and so one that a later recording has overtaken was thrown away.
Queries::~Queries() {
  uint64_t reached = 0;
  for (auto& [commands, log] : logs_) {
    // A lost device writes nothing more, and its objects must still be destroyed.
    if (log.executed != log.placed && read(*log.newest).status == GPT_ERROR_DEVICE_LOST)
      reached = placements_;
    if (log.executed == log.placed) reached = std::max(reached, log.latest_placement);
  }
  for (auto& [commands, log] : logs_) {
    if (log.latest_placement <= reached) continue;
    for (const QueryRun* run = log.oldest; run; run = run->next) std::erase(pools_, run->pool);
  }
  for (VkQueryPool pool : pools_) api_.destroy_query_pool(api_.device, pool, nullptr);
}

Result Queries::place(QueryMark& mark, VkCommandBuffer commands, Reads reads) {
  std::unique_lock guard(mutex_);
  detach(mark);
  if (!latest_ || latest_->first != commands) latest_ = &*logs_.try_emplace(commands).first;
  CommandLog& log = latest_->second;
  if (log.executed > log.settled) GPT_TRY(settle(log, log.executed, reads));
  if (log.placed % QueryRun::slots == 0) GPT_TRY(append_run(log, reads));

  QueryRun& run = *log.newest;
  mark.run.store(&run, std::memory_order_relaxed);
  mark.slot = static_cast<uint32_t>(log.placed++ - run.position);
  mark.state = State::pending;
  mark.has_rerun = false;
  run.marks[mark.slot] = &mark;
  log.latest_placement = ++placements_;
  guard.unlock();

  // The bottom stage at both ends: a start at the top would count the tail of earlier work.
  api_.write_timestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, run.pool,
                       run.first_query + mark.slot * views_);
  return ok;
}

Result Queries::discard(VkCommandBuffer commands) noexcept {
  const std::lock_guard guard(mutex_);
  if (commands) {
    auto entry = logs_.find(commands);
    return entry == logs_.end() ? ok : close(entry);
  }
  for (auto entry = logs_.begin(); entry != logs_.end();) GPT_TRY(close(entry));
  return ok;
}

// Needs the lock. A written query is read again, since its command buffer may have run again.
Result Queries::refresh(QueryMark& mark) noexcept {
  QueryRun* const run = mark.run.load(std::memory_order_relaxed);
  if (!run || run == batch.last_read) return ok;
  GPT_TRY(read(*run));
  if (batch.depth > 0) batch.last_read = run;
  return ok;
}

Result Queries::poll(QueryMark& mark, uint64_t* ticks) noexcept {
  if (!mark.run.load(std::memory_order_acquire)) return time_of(mark, ticks);
  const std::lock_guard guard(mutex_);
  GPT_TRY(refresh(mark));
  return time_of(mark, ticks);
}

Result Queries::poll_rerun(QueryMark& mark) noexcept {
  const std::lock_guard guard(mutex_);
  GPT_TRY(refresh(mark));
  if (std::exchange(mark.has_rerun, false)) return ok;
  return mark.run.load(std::memory_order_relaxed) ? not_ready : unsupported;
}

void Queries::clear(QueryMark& mark) noexcept {
  if (!mark.run.load(std::memory_order_acquire)) return;
  const std::lock_guard guard(mutex_);
  detach(mark);
}

void Queries::begin_batch() noexcept { ++batch.depth; }
void Queries::end_batch() noexcept {
  if (--batch.depth == 0) batch.last_read = nullptr;
}

Result Queries::append_run(CommandLog& log, Reads reads) {
  ++takes_since_sweep_;
  if (!first_free_ && (reads == Reads::freely || runs_.size() >= most_runs + resting_runs_) &&
      takes_since_sweep_ >= std::max(least_takes_between_sweeps, runs_in_use_ / 2)) {
    GPT_TRY(sweep());
    GPT_TRY(settle(log, log.executed));
  }
  while (!first_free_) GPT_TRY(add_block());

  QueryRun& run = *std::exchange(first_free_, first_free_->next);
  ++runs_in_use_;
  // On the host and at once: until a reset in the command buffer ran, the old value would show.
  api_.reset_query_pool(api_.device, run.pool, run.first_query, QueryRun::slots * views_);
  run.log = &log;
  run.next = nullptr;
  run.position = log.placed;
  run.written_bits = 0;
  (log.newest ? log.newest->next : log.oldest) = &run;
  log.newest = &run;
  return ok;
}

Result Queries::add_block() {
  const size_t allowed = most_runs + resting_runs_;
  if (runs_.size() >= allowed) {
    return error(GPT_ERROR_LIMIT,
                 "room for %zu timestamps is taken by command buffers that have not run; submit "
                 "them, or call gpt_vulkan_discard for each one that you drop",
                 most_runs * QueryRun::slots);
  }
  VkQueryPoolCreateInfo info{};
  info.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO;
  info.queryType = VK_QUERY_TYPE_TIMESTAMP;
  info.queryCount = queries_per_block;
  pools_.reserve(pools_.size() + 1);
  VkQueryPool pool = VK_NULL_HANDLE;
  GPT_TRY(checked(api_.create_query_pool(api_.device, &info, nullptr, &pool), "vkCreateQueryPool"));
  pools_.push_back(pool);

  const uint32_t per_run = QueryRun::slots * views_;
  for (uint32_t first = 0; first + per_run <= queries_per_block && runs_.size() < allowed;
       first += per_run) {
    first_free_ =
        &runs_.emplace_back(QueryRun{.pool = pool, .first_query = first, .next = first_free_});
  }
  return ok;
}

// Finds out what has run where the application does not ask.
Result Queries::sweep() noexcept {
  takes_since_sweep_ = resting_runs_ = 0;
  for (auto& [commands, log] : logs_) {
    size_t runs = 0;
    const bool has_run = log.executed == log.placed;
    for (QueryRun* run = log.oldest; run; run = run->next, ++runs) {
      if (!has_run) GPT_TRY(read(*run));
    }
    if (log.executed == log.placed) resting_runs_ += runs;
  }
  return ok;
}

// Reads the run's unsettled slots, and gives each written one's time to its mark.
Result Queries::read(QueryRun& run) noexcept {
  CommandLog& log = *run.log;
  const uint32_t begin = slots_below(run, log.settled);
  const uint32_t end = slots_below(run, log.placed);
  if (begin == end) return ok;

  std::array<Reading, QueryRun::slots * most_views> readings;
  const uint32_t count = (end - begin - 1) * views_ + 1;
  GPT_TRY(checked(
      api_.get_query_pool_results(api_.device, run.pool, run.first_query + begin * views_, count,
                                  count * sizeof(Reading), readings.data(), sizeof(Reading),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
      "vkGetQueryPoolResults"));

  bool overwritten = false;
  for (uint32_t slot = begin; slot < end; ++slot) {
    const Reading& reading = readings[(slot - begin) * views_];
    // lavapipe calls a query available, with a zero, while its queue is still writing it.
    if (!reading.available || reading.ticks == 0) continue;
    const uint32_t bit = 1U << slot;
    const bool has_changed = (run.written_bits & bit) && run.ticks[slot] != reading.ticks;
    overwritten |= has_changed;
    run.written_bits |= bit;
    run.ticks[slot] = reading.ticks;
    log.executed = std::max(log.executed, run.position + slot + 1);
    QueryMark* const mark = run.marks[slot];
    if (!mark) continue;
    mark->has_rerun |= has_changed;
    mark->ticks = reading.ticks;
    if (overwritten || mark->state == State::pending)
      mark->state = overwritten ? State::resubmitted : State::written;
  }
  return ok;
}

// The log's first `count` slots will not be written from now on.
Result Queries::settle(CommandLog& log, uint64_t count, Reads reads) noexcept {
  while (log.settled < count) {
    QueryRun& run = *log.oldest;
    const uint32_t end = slots_below(run, count);
    if (std::any_of(run.marks.begin(), run.marks.begin() + end, is_pending)) {
      if (reads != Reads::freely) return ok;
      GPT_TRY(read(run));
    }
    for (uint32_t slot = 0; slot < end; ++slot) {
      QueryMark* const mark = run.marks[slot];
      if (is_pending(mark)) mark->state = State::discarded;
      if (mark) detach(*mark);
    }
    log.settled = run.position + end;
    log.executed = std::max(log.executed, log.settled);
    if (end == QueryRun::slots) free_oldest_run(log);
  }
  return ok;
}

void Queries::free_oldest_run(CommandLog& log) noexcept {
  QueryRun& run = *std::exchange(log.oldest, log.oldest->next);
  if (!log.oldest) log.newest = nullptr;
  run.next = std::exchange(first_free_, &run);
  --runs_in_use_;
}

// Settles a whole log, forgets it and moves `entry` to the next.
Result Queries::close(Logs::iterator& entry) noexcept {
  CommandLog& log = entry->second;
  GPT_TRY(settle(log, log.placed));
  if (log.oldest) free_oldest_run(log);
  latest_ = nullptr;
  entry = logs_.erase(entry);
  return ok;
}

}  // namespace gpt::backend::vulkan
