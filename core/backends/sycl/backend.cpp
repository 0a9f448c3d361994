// The module that links DPC++'s runtime. Only guard.cpp loads it.
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/backends/sycl/runtime.hpp"

namespace gpt::backend::dpcpp {
namespace {

Result all_devices(std::vector<sycl::device>& devices) {
  devices = sycl::device::get_devices();
  if (!devices.empty()) return ok;
  return {GPT_ERROR_NO_DEVICE,
          "SYCL finds no device; install your GPU's driver, or intel-opencl-rt for the CPU (which "
          "needs the libstdc++ beside it, so put its folder in LD_LIBRARY_PATH), and check "
          "ONEAPI_DEVICE_SELECTOR"};
}

Result require_clock(const sycl::device& device) {
  if (device.has(sycl::aspect::queue_profiling)) return ok;
  return {GPT_ERROR_NO_PROFILING,
          "the SYCL device lacks aspect::queue_profiling; update its driver, or use another"};
}

Result numbered_device(int32_t& ordinal, std::optional<sycl::device>& out) {
  std::vector<sycl::device> devices;
  GPT_TRY(all_devices(devices));
  if (ordinal < 0) {
    const auto merit = [](const sycl::device& device) {
      return std::pair(device.has(sycl::aspect::queue_profiling), !device.is_cpu());
    };
    ordinal = static_cast<int32_t>(std::ranges::max_element(devices, {}, merit) - devices.begin());
  }
  if (static_cast<size_t>(ordinal) >= devices.size()) {
    return error(GPT_ERROR_NO_DEVICE,
                 "there is no sycl:%d, as the last device is sycl:%zu; `gputimer devices` lists "
                 "them",
                 ordinal, devices.size() - 1);
  }
  out = devices[ordinal];
  return ok;
}

// Where a target points. There is no context where the module is to make its own.
struct Place {
  std::optional<sycl::context> context;
  std::optional<sycl::device> device;
  int32_t ordinal = -1;

  Result locate(const Target& target) {
    int32_t named = target.ordinal;
    if (!target.stream || named >= 0) GPT_TRY(numbered_device(named, device));
    if (!target.stream) {
      ordinal = named;
      return require_clock(*device);
    }
    const sycl::queue& queue = *static_cast<const sycl::queue*>(target.stream);
    if (device && *device != queue.get_device()) {
      return error(GPT_ERROR_DEVICE_MISMATCH,
                   "the queue is not on sycl:%d; name the device \"sycl\", and the queue decides",
                   named);
    }
    context = queue.get_context();
    device = queue.get_device();
    return require_profiling(queue);
  }
};

class SyclBackend final : public Backend {
 public:
  Result list_devices(DeviceSink& sink) noexcept override {
    return guarded([&] {
      std::vector<sycl::device> devices;
      GPT_TRY(all_devices(devices));
      for (int ordinal = 0; const sycl::device& device : devices) {
        gpt_device_info info{};
        copy_text(info.device, "sycl:" + std::to_string(ordinal++));
        copy_text(info.name, device.get_info<sycl::info::device::name>());
        copy_text(info.runtime, device.get_platform().get_info<sycl::info::platform::name>() + " " +
                                    device.get_info<sycl::info::device::driver_version>());
        info.is_gpu = device.is_cpu() ? 0 : 1;
        const Result usable = require_clock(device);
        info.status = usable.status;
        copy_text(info.reason, usable.message);
        sink.add(info);
      }
      return ok;
    });
  }

  // DPC++ hashes these by address, and an open device keeps both alive.
  Result identify(const Target& target, DeviceKey* key) noexcept override {
    return guarded([&] {
      Place place;
      GPT_TRY(place.locate(target));
      *key = {{place.context ? std::hash<sycl::context>()(*place.context) : 0,
               std::hash<sycl::device>()(*place.device)}};
      return ok;
    });
  }

  Result open(const Target& target, Device** out) noexcept override {
    return guarded([&] {
      Place place;
      GPT_TRY(place.locate(target));
      *out = open_device(place.context ? *place.context : sycl::context(*place.device),
                         *place.device, place.ordinal);
      return ok;
    });
  }

  // Core asks the guard.
  [[nodiscard]] uint32_t idle_device_limit() const noexcept override { return 0; }
};

}  // namespace
}  // namespace gpt::backend::dpcpp

GPT_DEFINE_MODULE(gpt::backend::dpcpp::SyclBackend)
