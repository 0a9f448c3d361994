#include "core/device/device.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/device/clock_trial.hpp"
#include "core/device/probe.hpp"
#include "core/device/stamps.hpp"

namespace gpt {
namespace {

// Short work is caught by spinning. After that, sleeps grow with the time waited, so that a wait
// ends at most about 3% late and leaves the cores to a device that runs on them.
void pause_between_polls(int64_t waited_ns, int64_t left_ns) {
  constexpr int64_t spin_ns = 100'000;
  constexpr int64_t longest_sleep_ns = 1'000'000;
  if (waited_ns < spin_ns) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(
        std::chrono::nanoseconds(std::min({waited_ns / 32, longest_sleep_ns, left_ns})));
  }
}

}  // namespace

Device::Device(std::string label, std::unique_ptr<backend::Device> module_device)
    : label_(std::move(label)),
      module_(std::move(module_device)),
      traits_(module_->traits()),
      keeps_host_times_(traits_.distrusted || traits_.valid_bits < 64 ||
                        traits_.shortest_turn_ns > 0) {}

Device::~Device() {
  if (!usable()) {
    [[maybe_unused]] const auto* abandoned = module_.release();
    return;
  }
  for (const Mark& mark : marks_) module_->destroy_mark(mark.native);
}

void Device::prepare() {
  const std::lock_guard guard(prepare_mutex_);
  if (method_) return;
  const uint32_t method = traits_.distrusted ? choose_method(*this) : 0;
  if (timeline_.start() && traits_.resolution_is_nominal)
    traits_.resolution_ns = measure_clock_step(*this);
  method_ = module().method_name(method);
  process::watch_for_exit();
}

gpt_timer_info Device::info() const noexcept {
  gpt_timer_info info{};
  copy_text(info.backend, std::string_view(label_).substr(0, label_.find(':')));
  copy_text(info.device_name, traits_.name);
  copy_text(info.method, method_);
  info.ordinal = traits_.ordinal;
  info.capabilities = GPT_CAN_RECORD_ON;
  if (traits_.anchoring != backend::Anchoring::none) info.capabilities |= GPT_CAN_TIMESTAMP;
  if (traits_.can_adopt) info.capabilities |= GPT_CAN_ADOPT;
  if (traits_.work != backend::Work::none) info.capabilities |= GPT_CAN_SUBMIT;
  if (traits_.can_gate) info.capabilities |= GPT_CAN_GATE;
  if (traits_.can_flush_cache) info.capabilities |= GPT_CAN_FLUSH_CACHE;
  info.resolution_ns = traits_.resolution_ns;
  info.cache_bytes = traits_.cache_bytes;
  info.longest_wait_ns = traits_.longest_wait_ns;
  info.replay_resolution_ns = replay_log_.step_ns();
  return info;
}

Mark& Device::take_mark() {
  backend::Device& driver = module();
  {
    const std::lock_guard guard(pool_lock_);
    if (first_free_) return *std::exchange(first_free_, first_free_->next_free);
  }
  backend::Mark* native = nullptr;
  check(driver.create_mark(&native));
  try {
    const std::lock_guard guard(pool_lock_);
    Mark& mark = marks_.emplace_back();
    mark.native = native;
    return mark;
  } catch (...) {
    driver.destroy_mark(native);
    throw;
  }
}

void Device::give_back(Mark& mark) noexcept {
  if (!usable()) return;
  module_->reset(mark.native);
  const std::lock_guard guard(pool_lock_);
  mark.next_free = std::exchange(first_free_, &mark);
}

void Device::place_anchor(Mark& mark) {
  renew(mark);
  check(module().place_anchor(mark.native));
}

void Device::adopt(Mark& mark, void* event, gpt_edge edge, bool owned) {
  renew(mark);
  mark.placed_ns = 0;
  check(module().adopt(mark.native, event, edge, owned));
}

