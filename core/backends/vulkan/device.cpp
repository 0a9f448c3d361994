#include "core/backends/vulkan/device.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/backends/vulkan/queries.hpp"
#include "core/backends/vulkan/reusables.hpp"

namespace gpt::backend::vulkan {
namespace {

constexpr uint32_t default_longest_wait_ms = 10'000;

QueryMark& own(Mark* mark) noexcept { return *static_cast<QueryMark*>(mark); }
VkCommandBuffer commands_of(const Stream& stream) noexcept {
  return static_cast<VkCommandBuffer>(stream.handle);
}

class VulkanDevice final : public Device {
 public:
  VulkanDevice(const DeviceApi& api, const Traits& traits, const gpt_vulkan_target& target,
               uint32_t views)
      : api_(api),
        traits_(traits),
        family_(target.queue_family),
        queries_(api, views),
        reusables_(api, target, views) {}

  [[nodiscard]] const Traits& traits() const noexcept override { return traits_; }
  [[nodiscard]] const char* method_name(uint32_t /*method*/) const noexcept override {
    return "timestamp queries";
  }

  // Command buffers come and go, so they all share the queue family's one identity.
  Result bind_stream(void* native, Stream* out) noexcept override {
    *out = {.handle = native, .identity = family_};
    return ok;
  }
  Result bind_default_stream(const Target& /*target*/, Stream* out) noexcept override {
    return bind_stream(nullptr, out);
  }
  void release_stream(const Stream& /*stream*/) noexcept override {}
  Result discard(void* native) noexcept override {
    reusables_.discard(static_cast<VkCommandBuffer>(native));
    return queries_.discard(static_cast<VkCommandBuffer>(native));
  }

  Result begin_reusable(void* native, uint32_t regions) noexcept override {
    return contained(
        [&] { return reusables_.begin(static_cast<VkCommandBuffer>(native), regions); });
  }
  Result end_reusable(void* native) noexcept override {
    return reusables_.end(static_cast<VkCommandBuffer>(native));
  }
  uint64_t capture_of(const Stream& stream) noexcept override {
    return reusables_.capture_of(commands_of(stream));
  }
  Result open_ring(StampRing** out) noexcept override {
    *out = reusables_.ring();
    return *out ? ok : unsupported;
  }
  Result stamp(const Stream& stream, uint64_t tag) noexcept override {
    return reusables_.stamp(commands_of(stream), tag);
  }
  Result read_stamp_clock(StampClock* out) noexcept override {
    out->step_ns = traits_.resolution_ns;
    return traits_.anchoring == Anchoring::none ? unsupported : read_clock(&out->ticks);
  }

  Result create_mark(Mark** out) noexcept override {
    return contained([&] {
      *out = std::make_unique<QueryMark>().release();
      return ok;
    });
  }
  void destroy_mark(Mark* mark) noexcept override {
    reset(mark);
    delete &own(mark);
  }
  void reset(Mark* mark) noexcept override { queries_.clear(own(mark)); }

  Result place(Mark* mark, const Stream& stream) noexcept override {
    return write(mark, stream, Queries::Reads::freely);
  }
  Result place_if_room(Mark* mark, const Stream& stream) noexcept override {
    return write(mark, stream,
                 traits_.polls_wait ? Queries::Reads::at_the_limit : Queries::Reads::freely);
  }

  // Core reads the host clock around the call, which serves on systems that cannot pair the
  // device's clock with the one that gpt_now_ns uses.
  Result place_anchor(Mark* mark) noexcept override {
    reset(mark);
    GPT_TRY(read_clock(&own(mark).ticks));
    own(mark).state = QueryMark::State::written;
    return ok;
  }

  Result poll(Mark* mark, uint64_t* ticks) noexcept override {
    return queries_.poll(own(mark), ticks);
  }
  Result poll_rerun(Mark* mark) noexcept override { return queries_.poll_rerun(own(mark)); }
  void begin_reads() noexcept override { Queries::begin_batch(); }
  void end_reads() noexcept override { Queries::end_batch(); }

 private:
  Result write(Mark* mark, const Stream& stream, Queries::Reads reads) noexcept {
    if (!stream.handle) {
      return {GPT_ERROR_INVALID_ARGUMENT,
              "Vulkan takes timestamps inside a command buffer; pass one that is being recorded "
              "to gpt_record_on or gpt_region_begin_on"};
    }
    if (capture_of(stream) != 0) {
      return {GPT_ERROR_CAPTURING,
              "the command buffer is reusable, and a point holds only one time; use a region, "
              "which is measured at every submission"};
    }
    if (!api_.reset_query_pool) {
      return {GPT_ERROR_UNSUPPORTED,
              "the target's host_query_reset is 0; enable hostQueryReset and set it to 1, or open "
              "regions between gpt_vulkan_begin_reusable and gpt_vulkan_end_reusable"};
    }
    return contained([&] { return queries_.place(own(mark), commands_of(stream), reads); });
  }

