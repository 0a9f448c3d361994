#include "tests/conformance/rig.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <string>

#include "tests/simulators/gpusim.h"

namespace test {
namespace {

class SimulatedRig final : public Rig {
 public:
  SimulatedRig() { gpusim_reset(); }

  ~SimulatedRig() override {
    gpusim_release();
    for (void* stream : streams_) {
      gpusim_synchronize(stream);
      gpusim_stream_destroy(stream);
    }
    CHECK(std::string(gpusim_last_violation()).empty());
  }

  [[nodiscard]] Features features() const override { return {}; }
  [[nodiscard]] const char* device() const override { return gpusim_backend(); }
  void* stream(Lane lane) override { return streams_[static_cast<int>(lane)]; }
  void launch(Lane lane, int64_t ns) override { gpusim_launch(stream(lane), ns); }

  Command launch_with_events(Lane lane, int64_t ns) override {
    const Command command{gpusim_event_create(stream(lane), 1),
                          gpusim_event_create(stream(lane), 1)};
    gpusim_event_record(command.start_event, stream(lane));
    launch(lane, ns);
    gpusim_event_record(command.end_event, stream(lane));
    return command;
  }

  int64_t own_ns(const Command& command) override {
    return std::llround(gpusim_event_elapsed_ms(command.start_event, command.end_event) * 1e6);
  }

  void hold(Lane lane) override { gpusim_hold(stream(lane)); }
  void release() override { gpusim_release(); }

 private:
  void* const streams_[3] = {gpusim_stream_create(0), gpusim_stream_create(0),
                             gpusim_stream_create(1)};
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<SimulatedRig>(); }

}  // namespace test