void Device::submit_work(const backend::Stream& stream, int64_t ns, Mark* own_start,
                         Mark* own_end) {
  const auto renewed = [this](Mark* mark) -> backend::Mark* {
    if (!mark) return nullptr;
    renew(*mark);
    return mark->native;
  };
  check(module().submit_work(stream, ns, renewed(own_start), renewed(own_end)));
}

bool Device::poll(Mark& mark) {
  backend::Device& driver = module();
  const bool was_done = mark.done.load(std::memory_order_acquire);
  // A command buffer may have run again, and the module then refuses the old time.
  if (was_done && !traits_.has_command_buffers()) return true;
  uint64_t ticks = 0;
  if (!check(driver.poll(mark.native, &ticks))) return false;
  if (was_done) return true;
  if (traits_.distrusted && ticks == 0) {
    fail(GPT_ERROR_BAD_TIMESTAMP,
         "the driver of %s gave a timestamp of zero; discard this measurement, and update the "
         "driver if it happens again",
         traits_.name);
  }
  mark.ticks.store(ticks, std::memory_order_relaxed);
  if (keeps_host_times_) mark.seen_ns.store(os::now_ns(), std::memory_order_relaxed);
  mark.done.store(true, std::memory_order_release);
  return true;
}

bool Device::wait(Mark& mark, int64_t timeout_ns) {
  if (poll(mark)) return true;
  if (timeout_ns < 0 && traits_.can_block) {
    check(module().block(mark.native));
    if (poll(mark)) return true;
  }
  const bool capped = timeout_ns < 0 && traits_.longest_wait_ns > 0;
  const int64_t limit_ns = capped           ? traits_.longest_wait_ns
                           : timeout_ns < 0 ? INT64_MAX
                                            : timeout_ns;
  const int64_t began_ns = os::now_ns();
  for (int64_t waited_ns = 0; waited_ns < limit_ns; waited_ns = os::now_ns() - began_ns) {
    pause_between_polls(waited_ns, limit_ns - waited_ns);
    if (poll(mark)) return true;
  }
  if (capped) {
    fail(GPT_ERROR_INVALID_STATE,
         "the device has not reached the point after %.0f s; submit the commands that it was "
         "recorded into, or pass a longer timeout to gpt_wait",
         static_cast<double>(limit_ns) / 1e9);
  }
  return false;
}

std::optional<int64_t> Device::elapsed_ns(Mark& start, Mark& stop) {
  const std::optional<int64_t> ns = rough_elapsed_ns(start, stop);
  if (traits_.stamps_were_floats && ns) require_fine_enough(traits_, start, stop, *ns);
  return ns;
}

std::optional<int64_t> Device::rough_elapsed_ns(Mark& start, Mark& stop) {
  if (traits_.tick_ns == 0) {
    const ReadBatch batch(*this);
    int64_t ns = 0;
    if (!poll(stop) || !check(module().elapsed(start.native, stop.native, &ns)))
      return std::nullopt;
    return ns;
  }
  // Marks in command buffers are read at every poll, and one reading often serves both.
  std::optional<ReadBatch> batch;
  if (traits_.has_command_buffers()) batch.emplace(*this);
  if (!poll(stop) || !poll(start)) return std::nullopt;
  return ns_between_stamps(traits_, start, stop);
}

int64_t Device::await_elapsed_ns(Mark& start, Mark& stop) {
  for (;;) {
    if (const std::optional<int64_t> ns = elapsed_ns(start, stop)) return *ns;
    wait(stop, -1);
    wait(start, -1);
  }
}

BoundStream BoundStream::of_timer(Device& device, const backend::Target& target) {
  backend::Stream stream;
  check(device.module().bind_default_stream(target, &stream));
  return {device, stream};
}

BoundStream BoundStream::other(Device& device, void* native) {
  backend::Stream stream;
  check(device.module().bind_stream(native, &stream));
  return {device, stream};
}

BoundStream BoundStream::create(Device& device) {
  backend::Stream stream;
  check(device.module().create_stream(&stream));
  return {device, stream};
}

}  // namespace gpt
