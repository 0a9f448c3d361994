// Turns one recorder's regions into the events of a trace. docs/traces.md has the format.
#pragma once

#include <string>
#include <unordered_map>

#include "core/device/mark.hpp"
#include "core/regions/tree.hpp"
#include "core/trace/track.hpp"

namespace gpt::regions {

// A region as the host saw it.
struct Ended {
  Node* node = nullptr;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  Work work;
  uint64_t stream = 0;
  // The handle that it had, and that of the region that was innermost when it began.
  uint64_t id = 0;
  uint64_t below = 0;
  // The trace that was running when it began, or 0, and the thread that it began on.
  uint32_t trace = 0;
  uint32_t thread = 0;
  // False if it may overlap others of its thread in part, which a track cannot show.
  bool nests = true;
};

// Each method does nothing unless the region's trace is still running.
class Tracing {
 public:
  // `measured`: this is all there is to the region, as on the CPU timer.
  void on_host(const Ended& region, bool measured) noexcept {
    if (region.trace != 0) write_host_slice(region, measured);
  }
  void on_device(const Ended& region, int64_t ns, const MarkRef& stop) noexcept {
    if (region.trace != 0) write_device_slice(region, ns, stop);
  }
  void dropped(const Ended& region, Drop reason) noexcept;

 private:
  void write_host_slice(const Ended& region, bool measured) noexcept;
  void write_device_slice(const Ended& region, int64_t ns, const MarkRef& stop) noexcept;

  template <class Compose>
  void write(const Ended& region, Compose compose) noexcept;
  void announce(Node& node);
  trace::Track& track_of(const Ended& region);

  uint32_t trace_ = 0;
  uint32_t process_ = 0;
  uint32_t named_thread_ = 0;
  std::string text_;
  std::unordered_map<uint64_t, trace::Track> tracks_;
};

}  // namespace gpt::regions