  Result read_clock(uint64_t* ticks) const noexcept {
    const VkCalibratedTimestampInfoEXT clock{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                             nullptr, VK_TIME_DOMAIN_DEVICE_EXT};
    uint64_t deviation_ns = 0;
    return checked(api_.get_calibrated_timestamps(api_.device, 1, &clock, ticks, &deviation_ns),
                   "vkGetCalibratedTimestamps");
  }

  const DeviceApi api_;
  const Traits traits_;
  const uint32_t family_;
  Queries queries_;
  Reusables reusables_;
};

// What the instance knows about the device.
class PhysicalDevice {
 public:
  PhysicalDevice(const Lookup<VkInstance>& instance, void* handle) noexcept
      : instance_(instance), handle_(static_cast<VkPhysicalDevice>(handle)) {}

  Result describe(Traits& traits, uint32_t& views) const noexcept {
    PFN_vkGetPhysicalDeviceProperties2 get_properties = nullptr;
    if (!instance_.optional(get_properties, "vkGetPhysicalDeviceProperties2KHR"))
      GPT_TRY(instance_.required(get_properties, "vkGetPhysicalDeviceProperties2"));
    VkPhysicalDeviceMultiviewProperties multiview{};
    multiview.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES;
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &multiview, {}};
    get_properties(handle_, &all);

    copy_text(traits.name, all.properties.deviceName);
    traits.hardware = reinterpret_cast<uintptr_t>(handle_);
    traits.resolution_ns = traits.tick_ns = all.properties.limits.timestampPeriod;
    traits.polls_wait = all.properties.vendorID == VK_VENDOR_ID_MESA &&
                        all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    views = std::clamp(multiview.maxMultiviewViewCount, 1U, Queries::most_views);
    return require_timestamps(all.properties);
  }

  Result describe_family(uint32_t family, Traits& traits) const {
    PFN_vkGetPhysicalDeviceQueueFamilyProperties get_families = nullptr;
    GPT_TRY(instance_.required(get_families, "vkGetPhysicalDeviceQueueFamilyProperties"));
    uint32_t count = 0;
    get_families(handle_, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    get_families(handle_, &count, families.data());
    if (family >= count) {
      return error(GPT_ERROR_INVALID_ARGUMENT,
                   "%s has no queue family %u; set queue_family to an index below %u", traits.name,
                   family, count);
    }
    traits.valid_bits = families[family].timestampValidBits;
    if (traits.valid_bits != 0) return ok;
    return error(GPT_ERROR_NO_PROFILING,
                 "queue family %u of %s takes no timestamps; use a family whose "
                 "timestampValidBits is not 0",
                 family, traits.name);
  }

  Result describe_clock(const char* call, Traits& traits) const {
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains = nullptr;
    GPT_TRY(instance_.required(get_domains, call));
    uint32_t count = 0;
    GPT_TRY(checked(get_domains(handle_, &count, nullptr), call));
    std::vector<VkTimeDomainEXT> domains(count);
    GPT_TRY(checked(get_domains(handle_, &count, domains.data()), call));
    if (std::count(domains.begin(), domains.begin() + count, VK_TIME_DOMAIN_DEVICE_EXT) > 0)
      traits.anchoring = Anchoring::during_call;
    return ok;
  }

 private:
  const Lookup<VkInstance>& instance_;
  VkPhysicalDevice handle_;
};

}  // namespace

Result require_timestamps(const VkPhysicalDeviceProperties& properties) noexcept {
  if (properties.limits.timestampPeriod > 0) return ok;
  return error(GPT_ERROR_NO_PROFILING,
               "%s has a timestampPeriod of 0, and so no timestamps; use another device",
               properties.deviceName);
}

Result open_device(const gpt_vulkan_target& target, Device** out) noexcept {
  return contained([&] {
    const Lookup<VkInstance> instance{
        reinterpret_cast<PFN_vkGetInstanceProcAddr>(target.get_instance_proc_addr),
        static_cast<VkInstance>(target.instance)};
    DeviceApi api;
    GPT_TRY(api.load(instance, target));

    Traits traits;
    uint32_t views = 0;
    const PhysicalDevice physical(instance, target.physical_device);
    GPT_TRY(physical.describe(traits, views));
    GPT_TRY(physical.describe_family(target.queue_family, traits));
    if (api.time_domains_call) GPT_TRY(physical.describe_clock(api.time_domains_call, traits));
    if (target.max_views != 0) views = std::min(views, target.max_views);
    traits.marks_in_command_buffers = true;
    traits.longest_wait_ns =
        int64_t{1'000'000} *
        (target.longest_wait_ms != 0 ? target.longest_wait_ms : default_longest_wait_ms);

    *out = std::make_unique<VulkanDevice>(api, traits, target, views).release();
    return ok;
  });
}

}  // namespace gpt::backend::vulkan
