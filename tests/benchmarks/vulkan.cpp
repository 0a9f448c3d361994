#include <array>
#include <stdexcept>

#include "examples/vulkan/gpu.hpp"
#include "tests/benchmarks/regions.hpp"

using namespace benchmark_harness;
using example::Gpu;

namespace {

// What a program does without gputimer: a pool of its own, and calls that skip the loader.
class RawQueries {
 public:
  static constexpr uint32_t count = 2000;

  explicit RawQueries(VkDevice device) : device_(device) {
    const VkQueryPoolCreateInfo info{
        VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, count, 0};
    example::must(vkCreateQueryPool(device, &info, nullptr, &pool_));
  }
  ~RawQueries() { vkDestroyQueryPool(device_, pool_, nullptr); }

  void reset(uint32_t used) { vkResetQueryPool(device_, pool_, 0, used); }
  void write(VkCommandBuffer commands, uint32_t query) {
    write_(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_, query);
  }
  void read(uint32_t used) {
    example::must(vkGetQueryPoolResults(device_, pool_, 0, used, sizeof ticks_, ticks_.data(),
                                        sizeof ticks_[0], VK_QUERY_RESULT_64_BIT));
  }

 private:
  VkDevice device_;
  VkQueryPool pool_{};
  PFN_vkCmdWriteTimestamp write_ = reinterpret_cast<PFN_vkCmdWriteTimestamp>(
      vkGetDeviceProcAddr(device_, "vkCmdWriteTimestamp"));
  std::array<uint64_t, count> ticks_{};
};

class Frames {
 public:
  Frames() { must(gpt_stopwatch_create(timer_, &watch_)); }
  ~Frames() {
    gpt_stopwatch_destroy(watch_);
    gpt_timer_destroy(timer_);
  }

  void compare_intervals() {
    compare(
        "C: interval in a submission of its own, Vulkan",
        [&] {
          int64_t ns = 0;
          run([&] { record_points(); });
          must(gpt_elapsed_ns(watch_.start, watch_.stop, &ns));
        },
        "raw query calls", [&] { run_raw(2); }, 200, "<= 1.15");
    compare(
        "C: 100 regions in a submission and their report, Vulkan",
        [&] {
          run([&] { record_regions(100); });
          must(gpt_report_destroy(report_of(timer_)));
        },
        "raw query calls", [&] { run_raw(200); }, 3, "<= 1.15");
  }

  // Leaves out the device's share, which hides the host's in the rows above.
  void compare_recording() {
    constexpr uint32_t intervals = RawQueries::count / 2;
    compare(
        "C: recording 1,000 intervals, never submitted, Vulkan",
        [&] {
          record([&] {
            for (uint32_t interval = 0; interval < intervals; ++interval) record_points();
          });
          must(gpt_vulkan_discard(timer_, commands_));
        },
        "raw query calls", [&] { record_raw(2 * intervals); }, 10);
  }

  // lavapipe takes microseconds to write a timestamp, so most of the frames are dropped.
  void run_long() {
    int frames = 0;
    auto thousand = [&] {
      if (frames++ % 20 == 0) return run([&] { record_regions(1000); });
      record([&] { record_regions(1000); });
      must(gpt_vulkan_discard(timer_, commands_));
    };
    ns_per_call(100, thousand);
    const double before = resident_megabytes();
    ns_per_call(900, thousand);
    print_row("C: memory after a million regions, a twentieth of them submitted, Vulkan",
              resident_megabytes(), "after a tenth", before, "MB", "<= +1");
  }

 private:
  void record(const auto& body) {
    Gpu::begin(commands_);
    body();
    example::must(vkEndCommandBuffer(commands_));
  }

  void submit_and_wait() {
    gpu_.submit(commands_);
    example::must(vkQueueWaitIdle(gpu_.queue));
  }

  void run(const auto& body) {
    record(body);
    submit_and_wait();
  }

  void record_points() {
    must(gpt_record_on(watch_.start, commands_));
    must(gpt_record_on(watch_.stop, commands_));
  }

  void record_regions(int count) {
    for (gpt_region region{}; count > 0; --count) {
      must(gpt_region_begin_on(timer_, "pass", commands_, &region));
      must(gpt_region_end(region));
    }
  }

  void record_raw(uint32_t queries) {
    raw_.reset(queries);
    record([&] {
      for (uint32_t query = 0; query < queries; ++query) raw_.write(commands_, query);
    });
  }

  void run_raw(uint32_t queries) {
    record_raw(queries);
    submit_and_wait();
    raw_.read(queries);
  }

  Gpu gpu_;
  VkCommandBuffer commands_ = gpu_.allocate();
  RawQueries raw_{gpu_.device};
  gpt_vulkan_target target_ = gpu_.target();
  gpt_timer timer_ = make_timer("vulkan", &target_);
  gpt_stopwatch watch_{};
};

}  // namespace

int main() try {
  Frames frames;
  frames.compare_intervals();
  frames.compare_recording();
  frames.run_long();
} catch (const std::runtime_error& failure) {
  std::printf("vulkan: skipped: %s\n", failure.what());
}
