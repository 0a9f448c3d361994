#include "core/points/points.hpp"

#include "core/points/cpu_point.hpp"
#include "core/points/device_point.hpp"

namespace gpt {

void fail_not_recorded() {
  fail(GPT_ERROR_NOT_RECORDED,
       "the point was never recorded, or was cleared, or its last record failed; record it first");
}

void fail_timer_destroyed() {
  fail(GPT_ERROR_STALE_HANDLE,
       "the point's timer has been destroyed; read points before destroying their timer");
}

namespace points {
namespace {

[[noreturn]] void fail_no_cpu_events() {
  fail(GPT_ERROR_UNSUPPORTED,
       "the \"cpu\" timer has no native events; make the timer on the event's own device");
}

// Throws whatever is wrong with the point itself.
void require_recorded(uint64_t id) {
  if (cpu_point::owns(id)) {
    cpu_point::ticks(id);
  } else {
    device_point::mark(id);
  }
}

[[noreturn]] void fail_two_devices(uint64_t start, uint64_t stop) {
  require_recorded(start);
  require_recorded(stop);
  fail(GPT_ERROR_DEVICE_MISMATCH,
       "the two points are on different device contexts, whose clocks differ; subtract their "
       "gpt_timestamp_ns instead");
}

std::optional<int64_t> interval(uint64_t start, uint64_t stop, bool may_wait) {
  if (cpu_point::owns(start) != cpu_point::owns(stop)) fail_two_devices(start, stop);
  if (cpu_point::owns(start)) {
    const uint64_t start_ticks = cpu_point::ticks(start);
    return cpu_clock.elapsed_ns(start_ticks, cpu_point::ticks(stop));
  }
  // Each round takes the marks afresh, since a record made during the wait wins.
  for (;;) {
    const MarkRef from = device_point::mark(start);
    const MarkRef to = device_point::mark(stop);
    Device& device = from.device();
    if (&device != &to.device()) fail_two_devices(start, stop);
    const std::optional<int64_t> ns = device.elapsed_ns(*from, *to);
    if (ns || !may_wait) return ns;
    device.wait(*to, -1);
    device.wait(*from, -1);
  }
}

}  // namespace

uint64_t create(uint64_t timer_id) {
  const std::shared_ptr<Timer> timer = timers.get(timer_id);
  return timer->device ? device_point::create(timer) : cpu_point::create(timer_id);
}

void destroy(uint64_t id) {
  cpu_point::owns(id) ? cpu_point::destroy(id) : device_point::destroy(id);
}

void clear(uint64_t id) { cpu_point::owns(id) ? cpu_point::clear(id) : device_point::clear(id); }

void record(uint64_t id) { cpu_point::owns(id) ? cpu_point::record(id) : device_point::record(id); }

void record_on(uint64_t id, void* stream) {
  if (!cpu_point::owns(id)) return device_point::record_on(id, stream);
  cpu_point::clear(id);
  require_no_stream_on_cpu(stream);
  cpu_point::record(id);
}

void adopt(uint64_t id, void* event, gpt_edge edge, gpt_ownership ownership) {
  const char* problem = nullptr;
  if (!event) problem = "the event is null; pass the event of a queued command";
  if (edge != GPT_EDGE_START && edge != GPT_EDGE_END) {
    problem = "the edge is unknown; pass GPT_EDGE_START or GPT_EDGE_END";
  }
  if (ownership != GPT_BORROWED && ownership != GPT_OWNED) {
    problem = "the ownership is unknown; pass GPT_BORROWED or GPT_OWNED";
  }
  if (!problem && !cpu_point::owns(id)) {
    return device_point::adopt(id, event, edge, ownership == GPT_OWNED);
  }
  clear(id);
  if (problem) fail(GPT_ERROR_INVALID_ARGUMENT, "%s", problem);
  fail_no_cpu_events();
}

void* native_event(uint64_t id) {
  if (cpu_point::owns(id)) {
    require_recorded(id);
    fail_no_cpu_events();
  }
  const MarkRef mark = device_point::mark(id);
  void* event = nullptr;
  check(mark.device().module().native_event(mark->native, &event));
  return event;
}

bool wait(uint64_t id, int64_t timeout_ns) {
  if (cpu_point::owns(id)) return cpu_point::ticks(id) != 0;
  MarkRef mark = device_point::mark(id);
  if (timeout_ns == 0) return mark.device().poll(*mark);

  const int64_t began_ns = os::now_ns();
  for (int64_t left_ns = timeout_ns; mark.device().wait(*mark, left_ns);) {
    // A record made during the wait wins.
    MarkRef latest = device_point::mark(id);
    if (latest == mark) return true;
    mark = std::move(latest);
    if (timeout_ns > 0) left_ns = std::max<int64_t>(0, timeout_ns - (os::now_ns() - began_ns));
  }
  return false;
}

std::optional<int64_t> try_elapsed_ns(uint64_t start, uint64_t stop) {
  return interval(start, stop, false);
}

int64_t elapsed_ns(uint64_t start, uint64_t stop) { return interval(start, stop, true).value(); }

std::optional<Timestamp> timestamp(uint64_t id) {
  if (cpu_point::owns(id)) return cpu_point::timestamp(id);
  const MarkRef mark = device_point::mark(id);
  return mark.device().timestamp(*mark);
}

}  // namespace points
}  // namespace gpt
