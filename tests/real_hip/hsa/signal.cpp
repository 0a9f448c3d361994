#include "tests/real_hip/hsa/signal.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <thread>

namespace fake_hsa {
namespace {

// A queue's thread may still be announcing a signal that its waiter has destroyed, so none is
// freed.
std::mutex retired_mutex;
std::deque<Signal*>& retired = *new std::deque<Signal*>;

struct Handler {
  Signal* signal;
  hsa_signal_condition_t condition;
  int64_t bound;
  hsa_amd_signal_handler function;
  void* argument;
};

// The real library has one thread for all handlers too, which is why a slow callback on one stream
// holds up the runtime's bookkeeping on the others.
class HandlerThread {
 public:
  static HandlerThread& get() {
    static HandlerThread& only = *new HandlerThread;
    return only;
  }

  void add(const Handler& handler) {
    ++handler.signal->handlers;
    const std::lock_guard guard(mutex_);
    waiting_.push_back(handler);
    look_again_.notify_one();
  }

  void wake() {
    const std::lock_guard guard(mutex_);
    look_again_.notify_one();
  }

 private:
  HandlerThread() {
    std::thread([this] {
      for (;;) {
        const Handler due = take_due();
        --due.signal->handlers;
        if (due.function(due.signal->value(), due.argument)) add(due);
      }
    }).detach();
  }

  Handler take_due() {
    for (std::unique_lock lock(mutex_);; look_again_.wait(lock)) {
      const auto found = std::ranges::find_if(waiting_, [](const Handler& handler) {
        return satisfies(handler.signal->value(), handler.condition, handler.bound);
      });
      if (found == waiting_.end()) continue;
      const Handler due = *found;
      waiting_.erase(found);
      return due;
    }
  }

  std::mutex mutex_;
  std::condition_variable look_again_;
  std::list<Handler> waiting_;
};

}  // namespace

bool satisfies(int64_t value, uint32_t condition, int64_t bound) {
  if (condition == HSA_SIGNAL_CONDITION_EQ) return value == bound;
  if (condition == HSA_SIGNAL_CONDITION_NE) return value != bound;
  return (value < bound) == (condition == HSA_SIGNAL_CONDITION_LT);
}

Signal& Signal::create(int64_t value) {
  const std::lock_guard guard(retired_mutex);
  if (retired.empty()) retired.push_back(new Signal);
  Signal& signal = *retired.front();
  retired.pop_front();
  signal.abi.start_ts = signal.abi.end_ts = 0;
  signal.stored_to_directly = false;
  signal.value() = value;
  return signal;
}

void Signal::announce(Time changed_at) {
  {
    const std::lock_guard guard(mutex_);
    changed_at_ = changed_at;
  }
  changed_.notify_all();
  if (handlers > 0) HandlerThread::get().wake();
}

}  // namespace fake_hsa

using namespace fake_hsa;

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*,
                               hsa_signal_t* out) {
  return answer(out, Signal::create(value).handle());
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*, uint64_t,
                                   hsa_signal_t* out) {
  return answer(out, Signal::create(value).handle());
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  const std::lock_guard guard(retired_mutex);
  if (signal.handle != 0) retired.push_back(&Signal::of(signal));
  return success;
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
  return Signal::of(signal).value();
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  Signal::of(signal).value() = value;
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  Signal::of(signal).value() = value;
  Signal::of(signal).announce(Clock::now());
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_store_relaxed(signal, value);
}

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  Signal::of(signal).value() += value;
  Signal::of(signal).announce(Clock::now());
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_add_relaxed(signal, -value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t bound, uint64_t timeout_ns,
                                             hsa_wait_state_t) {
  const std::chrono::nanoseconds timeout(std::min<uint64_t>(timeout_ns, INT64_MAX / 2));
  Signal& signal = Signal::of(handle);
  int64_t seen = 0;
  signal.await([&] { return satisfies(seen = signal.value(), condition, bound); },
               Clock::now() + timeout);
  return seen;
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t** out) {
  Signal::of(signal).stored_to_directly = true;
  *out = &Signal::of(signal).abi.value;
  return success;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t bound, hsa_amd_signal_handler function,
                                          void* argument) {
  HandlerThread::get().add({&Signal::of(signal), condition, bound, function, argument});
  return success;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* out) {
  out->start = Signal::of(signal).abi.start_ts;
  out->end = Signal::of(signal).abi.end_ts;
  return success;
}
