// Reads back the traces that this library wrote.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/format/json_reader.hpp"
#include "core/report/origins.hpp"
#include "core/spans/span.hpp"
#include "core/trace/track.hpp"

namespace gpt::trace {

// The fields of an event that summaries and alignment need. Those that it lacks keep these values.
struct ParsedEvent {
  bool is_metadata = false;
  std::string name;
  int64_t process = 0;
  std::optional<double> ts_us;
  double dur_us = 0;

  struct Arguments {
    int64_t path = 0;
    int64_t parent = 0;
    int64_t ns = -1;
    int64_t host_ns = -1;
    int64_t children_ns = 0;
    bool idle = false;
    // How many replays the event stands for.
    uint32_t replayed = 0;
    Work work;
    int64_t launch = 0;
    bool launched = false;
    int64_t from = 0;
    int64_t to = 0;
    uint64_t count = 0;
    std::vector<std::pair<int64_t, uint64_t>> paths;
    int64_t version = 0;
    io::Job job;
    int64_t now_ns = 0;
    int64_t wall_ns = 0;
    int64_t wall_error_ns = -1;
    int64_t before_ns = 0;
    int64_t after_ns = 0;
    std::string name;
    std::string dropped;
    std::string host;
    std::string clock;
    std::string process;
    std::string fault;
  } arguments;

  [[nodiscard]] bool is(std::string_view metadata) const { return is_metadata && name == metadata; }
};

// What the events of one process say about it.
struct ProcessFacts {
  ParsedEvent::Arguments header;
  Interval extent{};
  bool has_end = false;

  void add(const ParsedEvent& event);
  // Version 1 has no event for its end.
  [[nodiscard]] bool is_complete() const noexcept { return has_end || header.version < 2; }
  [[nodiscard]] Provenance provenance() const;
};

// Runs `element` at each event of the array. False if the file ends early, as a killed process's
// may; the broken event's `element` has then been left by an exception.
bool for_each_element(format::JsonReader& json, const std::function<void()>& element);

// The same, and parses them. Refuses a trace of another tool, or of a newer format.
bool for_each_event(format::JsonReader& json, const std::function<void(const ParsedEvent&)>& use);

}  // namespace gpt::trace
