#include "tests/conformance/rig.hpp"

#include <vector>

#include "tests/opencl/runtime.hpp"

namespace test {
namespace {

using namespace opencl;

Context& foreign_context() {
  static auto& context = *new Context(context_under_test().device());
  return context;
}

class OpenclRig final : public Rig {
 public:
  [[nodiscard]] Features features() const override { return {}; }
  [[nodiscard]] const char* device() const override { return "opencl"; }
  void* stream(Lane lane) override { return queue(lane).get(); }
  void launch(Lane lane, int64_t ns) override { queue(lane).launch(ns); }

  Command launch_with_events(Lane lane, int64_t ns) override {
    cl_event event = events_.emplace_back(queue(lane).launch(ns)).get();
    return {event, event};
  }

  int64_t own_ns(const Command& command) override {
    return opencl::own_ns(static_cast<cl_event>(command.end_event));
  }

  void hold(Lane lane) override {
    held_ = &queue(lane);
    held_->hold();
  }

  void release() override { held_->release(); }

 private:
  Queue& queue(Lane lane) { return queues_[static_cast<size_t>(lane)]; }

  Queue queues_[3] = {Queue(context_under_test(), order_under_test()),
                      Queue(context_under_test(), order_under_test()),
                      Queue(foreign_context(), order_under_test())};
  Queue* held_ = nullptr;
  std::vector<Event> events_;
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<OpenclRig>(); }

}  // namespace test
