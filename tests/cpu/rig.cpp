#include "tests/conformance/rig.hpp"

namespace test {
namespace {

class CpuRig final : public Rig {
 public:
  [[nodiscard]] Features features() const override {
    return {.asynchronous = false, .second_lane = false, .foreign_lane = false};
  }
  [[nodiscard]] const char* device() const override { return "cpu"; }
  void* stream(Lane /*lane*/) override { return nullptr; }
  void launch(Lane /*lane*/, int64_t ns) override {
    for (const int64_t end_ns = gpt_now_ns() + ns; gpt_now_ns() < end_ns;) {
    }
  }
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<CpuRig>(); }

}  // namespace test
