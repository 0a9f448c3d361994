// Clock, power and energy, through the CUDA module on the simulated driver and a fake NVML.
#include <dlfcn.h>

#include <cmath>
#include <memory>

#include "core/bench/energy.hpp"
#include "core/device/sensors.hpp"
#include "tests/bench/fake_nvml.hpp"
#include "tests/simulators/gpusim.h"
#include "tests/support/bench_loop.hpp"

using namespace test;

// For the AMD SMI reader, which is linked without the rest of core.
void* gpt::os::load_library(const std::filesystem::path& path, std::string& /*reason*/) {
  return dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
}
void* gpt::os::find_symbol(void* library, const char* name) noexcept {
  return dlsym(library, name);
}

namespace {

struct Gpu {
  explicit Gpu(int device = 1) : stream(gpusim_stream_create(device)) { fake_board = {}; }

  gpt_bench_result run(uint32_t samples = 6, int64_t ns = 1 * ms) {
    bench = std::make_unique<Bench>(timer, steady_options(samples));
    return bench
        ->add(
            "work", [=, this] { gpusim_launch(stream, ns); }, 1e9)
        .run();
  }

  void* const stream;
  const Timer timer{"cuda", stream};
  std::unique_ptr<Bench> bench;
};

}  // namespace

TEST_CASE_METHOD(Gpu, "a result has its board's clock, power, peak and driver") {
  const gpt_bench_result result = run();
  CHECK(result.clock_mhz == 1410);
  CHECK(result.power_watts == 250);
  CHECK(result.peak_bytes_per_second == 1555.2e9);
  CHECK((result.flags & GPT_BENCH_THROTTLED) == 0);
  CHECK(std::string(result.driver).ends_with("575.51.03"));
  char text[2048];
  size_t length = 0;
  REQUIRE_OK(gpt_bench_format(&result, 1, GPT_BENCH_AS_TEXT, text, sizeof text, &length));
  CHECK(std::string(text).find("1.00 TB/s (64% of peak)") != std::string::npos);
  CHECK(std::string(text).find("1410 MHz, 250 W") != std::string::npos);
}

TEST_CASE_METHOD(Gpu, "a throttled run keeps its samples, and says why") {
  fake_board.hot = true;
  const gpt_bench_result result = run();
  CHECK((result.flags & GPT_BENCH_THROTTLED) != 0);
  CHECK(result.throttle == std::string("power cap, temperature"));
  CHECK(result.sample_count == 6);
}

TEST_CASE("another board's readings are not used, and a board may have none") {
  CHECK(std::isnan(Gpu(0).run().clock_mhz));
  Gpu gpu;
  fake_board.unsupported = true;
  CHECK(std::isnan(gpu.run().power_watts));
}

TEST_CASE_METHOD(Gpu, "a MIG slice has its board's clock, and not its board's bandwidth") {
  fake_board.uuid = "MIG-a1020304-0506-0708-090a-0b0c0d0e0f10";
  const gpt_bench_result result = run();
  CHECK(result.clock_mhz == 1410);
  CHECK(std::isnan(result.peak_bytes_per_second));
}

TEST_CASE_METHOD(Gpu, "a long run of a busy device gives the energy of a call") {
  // Load can keep the device from being busy enough, and the energy then stays unknown.
  double joules = NAN;
  for (int tries = 0; tries < 20 && std::isnan(joules); ++tries) {
    joules = run(15, 100 * ms).energy_joules;
  }
  CHECK(std::abs(joules / 25 - 1) < 0.25);
}

TEST_CASE("energy is withheld from a run that is short, or mostly idle") {
  const auto joules_after = [](int calls, double busy_ns) {
    gpt::bench::EnergyMeter meter;
    std::optional<double> joules;
    for (int call = 1; call <= calls; ++call) {
      const int steps = 1 + call / 100;
      if (const auto known = meter.add(call * 1e6, 1, busy_ns, 25.0 * steps)) joules = known;
    }
    return joules.value_or(-1);
  };
  CHECK(joules_after(1250, 0.95e6) == 0.25);
  CHECK(joules_after(1050, 0.95e6) == -1);
  CHECK(joules_after(1250, 0.5e6) == -1);
}

TEST_CASE("AMD SMI finds its device by address, and leaves out what the device lacks") {
  CHECK(gpt::open_amd_smi(0) == nullptr);
  const std::unique_ptr<gpt::Sensors> sensors = gpt::open_amd_smi(1);
  REQUIRE(sensors != nullptr);
  const gpt::SensorReading reading = sensors->read();
  CHECK(reading.clock_mhz == 2100);
  CHECK(reading.power_watts == 700);
  CHECK(reading.joules == 31);
  CHECK(reading.throttle == gpt::throttle::power_cap);
}
