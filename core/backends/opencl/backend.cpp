#include <mutex>

#include "core/backends/opencl/device.hpp"
#include "core/backends/opencl/platforms.hpp"
#include "core/backends/opencl/queues.hpp"

namespace gpt::opencl {
namespace {

using backend::Target;

// The context is null where the module is to make its own.
Result locate(const Target& target, Place* place, int32_t* ordinal) {
  if (!target.stream && target.own_stream) {
    *ordinal = target.ordinal;
    return find_device(ordinal, &place->device);
  }
  auto* const queue = static_cast<cl_command_queue>(target.stream);
  cl_command_queue_properties properties = 0;
  GPT_TRY(place_of(queue, place));
  GPT_TRY(require_profiling(queue, &properties));
  return target.ordinal < 0 ? ok : require_device(target.ordinal, place->device);
}

Result hold_context(const Place& place, Owned<cl_context>& out) {
  if (place.context) {
    GPT_TRY(GPT_CL(clRetainContext, place.context));
    out.reset(place.context);
    return ok;
  }
  cl_platform_id platform = nullptr;
  GPT_TRY(GPT_CL_QUERY(clGetDeviceInfo, place.device, CL_DEVICE_PLATFORM, &platform));
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platform), 0};
  return GPT_CL_CREATE(out, clCreateContext, properties, 1, &place.device, nullptr, nullptr);
}

class Backend final : public backend::Backend {
 public:
  Result list_devices(backend::DeviceSink& sink) noexcept override {
    GPT_TRY(load());
    return backend::contained([&] { return opencl::list_devices(sink); });
  }

  // An open device retains its context, so no other context can get the same address.
  Result identify(const Target& target, backend::DeviceKey* key) noexcept override {
    GPT_TRY(load());
    return backend::contained([&] {
      Place place;
      int32_t ordinal = -1;
      GPT_TRY(locate(target, &place, &ordinal));
      *key = {
          {reinterpret_cast<uintptr_t>(place.context), reinterpret_cast<uintptr_t>(place.device)}};
      return ok;
    });
  }

  Result open(const Target& target, backend::Device** out) noexcept override {
    GPT_TRY(load());
    return backend::contained([&] {
      Place place;
      int32_t ordinal = -1;
      Owned<cl_context> context;
      GPT_TRY(locate(target, &place, &ordinal));
      GPT_TRY(hold_context(place, context));
      return open_device(std::move(context), place.device, ordinal, out);
    });
  }

  // Few, because each keeps alive a context that the application may have released.
  [[nodiscard]] uint32_t idle_device_limit() const noexcept override { return 2; }

 private:
  // A failure is not remembered, so a retry can succeed.
  Result load() noexcept {
    const std::lock_guard guard(mutex_);
    if (!loaded_) GPT_TRY(load_api());
    loaded_ = true;
    return ok;
  }

  std::mutex mutex_;
  bool loaded_ = false;
};

}  // namespace
}  // namespace gpt::opencl

GPT_DEFINE_MODULE(gpt::opencl::Backend)
