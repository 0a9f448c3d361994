#include <vector>

#include "core/backends/vendor_library.hpp"
#include "core/backends/vulkan/device.hpp"

namespace gpt::backend::vulkan {
namespace {

constexpr Result no_driver{GPT_ERROR_NO_DEVICE,
                           "the Vulkan loader found no device; install your GPU's Vulkan driver "
                           "(Debian: mesa-vulkan-drivers, which also runs on the CPU)"};

Result read_target(const Target& target, gpt_vulkan_target* out) noexcept {
  if (!target.stream && target.own_stream) {
    return {GPT_ERROR_UNSUPPORTED,
            "gputimer never submits to a Vulkan queue, so it cannot run work of its own there; "
            "record points or regions into your command buffers"};
  }
  if (!target.stream || target.ordinal >= 0) {
    return {GPT_ERROR_INVALID_ARGUMENT,
            "a Vulkan timer is made on the application's own device; name it \"vulkan\", with no "
            "number, and pass a gpt_vulkan_target* as the stream"};
  }
  // The upper bound catches a Vulkan handle in place of the struct: it starts with an address.
  constexpr size_t largest_size = 4096;
  const auto& given = *static_cast<const gpt_vulkan_target*>(target.stream);
  if (given.size < sizeof given || given.size > largest_size) {
    return {GPT_ERROR_INVALID_ARGUMENT,
            "the stream is not a gpt_vulkan_target with its size set; pass a pointer to one, and "
            "set size to sizeof(gpt_vulkan_target)"};
  }
  const char* missing = !given.get_instance_proc_addr ? "get_instance_proc_addr"
                        : !given.instance             ? "instance"
                        : !given.physical_device      ? "physical_device"
                        : !given.device               ? "device"
                                                      : nullptr;
  if (missing) {
    return error(GPT_ERROR_INVALID_ARGUMENT, "the gpt_vulkan_target's %s is null; fill it in",
                 missing);
  }
  *out = given;
  return ok;
}

Result list_devices_of(const Lookup<VkInstance>& instance, DeviceSink& sink) {
  constexpr const char* call = "vkEnumeratePhysicalDevices";
  PFN_vkEnumeratePhysicalDevices enumerate = nullptr;
  PFN_vkGetPhysicalDeviceProperties get_properties = nullptr;
  GPT_TRY(instance.required(enumerate, call));
  GPT_TRY(instance.required(get_properties, "vkGetPhysicalDeviceProperties"));
  uint32_t count = 0;
  const VkResult counted = enumerate(instance.handle, &count, nullptr);
  if (counted != VK_ERROR_INITIALIZATION_FAILED) GPT_TRY(checked(counted, call));
  if (counted < 0 || count == 0) return no_driver;
  std::vector<VkPhysicalDevice> devices(count);
  GPT_TRY(checked(enumerate(instance.handle, &count, devices.data()), call));
  devices.resize(count);

  for (VkPhysicalDevice device : devices) {
    VkPhysicalDeviceProperties properties{};
    get_properties(device, &properties);
    gpt_device_info info{};
    copy_text(info.name, properties.deviceName);
    std::snprintf(info.runtime, sizeof info.runtime, "Vulkan %u.%u.%u",
                  VK_API_VERSION_MAJOR(properties.apiVersion),
                  VK_API_VERSION_MINOR(properties.apiVersion),
                  VK_API_VERSION_PATCH(properties.apiVersion));
    info.is_gpu = properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (const Result timed = require_timestamps(properties); timed.status != GPT_OK) {
      info.status = timed.status;
      copy_text(info.reason, timed.message);
    }
    sink.add(info);
  }
  return ok;
}

class VulkanBackend final : public Backend {
 public:
  // The one call that loads Vulkan itself, on an instance of its own.
  Result list_devices(DeviceSink& sink) noexcept override {
    VendorLibrary loader;
    GPT_TRY(loader.load("libvulkan.so", {"libvulkan.so.1"},
                        "install the Vulkan loader (Debian: libvulkan1) and your GPU's driver"));
    Lookup<VkInstance> instance{};
    if (!loader.find("vkGetInstanceProcAddr", instance.get)) return no_driver;
    PFN_vkCreateInstance create = nullptr;
    GPT_TRY(instance.required(create, "vkCreateInstance"));
    VkInstanceCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    const VkResult created = create(&info, nullptr, &instance.handle);
    if (created == VK_ERROR_INCOMPATIBLE_DRIVER) return no_driver;
    GPT_TRY(checked(created, "vkCreateInstance"));

    PFN_vkDestroyInstance destroy = nullptr;
    GPT_TRY(instance.required(destroy, "vkDestroyInstance"));
    const Result listed = contained([&] { return list_devices_of(instance, sink); });
    destroy(instance.handle, nullptr);
    return listed;
  }

  Result identify(const Target& target, DeviceKey* key) noexcept override {
    gpt_vulkan_target named{};
    GPT_TRY(read_target(target, &named));
    *key = {{reinterpret_cast<uintptr_t>(named.device),
             uint64_t{named.max_views} << 32 | named.queue_family,
             uint64_t{named.host_query_reset != 0} << 32 | named.longest_wait_ms}};
    return ok;
  }

  Result open(const Target& target, Device** out) noexcept override {
    gpt_vulkan_target named{};
    GPT_TRY(read_target(target, &named));
    return open_device(named, out);
  }

  // A VkDevice cannot be retained, so its query pools must go with its last timer.
  [[nodiscard]] uint32_t idle_device_limit() const noexcept override { return 0; }
};

}  // namespace
}  // namespace gpt::backend::vulkan

GPT_DEFINE_MODULE(gpt::backend::vulkan::VulkanBackend)
