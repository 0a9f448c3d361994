// One bench: it keeps the caller's calls in order, and joins a sampler to the policy.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "core/bench/energy.hpp"
#include "core/bench/results.hpp"
#include "core/bench/sampler.hpp"
#include "core/device/sensors.hpp"

namespace gpt::bench {

// Each method is its C namesake, with exceptions.
class Bench {
 public:
  Bench(uint64_t timer_id, const gpt_bench_options& options);

  void add(const gpt_bench_candidate& given);
  gpt_bench_step next();
  void start();
  void stop();
  bool wait(int64_t timeout_ns);
  void fail_candidate(std::string_view reason);
  [[nodiscard]] size_t count() const noexcept { return candidates_.size(); }
  [[nodiscard]] ResultList results() const;

 private:
  enum class State : uint8_t {
    adding,
    ordered,
    started,
    stopped,
    checking,
    failed,
    sharing,
    shared,
    broken,
    done
  };

  void require(State state, const char* call) const;
  [[noreturn]] void fail_out_of_order(const char* call) const;
  void require_timer() const;
  // The caller has not been told, and goes on with the step.
  [[nodiscard]] bool failed_at_start() const noexcept {
    return state_ == State::failed && options_.on_error == GPT_ON_ERROR_RECORD;
  }
  template <class Step>
  void run_or_abandon(Step step);
  template <class Step>
  bool survives(Step step);
  bool gather();
  void read_sensors(Reading& reading);
  void hand_to_policy();
  void finish();

  const uint64_t timer_id_;
  const Slot& timer_entry_ = timers.entry(timer_id_);
  gpt_bench_options options_;
  const gpt_timer_info timer_info_;
  const int64_t created_ns_ = os::now_ns();
  Instrument instrument_;
  std::unique_ptr<Sampler> sampler_;

  // Null on most devices.
  std::unique_ptr<Sensors> sensors_;
  SensorReading sensed_;
  double next_sensing_ns_ = 0;
  EnergyMeter meter_;

  std::vector<Candidate> candidates_;
  std::unordered_set<std::string> names_;
  State state_ = State::adding;
  // The instrument, and then each reading, on its way to the policy by way of the other ranks.
  std::array<double, sizeof(Reading) / sizeof(double)> message_{};
  std::optional<Policy> policy_;
  Order order_;
  std::optional<Results> results_;
};

// What a gpt_bench names.
class BenchHandle {
 public:
  static constexpr Kind kind = Kind::bench;
  static constexpr const char* noun = "bench";

  BenchHandle(uint64_t timer_id, const gpt_bench_options& options)
      : bench_(std::in_place, timer_id, options) {}
  explicit BenchHandle(Results loaded) : loaded_(std::move(loaded)) {}

  // Throws if the results were loaded.
  Bench& running();
  [[nodiscard]] size_t count() const { return bench_ ? bench_->count() : loaded_.all().size(); }
  [[nodiscard]] const gpt_bench_result& result(size_t index) const;

  // Held around each call.
  SpinLock lock;

 private:
  std::optional<Bench> bench_;
  Results loaded_;
};

inline constinit SharedTable<BenchHandle> benches;

}  // namespace gpt::bench
