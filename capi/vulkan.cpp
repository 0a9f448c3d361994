#include "capi/boundary.hpp"
#include "core/points/timer.hpp"

using namespace gpt;
using namespace gpt::capi;

gpt_status gpt_vulkan_discard(gpt_timer timer, void* command_buffer) {
  return guarded([&] {
    const std::shared_ptr<Device> device = timers.get(timer.id)->device;
    if (!device || !device->traits().has_command_buffers()) {
      fail(GPT_ERROR_UNSUPPORTED,
           "this timer has no command buffers; pass a timer that was made on \"vulkan\"");
    }
    check(device->module().discard(command_buffer));
  });
}
