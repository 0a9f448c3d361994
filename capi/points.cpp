#include "core/points/points.hpp"

#include "capi/boundary.hpp"
#include "core/points/cpu_point.hpp"

using namespace gpt;
using namespace gpt::capi;

namespace {

// Out of line, so that the CPU's path through gpt_record needs no stack frame.
[[gnu::noinline]] gpt_status record_in_general(gpt_point point) noexcept {
  return guarded([&] { points::record(point.id); });
}

}  // namespace

gpt_status gpt_point_create(gpt_timer timer, gpt_point* out) {
  return guarded([&] {
    gpt_point& point = required(out, "out");
    point.id = points::create(timer.id);
  });
}

gpt_status gpt_point_destroy(gpt_point point) {
  return point.id == 0 ? GPT_OK : guarded([&] { points::destroy(point.id); });
}

gpt_status gpt_point_clear(gpt_point point) {
  return guarded([&] { points::clear(point.id); });
}

gpt_status gpt_record(gpt_point point) {
  return cpu_point::try_record(point.id) ? GPT_OK : record_in_general(point);
}

gpt_status gpt_record_on(gpt_point point, void* stream) {
  return guarded([&] { points::record_on(point.id, stream); });
}

gpt_status gpt_query(gpt_point point) { return gpt_wait(point, 0); }

gpt_status gpt_wait(gpt_point point, int64_t timeout_ns) {
  return guarded([&] { return points::wait(point.id, timeout_ns); });
}

gpt_status gpt_elapsed_ns(gpt_point start, gpt_point stop, int64_t* ns) {
  return guarded([&] {
    int64_t& result = required(ns, "ns");
    result = points::elapsed_ns(start.id, stop.id);
  });
}

gpt_status gpt_try_elapsed_ns(gpt_point start, gpt_point stop, int64_t* ns) {
  return guarded([&] {
    int64_t& result = required(ns, "ns");
    const std::optional<int64_t> elapsed = points::try_elapsed_ns(start.id, stop.id);
    if (elapsed) result = *elapsed;
    return elapsed.has_value();
  });
}

gpt_status gpt_timestamp_ns(gpt_point point, int64_t* ns, int64_t* error_ns) {
  return guarded([&] {
    int64_t& result = required(ns, "ns");
    const std::optional<Timestamp> timestamp = points::timestamp(point.id);
    if (!timestamp) return false;
    result = timestamp->ns;
    if (error_ns) *error_ns = timestamp->error_ns;
    return true;
  });
}

gpt_status gpt_point_adopt(gpt_point point, void* event, gpt_edge edge, gpt_ownership ownership) {
  return guarded([&] { points::adopt(point.id, event, edge, ownership); });
}

gpt_status gpt_point_native(gpt_point point, void** event) {
  return guarded([&] {
    void*& result = required(event, "event");
    result = points::native_event(point.id);
  });
}
