#include <mutex>
#include <vector>

#include "capi/boundary.hpp"
#include "core/points/timer.hpp"
#include "core/regions/life_cycle.hpp"
#include "core/regions/region_registry.hpp"

using namespace gpt;
using namespace gpt::capi;

namespace {

using DeviceList = std::vector<gpt_device_info>;

constinit SpinLock latest_list_lock;
constinit const DeviceList* latest_list = nullptr;

size_t list_afresh() {
  const auto* fresh = new DeviceList(list_devices());
  const std::lock_guard guard(latest_list_lock);
  delete std::exchange(latest_list, fresh);
  return fresh->size();
}

}  // namespace

gpt_status gpt_timer_create(const char* device, void* stream, gpt_timer* out) {
  return guarded([&] {
    gpt_timer& timer = required(out, "out");
    std::shared_ptr<Timer> made = make_timer(&required(device, "device"), stream);
    regions::configure(*made);
    regions::start_outputs_from_environment();
    timer.id = timers.add(std::move(made));
  });
}

gpt_status gpt_timer_destroy(gpt_timer timer) {
  if (timer.id == 0) return GPT_OK;
  return guarded([&] {
    destroy_timer(timer.id);
    regions::retire(timer.id);
  });
}

gpt_status gpt_timer_get_info(gpt_timer timer, gpt_timer_info* info) {
  return guarded([&] { write_sized(info, "info", timers.get(timer.id)->info()); });
}

gpt_status gpt_device_count(size_t* count) {
  return guarded([&] {
    size_t& entries = required(count, "count");
    entries = list_afresh();
  });
}

gpt_status gpt_device_get(size_t index, gpt_device_info* info) {
  return guarded([&] {
    const std::lock_guard guard(latest_list_lock);
    if (!latest_list)
      fail(GPT_ERROR_INVALID_STATE, "there is no list yet; call gpt_device_count first");
    if (index >= latest_list->size()) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "there is no entry %zu; pass an index below %zu", index,
           latest_list->size());
    }
    write_sized(info, "info", (*latest_list)[index]);
  });
}
