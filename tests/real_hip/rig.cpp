#include "tests/conformance/rig.hpp"

#include <cmath>
#include <deque>
#include <tuple>

#include "tests/real_hip/application.hpp"

namespace test {
namespace {

hipStream_t stream_of_second_device() {
  hip::must(hipSetDevice(1));
  hipStream_t stream = hip::make_stream();
  hip::must(hipSetDevice(0));
  return stream;
}

class RealHipRig final : public Rig {
 public:
  ~RealHipRig() override {
    holds_.clear();
    for (hipStream_t stream : streams_) {
      std::ignore = hipStreamSynchronize(stream);
      std::ignore = hipStreamDestroy(stream);
    }
  }

  [[nodiscard]] Features features() const override { return {}; }
  [[nodiscard]] const char* device() const override { return "hip"; }
  void* stream(Lane lane) override { return of(lane); }
  void launch(Lane lane, int64_t ns) override { hip::launch(of(lane), ns); }

  Command launch_with_events(Lane lane, int64_t ns) override {
    hipEvent_t start = hip::recorded_event(of(lane));
    launch(lane, ns);
    return {start, hip::recorded_event(of(lane))};
  }

  int64_t own_ns(const Command& command) override {
    float ms = 0;
    hip::must(hipEventElapsedTime(&ms, static_cast<hipEvent_t>(command.start_event),
                                  static_cast<hipEvent_t>(command.end_event)));
    return std::llround(ms * 1e6);
  }

  void hold(Lane lane) override { holds_.emplace_back(of(lane)); }
  void release() override {
    for (const hip::Hold& hold : holds_) hold.release();
  }

 private:
  hipStream_t of(Lane lane) { return streams_[static_cast<int>(lane)]; }

  hipStream_t streams_[3] = {hip::make_stream(), hip::make_stream(), stream_of_second_device()};
  std::deque<hip::Hold> holds_;
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<RealHipRig>(); }

}  // namespace test
