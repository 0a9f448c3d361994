// A sample is queued as: flush, gate, mark, mark, work, mark. The first two marks are the empty
// pair, which is thus measured in the very conditions of the work.
#include <algorithm>

#include "core/bench/gatekeeper.hpp"
#include "core/bench/sampler.hpp"

namespace gpt::bench {
namespace {

class DeviceSampler final : public Sampler {
 public:
  DeviceSampler(std::shared_ptr<Timer> timer, uint64_t flush_bytes)
      : timer_(std::move(timer)), flush_bytes_(flush_bytes) {}

  void prepare(const Order& order) override {
    if (order.probe) check(device_.module().drain());
  }

  void start(const Order& order) override {
    const backend::Stream& stream = *timer_->stream;
    if (flush_bytes_ != 0 && !order.first_call) {
      check(device_.module().flush_cache(stream, flush_bytes_));
    }
    const bool refused = order.gated && !gatekeeper_.close(stream, order.gate_timeout_ns);
    gate_outcome_ = refused ? outcome::gate_refused : outcome::good;
    device_.place(*before_, stream);
    device_.place(*start_, stream);
    hold_ns_ = order.hold_ns;
    probing_ = order.probe;
    elsewhere_ = elsewhere::nothing;
    started_ns_ = os::now_ns();
  }

  void stop() override {
    host_ns_ = os::now_ns() - started_ns_;
    device_.place(*stop_, *timer_->stream);
    // A spin, because that is what a slower rival's host code does meanwhile.
    while (os::now_ns() - started_ns_ < hold_ns_) continue;
    if (!gatekeeper_.open()) gate_outcome_ = outcome::gate_opened;
    if (probing_) seen_running_ns_ = os::now_ns();
  }

  void abandon() noexcept override { gatekeeper_.open(); }

  bool wait(int64_t timeout_ns) override {
    const auto ended = [&] {
      return probing_ ? probe(timeout_ns) : device_.wait(*stop_, timeout_ns);
    };
    return unless_stamps_are_bad(ended).value_or(true);
  }

  Reading read() override {
    Reading reading = unless_stamps_are_bad([&] {
                        return Reading{.ns = ns_between(start_, stop_),
                                       .empty_ns = ns_between(before_, start_),
                                       .host_ns = static_cast<double>(host_ns_)};
                      }).value_or(Reading{.outcome = outcome::bad_timestamp});
    if (reading.ns < 0) reading.outcome = outcome::bad_timestamp;
    reading.outcome = std::max(reading.outcome, gate_outcome_);
    reading.elsewhere = elsewhere_;
    return reading;
  }

 private:
  // Work that outlasts the sample makes a drain slower than one that finds nothing. The
  // wait for the sample is a spin, as such work could end while a sleeping thread wakes.
  bool probe(int64_t timeout_ns) {
    for (const int64_t began_ns = os::now_ns();;) {
      const int64_t now_ns = os::now_ns();
      if (device_.poll(*stop_)) break;
      seen_running_ns_ = now_ns;
      if (timeout_ns >= 0 && now_ns - began_ns >= timeout_ns) return false;
    }
    probing_ = false;
    const int64_t ended_ns = os::now_ns();
    check(device_.module().drain());
    const int64_t drained_ns = os::now_ns();
    const int64_t idle_drain_ns = longest_idle_drain_ns();

    constexpr int64_t least_ns = 20'000;
    if (drained_ns - ended_ns > least_ns + 2 * idle_drain_ns) {
      elsewhere_ = elsewhere::work;
    } else if (std::max(ended_ns - seen_running_ns_, idle_drain_ns) > least_ns) {
      elsewhere_ = elsewhere::unsure;
    }
    return true;
  }

  // Each follows a finished mark, as the sample's own drain does: on a stream that has been used
  // since the last drain, HIP 6 queues a command of its own and waits for that.
  int64_t longest_idle_drain_ns() {
    constexpr int tries = 3;
    const MarkRef mark(timer_->device);
    int64_t longest_ns = 0;
    for (int attempt = 0; attempt < tries; ++attempt) {
      device_.place(*mark, *timer_->stream);
      while (!device_.poll(*mark)) continue;
      const int64_t began_ns = os::now_ns();
      check(device_.module().drain());
      longest_ns = std::max(longest_ns, os::now_ns() - began_ns);
    }
    return longest_ns;
  }

  // One false stamp spoils one sample, not the bench.
  template <class Read>
  static auto unless_stamps_are_bad(Read read) -> std::optional<decltype(read())> {
    try {
      return read();
    } catch (const Failure& failure) {
      if (failure.status() != GPT_ERROR_BAD_TIMESTAMP) throw;
      return std::nullopt;
    }
  }

  double ns_between(const MarkRef& from, const MarkRef& to) {
    return static_cast<double>(device_.await_elapsed_ns(*from, *to));
  }

  const std::shared_ptr<Timer> timer_;
  Device& device_ = *timer_->device;
  const uint64_t flush_bytes_;
  const MarkRef before_{timer_->device};
  const MarkRef start_{timer_->device};
  const MarkRef stop_{timer_->device};
  // After the marks, so that it opens before they go: OpenCL forbids releases behind a closed gate.
  Gatekeeper gatekeeper_{device_};

  double gate_outcome_ = outcome::good;
  int64_t started_ns_ = 0;
  int64_t host_ns_ = 0;
  int64_t hold_ns_ = 0;
  bool probing_ = false;
  int64_t seen_running_ns_ = 0;
  double elsewhere_ = elsewhere::nothing;
};

}  // namespace

std::unique_ptr<Sampler> make_device_sampler(std::shared_ptr<Timer> timer, uint64_t flush_bytes) {
  return std::make_unique<DeviceSampler>(std::move(timer), flush_bytes);
}

}  // namespace gpt::bench
