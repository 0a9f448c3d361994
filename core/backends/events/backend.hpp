#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "core/backends/events/device.hpp"

namespace gpt::backend::events {

// `Runtime` loads the vendor's library, and finds its devices and the places of its streams.
template <class Runtime, class Context>
class EventBackend final : public Backend {
 public:
  Result list_devices(DeviceSink& sink) noexcept override {
    GPT_TRY(start());
    for (int32_t ordinal = 0; ordinal < device_count_; ++ordinal) {
      gpt_device_info info{};
      GPT_TRY(runtime_.name_device(ordinal, info.name, sizeof info.name));
      std::snprintf(info.device, sizeof info.device, "%s:%d", Runtime::name, ordinal);
      runtime_.describe(info.runtime, sizeof info.runtime);
      info.is_gpu = 1;
      sink.add(info);
    }
    return ok;
  }

  // A reset keeps the key, and so may a new context in a dead one's place: health tells them apart.
  Result identify(const Target& target, DeviceKey* key) noexcept override {
    Place place;
    GPT_TRY(locate(target, &place));
    *key = {{reinterpret_cast<uintptr_t>(place.context), static_cast<uint64_t>(place.ordinal)}};
    return ok;
  }

  Result open(const Target& target, Device** out) noexcept override {
    Place place;
    GPT_TRY(locate(target, &place));
    return contained([&] {
      auto device = std::make_unique<EventDevice<Context>>(runtime_, place);
      GPT_TRY(device->open());
      *out = device.release();
      return ok;
    });
  }

  // Closing a live device frees memory, which waits for the user's work. With this many kept, only
  // those of contexts that are long gone are ever closed.
  [[nodiscard]] uint32_t idle_device_limit() const noexcept override { return 128; }

 private:
  // A failure is not remembered: the application may yet load a runtime that works.
  Result start() noexcept {
    if (started_.load(std::memory_order_acquire)) return ok;
    const std::lock_guard guard(start_mutex_);
    if (started_.load(std::memory_order_relaxed)) return ok;
    GPT_TRY(runtime_.start(&device_count_));
    if (device_count_ == 0) return explain(no_device_code, nullptr, "counting the devices");
    started_.store(true, std::memory_order_release);
    return ok;
  }

  Result locate(const Target& target, Place* place) noexcept {
    GPT_TRY(start());
    if (target.ordinal >= device_count_) {
      return error(GPT_ERROR_NO_DEVICE,
                   "there is no %s:%d, since the runtime finds %d device(s); use a number from 0 "
                   "to %d",
                   Runtime::name, target.ordinal, device_count_, device_count_ - 1);
    }
    if (is_default_stream(target.stream)) return runtime_.default_place(target.ordinal, place);
    GPT_TRY(runtime_.place_of(target.stream, place));
    if (target.ordinal < 0 || target.ordinal == place->ordinal) return ok;
    return error(GPT_ERROR_DEVICE_MISMATCH,
                 "the stream is on %s:%d, not on %s:%d; leave the number out, and the stream "
                 "names the device",
                 Runtime::name, place->ordinal, Runtime::name, target.ordinal);
  }

  static constexpr int no_device_code = 100;

  Runtime runtime_;
  std::mutex start_mutex_;
  std::atomic<bool> started_{false};
  int32_t device_count_ = 0;
};

}  // namespace gpt::backend::events
