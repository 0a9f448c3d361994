#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/backends/events/vendor.hpp"

namespace gpt::backend::events {

// A gate is a stream's wait for a word to reach a number. The number only grows, so a word can
// serve its next gate while the device has yet to pass the last.
template <class Context>
class Gates {
 public:
  // The context is current.
  Result create(Context& context, Gate** out) noexcept {
    Counter* counter = nullptr;
    GPT_TRY(contained([&] { return take(context, &counter); }));
    ++counter->opens_at;
    *out = counter;
    return ok;
  }

  // The context is current.
  static Result close(Context& context, void* stream, Gate* gate) noexcept {
    const Counter& counter = *static_cast<Counter*>(gate);
    return context.wait_for_word(stream, counter.word, counter.opens_at);
  }

  // No driver call and no lock: the thread that closed the gate may be stuck holding either.
  static void open(Gate* gate) noexcept {
    const Counter& counter = *static_cast<Counter*>(gate);
    std::atomic_ref(*counter.word.host).store(counter.opens_at);
  }

  static void release(Gate* gate) noexcept {
    // The vendors compare differently past this number, so a word that reaches it is retired.
    constexpr uint32_t last_number = INT32_MAX;
    Counter& counter = *static_cast<Counter*>(gate);
    counter.taken.store(counter.opens_at == last_number, std::memory_order_release);
  }

  // The context is current.
  void free_words(Context& context) noexcept {
    for (const Counter& counter : counters_) {
      if (counter.word.host) context.free_word(counter.word);
    }
  }

 private:
  struct Counter : Gate {
    SharedWord word;
    uint32_t opens_at = 0;
    std::atomic<bool> taken{true};
  };

  Result take(Context& context, Counter** out) {
    Counter& counter = take_counter();
    if (!counter.word.host) {
      const Result result = context.allocate_word(&counter.word);
      if (result.status != GPT_OK) {
        release(&counter);
        return result;
      }
      *counter.word.host = 0;
    }
    *out = &counter;
    return ok;
  }

  Counter& take_counter() {
    const std::lock_guard guard(mutex_);
    for (Counter& counter : counters_) {
      if (!counter.taken.exchange(true, std::memory_order_acquire)) return counter;
    }
    return counters_.emplace_back();
  }

  std::mutex mutex_;
  std::deque<Counter> counters_;
};

}  // namespace gpt::backend::events
