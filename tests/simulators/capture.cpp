// Graphs, and what their capture forbids.
#include <algorithm>

#include "tests/simulators/machine.hpp"

namespace sim {
namespace {

// Using the legacy stream would make it wait for a stream that is not running. HIP does not look
// at which device that stream is on.
bool entangles(const Stream& used, const Stream& capturing) {
  return used.legacy && capturing.blocking &&
         (capturing.context == used.context || !vendor.has_contexts);
}

// ROCm 5 sees no conflict in a query or a record, and makes the record.
bool overlooks_entanglement() { return !vendor.has_contexts && Machine::get().version < 6000; }

}  // namespace

void Machine::begin_capture(Stream& stream, int mode) {
  require(!stream.legacy && !stream.capturing, capture_unsupported);
  stream.capturing = true;
  stream.capture_ruined = false;
  stream.capture_mode = mode;
  stream.captured_commands = 0;
  stream.capturer = std::this_thread::get_id();
  stream.graph = &graphs_.emplace_back(Graph{++last_id_, {&stream}, {}});
  stream.lane = 0;
  captures_.push_back(&stream);
}

void Machine::wait_in_capture(Stream& stream, Stream& awaited) {
  require(awaited.capturing, invalid_value);
  Graph& graph = *awaited.graph;
  if (!std::exchange(stream.capturing, true)) {
    stream.graph = &graph;
    stream.lane = graph.lanes.size();
    graph.lanes.push_back(&stream);
  }
  graph.nodes.push_back({stream.lane, {}, awaited.lane});
}

void Machine::launch(Stream& stream, const Graph& graph) {
  const auto run = [&graph](int64_t start_ns) {
    std::vector<int64_t> free_at_ns(graph.lanes.size(), start_ns);
    for (const auto& [lane, command, awaited] : graph.nodes) {
      int64_t& at_ns = free_at_ns[lane];
      if (awaited) at_ns = std::max(at_ns, free_at_ns[*awaited]);
      at_ns = command.ends_at ? command.ends_at(at_ns) : at_ns + command.ns;
    }
    return std::ranges::max(free_at_ns);
  };
  enqueue(stream, {.ends_at = run});
}

int Machine::end_capture(Stream& stream) {
  require(std::exchange(stream.capturing, false), invalid_value);
  std::erase(captures_, &stream);
  for (Stream* joined : stream.graph->lanes) joined->capturing = false;
  return stream.capture_ruined ? -1 : stream.captured_commands;
}

int Machine::capture_status(Stream& stream) {
  for (const Stream* other : captures_)
    require(!entangles(stream, *other) || overlooks_entanglement(), capture_implicit);
  return !stream.capturing ? 0 : stream.capture_ruined ? 2 : 1;
}

bool Machine::capture(Stream& stream, bool is_record) {
  for (Stream* other : captures_) {
    if (entangles(stream, *other) && !(is_record && overlooks_entanglement()))
      ruin(*other, capture_implicit);
  }
  if (!stream.capturing) return false;
  require(!stream.capture_ruined, capture_invalidated);
  ++stream.captured_commands;
  return true;
}

void Machine::require_no_capture_anywhere() {
  for (Stream* stream : captures_) stream->capture_ruined = true;
  if (!captures_.empty()) ruin(*captures_.front(), capture_implicit);
}

void Machine::unsafe_call(int mode) {
  if (mode == relaxed_mode) return;
  for (Stream* stream : captures_) {
    const bool forbids = stream->capturer == std::this_thread::get_id()
                             ? stream->capture_mode != relaxed_mode
                             : stream->capture_mode == global_mode && mode == global_mode;
    if (forbids) ruin(*stream, capture_unsupported);
  }
}

void Machine::drain(Context& context) {
  for (Stream* stream : captures_) {
    if (stream->context == &context) ruin(*stream, capture_unsupported);
  }
  ++waits;
  synchronize(context);
}

void Machine::require_uncaptured(Event& event) {
  if (event.captured && event.last_stream->capturing) ruin(*event.last_stream, captured_event);
  require(!event.captured || !vendor.has_contexts, invalid_value);
}

void Machine::ruin(Stream& stream, int code) {
  stream.capture_ruined = true;
  violate("a graph capture is invalidated", code);
}

}  // namespace sim
