#include "tests/conformance/rig.hpp"

#include <array>
#include <cstdlib>
#include <deque>

#include "tests/sycl/fixture.hpp"

namespace test {
namespace {

sycl::property_list properties_under_test() {
  namespace property = sycl::property::queue;
  if (std::getenv("TEST_SYCL_OUT_OF_ORDER")) return {property::enable_profiling()};
  return {property::enable_profiling(), property::in_order()};
}

class SyclRig final : public Rig {
 public:
  [[nodiscard]] Features features() const override { return {}; }
  [[nodiscard]] const char* device() const override { return "sycl"; }
  void* stream(Lane lane) override { return queue(lane).get(); }

  void launch(Lane lane, int64_t ns) override { queue(lane).launch(ns); }
  Command launch_with_events(Lane lane, int64_t ns) override {
    sycl::event* const event = &events_.emplace_back(queue(lane).launch(ns));
    return {event, event};
  }
  int64_t own_ns(const Command& command) override {
    return test::own_ns(*static_cast<sycl::event*>(command.end_event));
  }

  void hold(Lane lane) override { queue(lane).hold(); }
  void release() override {
    for (Queue& each : queues_) each.release();
  }

 private:
  Queue& queue(Lane lane) { return queues_.at(static_cast<size_t>(lane)); }

  std::array<Queue, 3> queues_{Queue(), Queue(), Queue(shared_context(1))};
  std::deque<sycl::event> events_;
};

}  // namespace

const sycl::context& shared_context(int which) {
  if (sycl::device::get_devices(sycl::info::device_type::cpu).empty()) {
    skip_for_missing_runtime("SYCL has no CPU device; install intel-opencl-rt");
  }
  const sycl::device cpu(sycl::cpu_selector_v);
  static const auto& contexts = *new std::array{sycl::context(cpu), sycl::context(cpu)};
  return contexts.at(which);
}

Queue::Queue(const sycl::context& context)
    : queue_(context, context.get_devices()[0], properties_under_test()),
      result_(sycl::malloc_device<uint32_t>(1, queue_)) {}

Queue::~Queue() {
  release();
  queue_.wait();
  sycl::free(result_, queue_);
}

// Replacing the promise breaks it, which ends the task's wait.
void Queue::hold() {
  holding_ = {};
  queue_.submit([&](sycl::handler& handler) {
    handler.host_task([released = holding_.get_future().share()] { released.wait(); });
  });
  queue_.ext_oneapi_submit_barrier();
}

std::unique_ptr<Rig> make_rig() { return std::make_unique<SyclRig>(); }

}  // namespace test
