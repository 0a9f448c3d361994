#include "tests/conformance/rig.hpp"

#include <cstring>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "tests/vulkan/fixture.hpp"

namespace test {
namespace {

// Each record has a command buffer to itself. A held lane keeps its command buffers unsubmitted:
// lavapipe waits for its queue in every read of a query, so it cannot be held once it has them.
class VulkanRig final : public Rig {
 public:
  [[nodiscard]] Features features() const override { return {.plain_record = false}; }
  [[nodiscard]] const char* device() const override { return "vulkan"; }

  void* stream(Lane lane) override {
    gpt_vulkan_target& target = lane == Lane::foreign ? foreign_target_ : target_;
    target = Shim::wrap(gpu_of(lane)->target());
    return &target;
  }

  gpt_status record(gpt_point point, Lane lane) override {
    return in_commands(lane, [&](void* commands) { return gpt_record_on(point, commands); });
  }
  gpt_status record_on(gpt_point point, Lane lane) override { return record(point, lane); }

  gpt_status begin_on(gpt_timer timer, const char* name, Lane lane, gpt_region* out) override {
    // A region finds a parent by itself only in its own command buffer.
    gpt_region_options options{};
    options.size = sizeof options;
    gpt_region_current(timer, 0, &options.parent);
    return in_commands(lane, [&](void* commands) {
      options.stream = commands;
      return gpt_region_begin_with(timer, name, std::strlen(name), &options, out);
    });
  }
  gpt_status end(gpt_region region, Lane lane) override {
    return in_commands(lane, [&](void* commands) { return gpt_region_end_on(region, commands); });
  }

  void launch(Lane lane, int64_t ns) override {
    queue(lane, [=, this] {
      VkCommandBuffer commands = gpu_of(lane)->allocate();
      for (const int64_t end_ns = gpt_now_ns() + ns; gpt_now_ns() < end_ns;) {
        Gpu::begin(commands);
        gpu_of(lane)->dispatch(commands, 8);
        run(lane, commands);
      }
    });
  }

  void hold(Lane lane) override { held_lane_ = lane; }
  void release() override {
    held_lane_.reset();
    for (const auto& submit : std::exchange(held_, {})) submit();
  }

 private:
  const CheckedGpu& gpu_of(Lane lane) {
    if (lane != Lane::foreign) return gpu_;
    return foreign_gpu_ ? *foreign_gpu_ : foreign_gpu_.emplace();
  }

  gpt_status in_commands(Lane lane, const std::function<gpt_status(void*)>& call) {
    VkCommandBuffer commands = gpu_of(lane).begin();
    const gpt_status status = call(commands);
    queue(lane, [=, this] { run(lane, commands); });
    return status;
  }

  void run(Lane lane, VkCommandBuffer commands) {
    const std::lock_guard guard(shim_.queue_mutex);
    gpu_of(lane).run(commands);
  }

  void queue(Lane lane, std::function<void()> submit) {
    lane == held_lane_ ? held_.push_back(std::move(submit)) : submit();
  }

  Shim shim_;
  const CheckedGpu gpu_;
  std::optional<CheckedGpu> foreign_gpu_;
  gpt_vulkan_target target_{};
  gpt_vulkan_target foreign_target_{};
  std::optional<Lane> held_lane_;
  std::vector<std::function<void()>> held_;
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<VulkanRig>(); }

}  // namespace test
