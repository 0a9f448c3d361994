#include "core/trace/encoder.hpp"

#include "core/base/handle_table.hpp"

namespace gpt::trace {
namespace {

// Past these, what is known is forgotten, and announced again when it is next used.
constexpr size_t most_names = 2 * GPT_MAX_PATHS;
constexpr size_t most_tracks = 65536;
constexpr size_t most_open_paths = 32;

Event& add_job(Event& event, const io::Job& job) {
  return event.number("rank", job.rank).text("job", job.id).number("job_size", job.size);
}

void name_process(std::string& out, const io::Job& job) {
  const std::string& host = io::this_process().host;
  Event(out, 'M', "process_name", os::process_id(), 0)
      .open_arguments()
      .text("name", job.rank < 0 ? host : "rank " + std::to_string(job.rank) + " on " + host)
      .close();
}

void add_measurement(Event& event, const Span& span) {
  event.number("path", span.path->serial).number("ns", span.ns);
  if (span.children_ns != 0) event.number("children_ns", span.children_ns);
  if (span.work.bytes > 0) event.number("bytes", span.work.bytes);
  if (span.work.flops > 0) event.number("flops", span.work.flops);
  if (span.id == 0) return;
  span.replayed ? event.number("replayed", 1) : event.number("host_ns", span.host_ns);
  event.number("error_ns", span.device_begin.error_ns);
  if (span.idle) event.number("idle", 1);
}

}  // namespace

std::string header_events(const io::Job& job, int64_t now_ns) {
  const io::ThisProcess& process = io::this_process();
  std::string text;
  Event header(text, 'M', "gputimer_trace", os::process_id(), 0);
  add_job(header.open_arguments().number("version", format_version).text("host", process.host), job)
      .text("clock", process.clock)
      .text("process", process.name)
      .number("now_ns", now_ns)
      .number("wall_ns", os::wall_clock_ns() - (os::now_ns() - now_ns))
      .close();
  name_process(text, job);
  text[0] = '[';
  return text;
}

std::string job_events(const io::Job& job) {
  std::string text;
  add_job(Event(text, 'M', "gputimer_job", os::process_id(), 0).open_arguments(), job).close();
  name_process(text, job);
  return text;
}

std::string barrier_event(int64_t before_ns, int64_t after_ns) {
  std::string text;
  Event(text, 'M', "gputimer_barrier", os::process_id(), 0)
      .open_arguments()
      .number("before_ns", before_ns)
      .number("after_ns", after_ns)
      .close();
  return text;
}

void Encoder::add(const Span& span) {
  if (span.first_path) [[unlikely]]
    note_moves(*span.first_path);
  if (span.path->moved_to.load(std::memory_order_relaxed)) [[unlikely]]
    note_moves(*span.path);
  const Event::Quoted name = announce(*span.path);
  if (span.outcome == Span::Outcome::measured && span.id != 0) return add_device_slice(span, name);
  const uint32_t track = host_track(span);
  const int64_t begin_ns = scale.ns_at(span.host_begin);
  const int64_t end_ns = std::max(begin_ns, scale.ns_at(span.host_end));
  // One that was launched has its slice already, and one that was abandoned has no true end.
  if (span.outcome != Span::Outcome::dropped ||
      !(span.was_launched || span.replayed || span.reason == Drop::unfinished)) {
    add_slice(span, name, {false, track, {begin_ns, end_ns}, span.nests});
  }
  if (span.outcome != Span::Outcome::dropped) return;
  Event dropped(text, 'i', "dropped " + span.path->text, process_, track);
  dropped.time("ts", end_ns).open_arguments().number("path", span.path->serial);
  if (span.was_launched) dropped.number("launched", 1);
  if (span.replayed) dropped.number("replayed", uint64_t{span.repeats});
  dropped.text("dropped", drop_names[static_cast<size_t>(span.reason)]).close();
}

// A slice that does not nest becomes a pair of asynchronous events, which get a track of their own.
[[gnu::flatten]] void Encoder::add_slice(const Span& span, Event::Quoted name, const Slice& slice) {
  const int64_t begin_ns = slice.interval.begin_ns;
  const int64_t end_ns = slice.interval.end_ns;
  const auto start = [&](Event& event, int64_t at_ns) {
    slice.on_device ? event.literal("cat", R"("device")") : event.literal("cat", R"("host")");
    event.time("ts", at_ns);
    slice.nests ? event.time("dur", end_ns - begin_ns) : event.local_id(next_id_);
  };
  Event event(text, slice.nests ? 'X' : 'b', name, process_, slice.track);
  start(event, begin_ns);
  if (span.was_launched) event.flow(slice.on_device, span.id);
  event.open_arguments();
  if (span.outcome == Span::Outcome::measured) add_measurement(event, span);
  if (span.outcome == Span::Outcome::launched) event.number("launch", span.path->serial);
  event.close();
  if (slice.nests) return;
  Event end(text, 'e', name, process_, slice.track);
  start(end, end_ns);
  end.close();
  ++next_id_;
}

void Encoder::add_device_slice(const Span& span, Event::Quoted name) {
  Track& track = device_track(span);
  // Nothing starts before it was queued, which is also where a device with no known clock is
  // drawn. At the very same time, Perfetto could sort the arrow's end first, and drop the arrow.
  // When a replay was queued is not known, and its own begin keeps its children in it.
  const auto [located_ns, error_ns] = span.device_begin;
  const int64_t queued_ns =
      span.replayed && error_ns >= 0 ? located_ns - 1 : scale.ns_at(span.host_begin);
  const int64_t begin_ns = std::max(queued_ns + 1, located_ns);
  Interval interval{begin_ns, begin_ns + span.ns};
  const bool nests =
      span.nests && error_ns >= 0 && track.fit(interval, error_ns, queued_ns, span.parent_id);
  add_slice(span, name, {true, track.id(), interval, nests});
}

void Encoder::note_moves(const Path& from) {
  const Path* const to = from.children_move_to();
  const uint64_t serial = to ? to->serial : 0;
  if (std::exchange(moves_[from.serial], serial) != serial) {
    announce(from);
    if (to) announce(*to);
    Event(text, 'M', "gputimer_move", process_, 0)
        .open_arguments()
        .number("from", from.serial)
        .number("to", serial)
        .close();
  }
  if (to) note_moves(*to);
}

Event::Quoted Encoder::announce(const Path& path) {
  if (path.serial == latest_serial_) [[likely]]
    return latest_name_;
  auto known = names_.find(path.serial);
  if (known == names_.end()) {
    if (names_.size() >= most_names) {
      names_.clear();
      moves_.clear();
      latest_serial_ = 0;
    }
    if (path.parent) announce(*path.parent);
    known = names_.emplace(path.serial, "").first;
    format::append_json_string(known->second, path.text);
    Event(text, 'M', "gputimer_path", process_, 0)
        .open_arguments()
        .number("path", path.serial)
        .number("parent", path.parent ? path.parent->serial : 0)
        .json("name", known->second)
        .close();
  }
  latest_serial_ = path.serial;
  return latest_name_ = {known->second};
}

uint32_t Encoder::host_track(const Span& span) {
  const Lane lane{span.thread, index_of(span.path->table->timer_id())};
  if (lane == latest_track_.first && latest_track_.second != 0) [[likely]]
    return latest_track_.second;
  auto known = host_tracks_.find(lane);
  if (known == host_tracks_.end()) {
    if (host_tracks_.size() == most_tracks) {
      host_tracks_.clear();
      uses_thread_ids_ = false;
    }
    const auto first = host_tracks_.lower_bound({lane.thread, 0});
    const bool is_first = uses_thread_ids_ && lane.thread != 0 &&
                          (first == host_tracks_.end() || first->first.thread != lane.thread);
    known = host_tracks_.emplace(lane, is_first ? lane.thread : next_track_++).first;
    name_track(known->second, is_first ? "host"
                                       : "host " + std::to_string(lane.thread) + ", " +
                                             span.path->table->root().text + " timer");
  }
  return (latest_track_ = *known).second;
}

Track& Encoder::device_track(const Span& span) {
  const std::pair key(Lane{span.thread, index_of(span.path->table->timer_id())},
                      span.replayed ? ~span.stream : span.stream);
  if (const auto found = device_tracks_.find(key); found != device_tracks_.end())
    return found->second;
  if (device_tracks_.size() == most_tracks) device_tracks_.clear();
  Track& track = device_tracks_.emplace(key, next_track_++).first->second;
  char stream[16];
  const std::string number(stream, std::to_chars(stream, std::end(stream), span.stream, 16).ptr);
  name_track(track.id(), span.path->table->root().text +
                             (span.replayed ? " replays of stream 0x" : " stream 0x") + number);
  return track;
}

void Encoder::name_track(uint32_t track, std::string_view name) {
  Event(text, 'M', "thread_name", process_, track).open_arguments().text("name", name).close();
}

void Encoder::note_open(const spans::OpenSpans& open) {
  for (const Path* first : open.first_paths) note_moves(*first);
  std::string paths = "[";
  size_t listed = 0;
  for (const auto& [path, group] : open.by_path) {
    if (listed++ == most_open_paths) break;
    announce(*path);
    format::append_json_number(paths += listed == 1 ? "[" : ",[", path->serial);
    format::append_json_number(paths += ',', group.count);
    paths += ']';
  }
  paths += ']';
  if (paths == open_paths_ && open.count == open_count_) return;
  open_paths_ = std::move(paths);
  open_count_ = open.count;
  Event(text, 'M', "gputimer_open", process_, 0)
      .open_arguments()
      .number("count", open_count_)
      .json("paths", open_paths_)
      .close();
}

void Encoder::note_lost(uint64_t count) {
  if (std::exchange(lost_, count) == count) return;
  Event(text, 'M', "gputimer_lost", process_, 0).open_arguments().number("count", count).close();
}

std::string Encoder::last_ending() const {
  std::string ending;
  Event(ending, 'M', "gputimer_end", process_, 0).open_arguments().close();
  return ending += array_end;
}

std::string Encoder::ending_with(const spans::OpenSpans& open) const {
  std::string ending;
  uint64_t listed = 0;
  for (const auto& [path, group] : open.by_path) {
    if (listed++ == most_open_paths) break;
    Event(ending, 'b', path->text, process_, group.thread)
        .text("cat", "open")
        .time("ts", scale.ns_at(std::max(group.host_begin, scale.first_ticks())))
        .local_id(listed)
        .open_arguments()
        .close();
  }
  return ending += array_end;
}

}  // namespace gpt::trace
