// Finding the runtime, and doing without. No simulator is linked, and each case has a process of
// its own, since a runtime that has been loaded stays.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tests/support/checks.hpp"
#include "tests/support/child_process.hpp"

using namespace test;

namespace {

// The status and message, or the device's name, of a timer made after `library` was loaded.
std::string try_timer(const char* device, const char* library, const char* variable = "GPUSIM",
                      const char* value = "") {
  return in_child([=]() -> std::string {
    setenv(variable, value, 1);
    if (library && !dlopen(library, RTLD_NOW | RTLD_LOCAL)) return dlerror();
    gpt_timer timer{};
    const gpt_status first = gpt_timer_create(device, nullptr, &timer);
    if (first == GPT_OK) {
      gpt_timer_info info{};
      info.size = sizeof info;
      gpt_timer_get_info(timer, &info);
      return info.device_name;
    }
    return gpt_timer_create(device, nullptr, &timer) == first ? describe(first) : "a second answer";
  });
}

void require_answer(const std::string& answer, const char* start, const char* words) {
  INFO(answer);
  REQUIRE(answer.starts_with(start));
  REQUIRE(answer.find(words) != std::string::npos);
}

}  // namespace

TEST_CASE("without the NVIDIA driver the error says to install it", "[cuda]") {
  // ctest puts an empty file in the way of any real driver.
  require_answer(try_timer("cuda", nullptr), "GPT_ERROR_BACKEND_UNAVAILABLE",
                 "install the NVIDIA driver");
}

TEST_CASE("the toolkit's stub is named for what it is", "[cuda]") {
  if (!std::filesystem::exists(CUDA_STUB)) skip_for_missing_runtime("no CUDA Toolkit");
  require_answer(try_timer("cuda", CUDA_STUB), "GPT_ERROR_BACKEND_UNAVAILABLE", "toolkit's stub");
}

TEST_CASE("a driver that is too old, or has no GPU, says so", "[cuda]") {
  require_answer(try_timer("cuda", SIMULATORS "/libcuda.so.1", "GPUSIM_VERSION", "11.2"),
                 "GPT_ERROR_BACKEND_UNAVAILABLE", "CUDA 11.2; update it");
  require_answer(try_timer("cuda", SIMULATORS "/libcuda.so.1", "GPUSIM_DEVICES", "0"),
                 "GPT_ERROR_NO_DEVICE", "finds no GPU");
}

TEST_CASE("a real HIP runtime with no GPU says so", "[hip]") {
  const std::string answer = try_timer("hip", nullptr, "ROCR_VISIBLE_DEVICES", "-1");
  if (answer.starts_with("GPT_ERROR_BACKEND_UNAVAILABLE")) skip_for_missing_runtime(answer);
  require_answer(answer, "GPT_ERROR_NO_DEVICE", "hipErrorNoDevice");
}

TEST_CASE("the copy of HIP that a framework brought is used, not the system's", "[hip]") {
  CHECK(try_timer("hip", SIMULATORS "/bundled/libamdhip64.so") == "Simulated HIP device 0");
}
