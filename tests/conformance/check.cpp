#include <string>

#include "tests/conformance/fixture.hpp"

using namespace test;

CONFORMANCE_CASE("the check measures work of known length, or says that it can queue none") {
  NEEDS(std::string(rig->device()) != "scripted");
  gpt_check_result result{};
  result.size = sizeof result;
  const gpt_status status = gpt_check(rig->device(), &result);
  if (features.asynchronous && !can(GPT_CAN_SUBMIT)) {
    REQUIRE_ERROR(status, GPT_ERROR_UNSUPPORTED, "");
    return;
  }
  REQUIRE_OK(status);
  INFO(result.failure);
  CHECK(std::string(result.backend) == timer.info().backend);
  CHECK(result.record_ns > 0);
  CHECK(result.true_ns > 0);
  CHECK(result.measured_ns >= result.true_ns - result.tolerance_ns);
  CHECK(result.timestamp_miss_ns == 0);
  // Only this part of the verdict can depend on what else the machine is doing.
  CHECK((result.passed == 1) == (result.measured_ns <= result.true_ns + result.tolerance_ns));
}
