// Holds a stream while a sample is queued, and sees to it that the stream is always let go.
#pragma once

#include <cstdint>
#include <memory>

#include "core/device/device.hpp"

namespace gpt::bench {

// A watchdog thread opens a gate that stays closed too long, as it will when the work waits for
// the device. The thread ends with this object, or by itself once gates have stopped coming.
class Gatekeeper {
 public:
  // The device must outlive it.
  explicit Gatekeeper(Device& device);
  ~Gatekeeper();
  Gatekeeper(const Gatekeeper&) = delete;
  Gatekeeper& operator=(const Gatekeeper&) = delete;

  // False if the driver turns out to have no gates, or to wait for them itself. After an exception,
  // call open.
  bool close(const backend::Stream& stream, int64_t timeout_ns);
  // Does nothing if there is no gate. False if the watchdog has opened it already.
  bool open() noexcept;

 private:
  class Watchdog;

  Device& device_;
  backend::Gate* gate_ = nullptr;
  std::unique_ptr<Watchdog> watchdog_;
  const uint32_t generation_ = process::generation();
};

}  // namespace gpt::bench
