#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "core/backends/module.hpp"
#include "core/base/failure.hpp"
#include "core/base/process.hpp"
#include "core/base/spin_lock.hpp"
#include "core/device/mark.hpp"
#include "core/device/replay_log.hpp"
#include "core/device/timeline.hpp"
#include "core/platform/os.hpp"

namespace gpt {

// Throws a module's error. Returns false for not_ready.
inline bool check(backend::Result result) {
  if (result.status < 0) [[unlikely]]
    fail(result.status, "%s", result.message);
  return result.status == GPT_OK;
}

// One device context, shared by all timers on it: the module's device, a pool of marks, and the
// rules for turning marks into times. Any thread may call any method.
class Device : public std::enable_shared_from_this<Device> {
 public:
  Device(std::string label, std::unique_ptr<backend::Device> module_device);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // Probes the device and takes its first anchor, unless that has been done.
  void prepare();

  [[nodiscard]] const backend::Traits& traits() const noexcept { return traits_; }
  // Its name in reports: the backend's, and after a colon whatever tells it from other devices.
  [[nodiscard]] const std::string& label() const noexcept { return label_; }
  [[nodiscard]] gpt_timer_info info() const noexcept;

  // False in a forked child and at exit, when clean-up must leave the driver alone.
  [[nodiscard]] bool usable() const noexcept { return process::driver_usable(generation_); }

  void require_usable() const {
    if (!usable()) [[unlikely]]
      process::fail_driver_unusable(generation_);
  }

  // The way to the driver. Throws unless the device is usable.
  [[nodiscard]] backend::Device& module() const {
    require_usable();
    return *module_;
  }

  // The same for clean-up: null unless the device is usable.
  [[nodiscard]] backend::Device* module_if_usable() const noexcept {
    return usable() ? module_.get() : nullptr;
  }

  // For an owner that keeps the device open itself. Others use MarkRef.
  Mark& take_mark();
  void give_back(Mark& mark) noexcept;

  // These need the mark to themselves.
  void place(Mark& mark, const backend::Stream& stream) {
    renew(mark);
    check(module().place(mark.native, stream));
  }
  // For a region, which must not stall the program: throws GPT_ERROR_LIMIT rather than fill the
  // device's queue.
  void place_if_room(Mark& mark, const backend::Stream& stream) {
    renew(mark);
    check(module().place_if_room(mark.native, stream));
  }
  void place_anchor(Mark& mark);
  void adopt(Mark& mark, void* event, gpt_edge edge, bool owned);
  // `own_start` and `own_end` are null unless the work is self-timed.
  void submit_work(const backend::Stream& stream, int64_t ns, Mark* own_start, Mark* own_end);

  // Whether the device has reached the mark. Never waits.
  bool poll(Mark& mark);
  // The same after waiting; a negative timeout means no limit.
  bool wait(Mark& mark, int64_t timeout_ns);
  // Waits for both.
  int64_t await_elapsed_ns(Mark& start, Mark& stop);
  // These give nothing while a mark is pending.
  std::optional<int64_t> elapsed_ns(Mark& start, Mark& stop);
  // For a caller that allows for the clock's step, however coarse.
  std::optional<int64_t> rough_elapsed_ns(Mark& start, Mark& stop);
  std::optional<Timestamp> timestamp(Mark& mark) { return timeline_.locate(mark); }

  ReplayLog& replay_log() noexcept { return replay_log_; }

 private:
  void renew(Mark& mark) const noexcept {
    mark.done.store(false, std::memory_order_relaxed);
    mark.timestamp.reset();
    if (keeps_host_times_) mark.placed_ns = os::now_ns();
  }

  const std::string label_;
  std::unique_ptr<backend::Device> module_;
  // Only prepare changes it, before any timer exists.
  backend::Traits traits_;
  const bool keeps_host_times_;
  const uint32_t generation_ = process::generation();

  std::mutex prepare_mutex_;
  const char* method_ = nullptr;

  SpinLock pool_lock_;
  std::deque<Mark> marks_;
  Mark* first_free_ = nullptr;

  Timeline timeline_{*this};
  ReplayLog replay_log_{*this};
};

// A stream that stays usable for as long as this object lives. The device must outlive it.
class BoundStream {
 public:
  BoundStream() = default;
  // As given to gpt_timer_create, or to a call ending in _on.
  static BoundStream of_timer(Device& device, const backend::Target& target);
  static BoundStream other(Device& device, void* native);
  // A new stream that the application knows nothing of.
  static BoundStream create(Device& device);

  BoundStream(BoundStream&& other) noexcept
      : device_(std::exchange(other.device_, nullptr)), stream_(other.stream_) {}
  BoundStream& operator=(BoundStream other) noexcept {
    std::swap(device_, other.device_);
    std::swap(stream_, other.stream_);
    return *this;
  }
  ~BoundStream() {
    if (auto* module = device_ ? device_->module_if_usable() : nullptr)
      module->release_stream(stream_);
  }

  const backend::Stream& operator*() const noexcept { return stream_; }
  const backend::Stream* operator->() const noexcept { return &stream_; }

 private:
  BoundStream(Device& device, const backend::Stream& stream) : device_(&device), stream_(stream) {}

  Device* device_ = nullptr;
  backend::Stream stream_;
};

// Makes a run of polls and readings on this thread cheaper. Place no mark inside one.
class ReadBatch {
 public:
  explicit ReadBatch(Device& device) : module_(device.module()) { module_.begin_reads(); }
  ~ReadBatch() { module_.end_reads(); }
  ReadBatch(const ReadBatch&) = delete;
  ReadBatch& operator=(const ReadBatch&) = delete;

 private:
  backend::Device& module_;
};

}  // namespace gpt
