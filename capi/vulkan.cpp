#include "capi/boundary.hpp"
#include "core/points/timer.hpp"

using namespace gpt;
using namespace gpt::capi;

namespace {

template <class Call>
gpt_status on_command_buffers(gpt_timer timer, Call call) {
  return guarded([&] {
    const std::shared_ptr<Device> device = timers.get(timer.id)->device;
    if (!device || !device->traits().has_command_buffers()) {
      fail(GPT_ERROR_UNSUPPORTED,
           "this timer has no command buffers; pass a timer that was made on \"vulkan\"");
    }
    check(call(device->module()));
  });
}

}  // namespace

gpt_status gpt_vulkan_begin_reusable(gpt_timer timer, void* command_buffer, uint32_t regions) {
  return on_command_buffers(timer, [&](backend::Device& device) {
    return device.begin_reusable(command_buffer, regions);
  });
}

gpt_status gpt_vulkan_end_reusable(gpt_timer timer, void* command_buffer) {
  return on_command_buffers(
      timer, [&](backend::Device& device) { return device.end_reusable(command_buffer); });
}

gpt_status gpt_vulkan_discard(gpt_timer timer, void* command_buffer) {
  return on_command_buffers(
      timer, [&](backend::Device& device) { return device.discard(command_buffer); });
}
