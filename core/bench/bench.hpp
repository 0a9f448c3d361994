// One bench: it keeps the caller's calls in order, and joins a sampler to the policy.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "core/bench/results.hpp"
#include "core/bench/sampler.hpp"

namespace gpt::bench {

// Each method is its C namesake, with exceptions.
class Bench {
 public:
  static constexpr Kind kind = Kind::bench;
  static constexpr const char* noun = "bench";

  Bench(uint64_t timer_id, const gpt_bench_options& options);

  void add(std::string_view name, double bytes, double flops);
  gpt_bench_step next();
  void start();
  void stop();
  bool wait(int64_t timeout_ns);
  void fail_candidate(std::string_view reason);
  [[nodiscard]] const gpt_bench_result& result(size_t candidate) const;

  // Held around each call.
  SpinLock lock;

 private:
  enum class State : uint8_t { adding, ordered, started, stopped, failed, sharing, shared, done };

  void require(State state, const char* call) const;
  [[noreturn]] void fail_out_of_order(const char* call) const;
  void require_timer() const;
  template <class Step>
  void run_or_abandon(Step step);
  void gather();
  void hand_to_policy();

  const uint64_t timer_id_;
  const Slot& timer_entry_ = timers.entry(timer_id_);
  const gpt_bench_options options_;
  const gpt_timer_info timer_info_;
  const int64_t created_ns_ = os::now_ns();
  Instrument instrument_;
  std::unique_ptr<Sampler> sampler_;

  std::vector<Candidate> candidates_;
  std::unordered_set<std::string> names_;
  State state_ = State::adding;
  // The instrument, and then each reading, on its way to the policy by way of the other ranks.
  std::array<double, 5> message_{};
  std::optional<Policy> policy_;
  Order order_;
  std::optional<Results> results_;
};

inline constinit SharedTable<Bench> benches;

}  // namespace gpt::bench
