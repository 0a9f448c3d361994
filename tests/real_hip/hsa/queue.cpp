// Hardware queues. Each has a thread that takes its packets in order, and sleeps for their length.
#include <sys/prctl.h>

#include <bit>
#include <cstdlib>
#include <thread>
#include <vector>

#include "tests/real_hip/hsa/signal.hpp"

using namespace fake_hsa;
using namespace std::chrono_literals;

// The module's own kernels run on the host. Their clock starts at the packet's start.
namespace {
thread_local uint64_t clock_ticks = 0;
uint64_t wall_clock64() { return clock_ticks++; }
template <class Number>
Number atomicAdd(Number* counter, Number more) {
  return std::atomic_ref(*counter).fetch_add(more);
}
}  // namespace
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __device__
#define __global__
// NOLINTEND(bugprone-reserved-identifier)
#define CLOCK_KHZ 100000
#include "core/backends/hip/stamp.hip"

namespace {

using Packet = hsa_kernel_dispatch_packet_t;

constexpr auto barrier_length = 1us;
// The runtime's own fills and copies.
constexpr auto other_kernel_length = 20us;

uint8_t type_of(uint16_t header) { return header & 0xff; }

Time passes_at(hsa_signal_t handle, uint32_t condition, int64_t bound, int64_t mask, Time start) {
  if (handle.handle == 0) return start;
  Signal& signal = Signal::of(handle);
  return std::max(start,
                  signal.await([&] { return satisfies(signal.value() & mask, condition, bound); }));
}

Time kernel_ends_at(const Packet& packet, Time start) {
  const std::string& name = reinterpret_cast<const Kernel*>(packet.kernel_object)->name;
  const auto* const arguments = static_cast<const uint64_t*>(packet.kernarg_address);
  if (name.starts_with("busy_for")) return start + std::chrono::nanoseconds(arguments[0]);
  if (name.starts_with("gputimer_")) {
    Word* const first = reinterpret_cast<Word*>(arguments[0]);
    clock_ticks = as_stamp(start) / (1'000'000 / CLOCK_KHZ);
    name.starts_with("gputimer_clock")
        ? gputimer_clock(first)
        : gputimer_stamp(first, reinterpret_cast<Word*>(arguments[1]), arguments[2]);
    return start + barrier_length;
  }
  if (name.find("streamOpsWait") == std::string::npos) return start + other_kernel_length;

  // hipStreamWaitValue32 passes the word's address first, and the least value third.
  const std::atomic_ref word(*reinterpret_cast<uint32_t*>(arguments[0]));
  while (word < static_cast<uint32_t>(arguments[2])) std::this_thread::sleep_for(50us);
  return std::max(start, Clock::now()) + barrier_length;
}

Time ends_at(const Packet& packet, Time start) {
  if (type_of(packet.header) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
    return kernel_ends_at(packet, start);
  if (type_of(packet.header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC) {
    const auto wait = std::bit_cast<hsa_amd_barrier_value_packet_t>(packet);
    return passes_at(wait.signal, wait.cond, wait.value, wait.mask, start) + barrier_length;
  }
  const auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(packet);
  for (const hsa_signal_t dependency : barrier.dep_signal)
    start = passes_at(dependency, HSA_SIGNAL_CONDITION_EQ, 0, -1, start);
  return start + barrier_length;
}

struct Queue {
  static Queue& of(const hsa_queue_t* queue) {
    return *reinterpret_cast<Queue*>(const_cast<hsa_queue_t*>(queue));
  }

  explicit Queue(uint32_t size) : packets(size), reserved_at(size) {
    for (Packet& packet : packets) packet.header = HSA_PACKET_TYPE_INVALID;
  }

  void run() {
    // By default a sleep may last 50 us too long.
    prctl(PR_SET_TIMERSLACK, 1);
    for (Time free_at;;) {
      const size_t slot = read % packets.size();
      const std::atomic_ref header(packets[slot].header);
      doorbell.await([&] { return closed || type_of(header) != HSA_PACKET_TYPE_INVALID; });
      if (closed) return;
      const Packet packet = packets[slot];
      const Time start = std::max(free_at, reserved_at[slot].load());
      header = HSA_PACKET_TYPE_INVALID;
      ++read;

      free_at = ends_at(packet, start);
      std::this_thread::sleep_until(free_at);
      if (packet.completion_signal.handle == 0) continue;
      Signal& completion = Signal::of(packet.completion_signal);
      completion.abi.start_ts = as_stamp(start);
      completion.abi.end_ts = as_stamp(free_at);
      --completion.value();
      completion.announce(free_at);
    }
  }

  // The runtime reads the queue's address as this.
  amd_queue_t abi{};
  std::vector<Packet> packets;
  std::vector<std::atomic<Time>> reserved_at;
  Signal& doorbell = Signal::create(0);
  std::atomic<uint64_t> written{0};
  std::atomic<uint64_t> read{0};
  std::atomic<bool> closed{false};
};

}  // namespace

hsa_status_t hsa_queue_create(hsa_agent_t, uint32_t size, hsa_queue_type32_t type,
                              void (*)(hsa_status_t, hsa_queue_t*, void*), void*, uint32_t,
                              uint32_t, hsa_queue_t** out) {
  static std::atomic<uint64_t> made{0};
  auto* const queue = new Queue(size);
  *out = &queue->abi.hsa_queue;
  (*out)->type = type;
  (*out)->features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
  (*out)->base_address = queue->packets.data();
  (*out)->doorbell_signal = queue->doorbell.handle();
  (*out)->size = size;
  (*out)->id = made++;
  std::thread(&Queue::run, queue).detach();
  return success;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  Queue::of(queue).closed = true;
  Queue::of(queue).doorbell.announce(Clock::now());
  return success;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* handle, uint64_t count) {
  Queue& queue = Queue::of(handle);
  const uint64_t first = queue.written.fetch_add(count);
  const Time now = Clock::now();
  for (uint64_t index = first; index < first + count; ++index)
    queue.reserved_at[index % queue.packets.size()] = now;
  return first;
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* queue) {
  return Queue::of(queue).written;
}
uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* queue) {
  return Queue::of(queue).read;
}
uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* queue) {
  return Queue::of(queue).read;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t*, hsa_amd_queue_priority_t) { return success; }
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t*, int) { return success; }
hsa_status_t hsa_amd_profiling_async_copy_enable(bool) { return success; }
