#include "core/device/registry.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/device/loader.hpp"

namespace gpt {
namespace {

class LoadedBackend {
 public:
  LoadedBackend(std::string name, backend::Backend& module, LoadedBackend* next) noexcept
      : name_(std::move(name)), module_(module), next_(next) {}

  // Loads the backend on first use. A failure is not remembered, so a retry can succeed.
  static LoadedBackend& named(const std::string& name) {
    static constinit SpinLock loading;
    static constinit LoadedBackend* first = nullptr;
    const std::lock_guard guard(loading);
    for (LoadedBackend* loaded = first; loaded; loaded = loaded->next_) {
      if (loaded->name_ == name) return *loaded;
    }
    return *(first = new LoadedBackend(name, load_backend(name), first));
  }

  [[nodiscard]] backend::Backend& module() const {
    if (!process::driver_usable(generation_)) process::fail_driver_unusable(generation_);
    return module_;
  }

  std::shared_ptr<Device> open(const backend::Target& target) {
    backend::DeviceKey key;
    check(module().identify(target, &key));

    // Declared before the guard: closing a device may be slow, so it happens outside the lock.
    std::vector<std::shared_ptr<Device>> closing;
    const std::lock_guard guard(mutex_);
    std::erase_if(open_, [](const OpenDevice& entry) { return entry.device.expired(); });
    const auto found = std::find_if(open_.begin(), open_.end(),
                                    [&](const OpenDevice& entry) { return entry.key == key; });
    std::shared_ptr<Device> device;
    if (found != open_.end()) {
      device = found->device.lock();
      if (device && device->module().health().status != GPT_OK)
        closing.push_back(std::move(device));
      open_.erase(found);
    }
    if (!device) {
      backend::Device* opened = nullptr;
      check(module_.open(target, &opened));
      std::unique_ptr<backend::Device> owned(opened);
      std::string label = label_of(owned->traits());
      device = std::make_shared<Device>(std::move(label), std::move(owned));
    }

    open_.insert(open_.begin(), {key, device, device});
    for (size_t rank = module_.idle_device_limit(); rank < open_.size(); ++rank) {
      if (open_[rank].kept) closing.push_back(std::move(open_[rank].kept));
    }
    return device;
  }

 private:
  struct OpenDevice {
    backend::DeviceKey key;
    std::weak_ptr<Device> device;
    // Set for the most recently used, which stay open with no timer on them.
    std::shared_ptr<Device> kept;
  };

  // Reports add up the times under one label, so two devices must never share one.
  std::string label_of(const backend::Traits& traits) {
    if (traits.ordinal >= 0) return name_ + ":" + std::to_string(traits.ordinal);
    const auto rank = std::ranges::find(unnumbered_, traits.hardware) - unnumbered_.begin();
    if (rank == std::ssize(unnumbered_)) unnumbered_.push_back(traits.hardware);
    return rank == 0 ? name_ : name_ + ":#" + std::to_string(rank + 1);
  }

  const std::string name_;
  backend::Backend& module_;
  LoadedBackend* const next_;
  const uint32_t generation_ = process::generation();
  std::mutex mutex_;
  std::vector<OpenDevice> open_;
  // The hardware that has no ordinal, in order of first use.
  std::vector<uint64_t> unnumbered_;
};

// Listing starts a driver, and two drivers may be unable to share a process.
void require_listed(std::string_view backend_name) {
  const char* const wanted = os::environment("GPUTIMER_LIST_BACKENDS");
  if (!wanted || *wanted == '\0') return;
  const auto between_commas = [](std::string_view text) {
    return std::string(",").append(text).append(",");
  };
  if (between_commas(wanted).find(between_commas(backend_name)) != std::string::npos) return;
  fail(GPT_ERROR_BACKEND_UNAVAILABLE, "GPUTIMER_LIST_BACKENDS leaves it out; add it there");
}

class DeviceCollector final : public backend::DeviceSink {
 public:
  void collect(std::string_view backend_name) {
    backend_name_ = backend_name;
    try {
      require_listed(backend_name);
      check(LoadedBackend::named(std::string(backend_name)).module().list_devices(*this));
    } catch (const Failure& failure) {
      gpt_device_info absent{};
      absent.status = failure.status();
      copy_text(absent.reason, failure.what());
      add(absent);
    }
  }

  void add(const gpt_device_info& info) noexcept override {
    try {
      gpt_device_info& entry = entries_.emplace_back(info);
      entry.size = sizeof entry;
      copy_text(entry.backend, backend_name_);
      if (entry.device[0] == '\0') copy_text(entry.device, backend_name_);
    } catch (const std::bad_alloc&) {
      out_of_memory_ = true;
    }
  }

  std::vector<gpt_device_info> take() {
    if (out_of_memory_) throw std::bad_alloc();
    return std::move(entries_);
  }

 private:
  std::string_view backend_name_ = "cpu";
  std::vector<gpt_device_info> entries_;
  bool out_of_memory_ = false;
};

}  // namespace

std::shared_ptr<Device> open_device(const std::string& backend_name,
                                    const backend::Target& target) {
  std::shared_ptr<Device> device = LoadedBackend::named(backend_name).open(target);
  device->prepare();
  return device;
}

std::vector<gpt_device_info> list_devices_after(const gpt_device_info& cpu) {
  DeviceCollector collector;
  collector.add(cpu);
  for (const KnownBackend& known : known_backends()) collector.collect(known.name);
  return collector.take();
}

}  // namespace gpt
