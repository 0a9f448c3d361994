// Hands out timestamp queries, reads them and takes them back.
//
// An unwritten query may be in a command buffer that is running, is yet to be submitted, or was
// thrown away, and polling cannot tell which. To reuse it on a guess would let a late write pass
// for another mark's time. So a query belongs to its command buffer, not to its mark, until it is
// settled: known never to be written again. There are two ways to know.
//
//  1. The command buffer takes a mark after one of its queries was seen written. It has been begun
//     afresh, so that query and all earlier ones are from recordings that no longer exist.
//  2. The application discards it.
//
// That it has run and then lain idle proves nothing, since it may be submitted again. One that was
// freed keeps its queries until the driver gives its handle to another.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory_resource>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/backends/vulkan/api.hpp"

namespace gpt::backend::vulkan {

struct QueryRun;
struct CommandLog;

struct QueryMark : Mark {
  enum class State : uint8_t { blank, pending, written, discarded, resubmitted };

  // A mark keeps its query until that is settled. After that it can be used without the lock.
  std::atomic<QueryRun*> run{nullptr};
  uint32_t slot = 0;
  State state = State::blank;
  bool has_rerun = false;
  uint64_t ticks = 0;
};

// Consecutive slots of one command buffer, which are reset and read in one call. A slot is one
// query for each view, of which the first has the time.
struct QueryRun {
  static constexpr uint32_t slots = 16;

  VkQueryPool pool = VK_NULL_HANDLE;
  uint32_t first_query = 0;
  CommandLog* log = nullptr;
  // The log's next run, or the next free one.
  QueryRun* next = nullptr;
  // How many slots the log had before this run.
  uint64_t position = 0;
  uint32_t written_bits = 0;
  std::array<uint64_t, slots> ticks{};
  std::array<QueryMark*, slots> marks{};
};

// The slots of one command buffer handle, in the order of recording, across its recordings.
struct CommandLog {
  QueryRun* oldest = nullptr;
  QueryRun* newest = nullptr;
  // Counts of slots, with settled <= executed <= placed. `executed` ends at the last one that was
  // seen written.
  uint64_t settled = 0;
  uint64_t executed = 0;
  uint64_t placed = 0;
  // Of all the logs' slots, how many had been placed with this one's last.
  uint64_t latest_placement = 0;
};

class Queries {
 public:
  static constexpr uint32_t most_views = 32;

  // When a placement may read queries, to find some to reuse.
  enum class Reads : uint8_t { freely, at_the_limit };

  Queries(const DeviceApi& api, uint32_t views) : api_(api), views_(views) {}
  ~Queries();

  // May throw std::bad_alloc.
  Result place(QueryMark& mark, VkCommandBuffer commands, Reads reads);
  Result discard(VkCommandBuffer commands) noexcept;
  Result poll(QueryMark& mark, uint64_t* ticks) noexcept;
  Result poll_rerun(QueryMark& mark) noexcept;
  // Lets go of a mark's query, which stays with its command buffer.
  void clear(QueryMark& mark) noexcept;

  // Between these, a thread's polls of one run in a row share one reading.
  static void begin_batch() noexcept;
  static void end_batch() noexcept;

 private:
  using Logs = std::pmr::unordered_map<VkCommandBuffer, CommandLog>;

  Result append_run(CommandLog& log, Reads reads);
  Result add_block();
  Result sweep() noexcept;
  Result refresh(QueryMark& mark) noexcept;
  Result read(QueryRun& run) noexcept;
  Result settle(CommandLog& log, uint64_t count, Reads reads = Reads::freely) noexcept;
  void free_oldest_run(CommandLog& log) noexcept;
  Result close(Logs::iterator& entry) noexcept;

  const DeviceApi api_;
  const uint32_t views_;

  // Also keeps a reset and a read of the same query apart, as Vulkan requires.
  std::mutex mutex_;
  std::pmr::unsynchronized_pool_resource log_memory_;
  Logs logs_{&log_memory_};
  // Saves the look-up while one command buffer takes many marks.
  Logs::value_type* latest_ = nullptr;
  std::vector<VkQueryPool> pools_;
  std::deque<QueryRun> runs_;
  QueryRun* first_free_ = nullptr;
  size_t runs_in_use_ = 0;
  // Those of command buffers that had run at the last sweep. They do not count against the limit.
  size_t resting_runs_ = 0;
  uint64_t placements_ = 0;
  // Spaces the sweeps out, so that each run that is taken pays for a bounded share of one.
  size_t takes_since_sweep_ = 0;
};

}  // namespace gpt::backend::vulkan
