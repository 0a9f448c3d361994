#include "core/regions/tracing.hpp"

#include "core/device/device.hpp"
#include "core/trace/event.hpp"
#include "core/trace/writer.hpp"

namespace gpt::regions {
namespace {

using trace::Event;

// The arrow from a launch to its work on the device.
enum class Link : uint8_t { none, leaves, arrives };

struct Slice {
  const char* category;
  uint32_t thread;
  trace::Span span;
  bool nests;
  Link link;
};

// A slice that does not nest becomes a pair of asynchronous events, which get a track of their own.
template <class AddArguments>
void append_slice(std::string& out, uint32_t process, const Ended& region, const Slice& slice,
                  AddArguments add_arguments) {
  const auto start = [&](char phase, int64_t at_ns) {
    Event event(out, phase, region.node->path->text, process, slice.thread);
    event.text("cat", slice.category).time("ts", at_ns);
    if (!slice.nests) event.local_id(region.id);
    return event;
  };
  Event event = start(slice.nests ? 'X' : 'b', slice.span.begin_ns);
  if (slice.nests) event.time("dur", slice.span.end_ns - slice.span.begin_ns);
  if (slice.link != Link::none) event.flow(slice.link == Link::arrives, region.id);
  add_arguments(event);
  event.close();
  if (!slice.nests) start('e', slice.span.end_ns).close();
}

void name_thread(std::string& out, uint32_t process, uint32_t thread, std::string_view name) {
  Event(out, 'M', "thread_name", process, thread).open_arguments().text("name", name).close();
}

void add_measurement(Event& event, const Ended& region, int64_t ns) {
  event.open_arguments().number("path", region.node->path->serial).number("ns", ns);
  if (region.work.bytes > 0) event.number("bytes", region.work.bytes);
  if (region.work.flops > 0) event.number("flops", region.work.flops);
}

std::optional<Timestamp> try_to_locate(const MarkRef& mark) {
  if (mark.device().traits().anchoring == backend::Anchoring::none) return std::nullopt;
  try {
    return mark.device().timestamp(*mark);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace

template <class Compose>
void Tracing::write(const Ended& region, Compose compose) noexcept {
  if (region.trace == 0 || region.trace != trace::running()) return;
  try {
    if (trace_ != region.trace) {
      trace_ = region.trace;
      process_ = os::process_id();
      named_thread_ = 0;
      tracks_.clear();
    }
    text_.clear();
    if (std::exchange(named_thread_, region.thread) != region.thread) {
      name_thread(text_, process_, region.thread, "host");
    }
    compose();
    trace::append(trace_, text_, region.end_ns);
  } catch (const std::exception&) {
    trace::note_lost_event(region.trace);
  }
}

void Tracing::announce(Node& node) {
  if (node.announced_in == trace_) return;
  if (node.parent) announce(*node.parent);
  Event(text_, 'M', "gputimer_path", process_, 0)
      .open_arguments()
      .number("path", node.path->serial)
      .number("parent", node.parent ? node.parent->path->serial : 0)
      .text("name", node.path->text)
      .close();
  node.announced_in = trace_;
}

// Two threads' regions on one stream may overlap in part, so each recorder has its own tracks.
trace::Track& Tracing::track_of(const Ended& region) {
  constexpr size_t most_tracks = 4096;
  if (const auto found = tracks_.find(region.stream); found != tracks_.end()) return found->second;
  if (tracks_.size() == most_tracks) tracks_.clear();
  trace::Track& track = tracks_[region.stream];
  const Path* device = region.node->path;
  while (device->parent) device = device->parent;
  char stream[48];
  std::snprintf(stream, sizeof stream, " stream 0x%llx",
                static_cast<unsigned long long>(region.stream));
  name_thread(text_, process_, track.id(), device->text + stream);
  return track;
}

void Tracing::write_host_slice(const Ended& region, bool measured) noexcept {
  write(region, [&] {
    if (measured) announce(*region.node);
    const Slice slice{"host",
                      region.thread,
                      {region.begin_ns, region.end_ns},
                      region.nests,
                      measured ? Link::none : Link::leaves};
    append_slice(text_, process_, region, slice, [&](Event& event) {
      if (measured) add_measurement(event, region, region.end_ns - region.begin_ns);
    });
  });
}

void Tracing::write_device_slice(const Ended& region, int64_t ns, const MarkRef& stop) noexcept {
  write(region, [&] {
    announce(*region.node);
    trace::Track& track = track_of(region);
    // The end is the more recent mark, so its error is the smaller. Nothing starts before it was
    // queued, which is also where a device with no known clock is drawn.
    const std::optional<Timestamp> end = try_to_locate(stop);
    const int64_t begin_ns = std::max(region.begin_ns, end ? end->ns - ns : 0);
    const int64_t error_ns = end ? end->shifted(ns).error_ns : 0;
    trace::Span span{begin_ns, begin_ns + ns};
    const bool nests =
        region.nests && end && track.fit(span, error_ns, region.begin_ns, region.below);
    append_slice(text_, process_, region, {"device", track.id(), span, nests, Link::arrives},
                 [&](Event& event) {
                   add_measurement(event, region, ns);
                   event.number("host_ns", region.end_ns - region.begin_ns);
                   event.number("error_ns", end ? error_ns : -1);
                 });
  });
}

void Tracing::dropped(const Ended& region, Drop reason) noexcept {
  write(region, [&] {
    announce(*region.node);
    Event(text_, 'i', "dropped " + region.node->path->text, process_, region.thread)
        .time("ts", region.end_ns)
        .open_arguments()
        .number("path", region.node->path->serial)
        .text("dropped", drop_names[static_cast<size_t>(reason)])
        .close();
  });
}

}  // namespace gpt::regions
