#include "core/trace/reader.hpp"

#include <cmath>

#include "core/io/input.hpp"
#include "core/trace/event.hpp"

namespace gpt::trace {
namespace {

using format::JsonReader;

// Leaves room for sums and differences of times.
constexpr int64_t latest_ns = INT64_MAX / 8;

void parse_paths(JsonReader& json, ParsedEvent::Arguments& into) {
  json.array([&] {
    std::vector<int64_t> pair;
    json.array([&] { pair.push_back(json.integer()); });
    if (pair.size() != 2) json.refuse("an open path lacks its number or its count");
    into.paths.emplace_back(pair[0], pair[1]);
  });
}

void parse_arguments(JsonReader& json, ParsedEvent::Arguments& into) {
  json.object([&](std::string_view key) {
    if (key == "path") return void(into.path = json.integer());
    if (key == "ns") return void(into.ns = json.integer());
    if (key == "host_ns") return void(into.host_ns = json.integer());
    if (key == "children_ns") return void(into.children_ns = json.integer());
    if (key == "launch") return void(into.launch = json.integer());
    if (key == "launched") return void(into.launched = json.integer() != 0);
    if (key == "replayed") return void(into.replayed = static_cast<uint32_t>(json.integer()));
    if (key == "idle") return void(into.idle = json.integer() != 0);
    if (key == "bytes") return void(into.work.bytes = json.real());
    if (key == "flops") return void(into.work.flops = json.real());
    if (key == "dropped") return void(into.dropped = json.text());
    if (key == "parent") return void(into.parent = json.integer());
    if (key == "name") return void(into.name = json.text());
    if (key == "from") return void(into.from = json.integer());
    if (key == "to") return void(into.to = json.integer());
    if (key == "count") return void(into.count = json.integer());
    if (key == "paths") return parse_paths(json, into);
    if (key == "version") return void(into.version = json.integer());
    if (key == "host") return void(into.host = json.text());
    if (key == "clock") return void(into.clock = json.text());
    if (key == "fault") return void(into.fault = json.text());
    if (key == "process") return void(into.process = json.text());
    if (key == "job") return void(into.job.id = json.text());
    if (key == "job_size")
      return void(into.job.size = static_cast<int32_t>(json.integer(0, INT32_MAX)));
    if (key == "rank")
      return void(into.job.rank = static_cast<int32_t>(json.integer(-1, INT32_MAX)));
    if (key == "now_ns") return void(into.now_ns = json.integer(0, latest_ns));
    if (key == "wall_ns") return void(into.wall_ns = json.integer(0, 4 * latest_ns));
    if (key == "wall_error_ns") return void(into.wall_error_ns = json.integer(-1, latest_ns));
    if (key == "before_ns") return void(into.before_ns = json.integer(0, latest_ns));
    if (key == "after_ns") return void(into.after_ns = json.integer(0, latest_ns));
    json.skip();
  });
}

double parse_time(JsonReader& json) {
  const double us = json.real();
  if (std::abs(us) > static_cast<double>(latest_ns) / 1000) json.refuse("a time is out of range");
  return us;
}

void parse_event(JsonReader& json, ParsedEvent& event) {
  json.object([&](std::string_view key) {
    if (key == "ph") return void(event.is_metadata = json.text() == "M");
    if (key == "name") return void(event.name = json.text());
    if (key == "pid") return void(event.process = json.integer());
    if (key == "ts") return void(event.ts_us = parse_time(json));
    if (key == "dur") return void(event.dur_us = parse_time(json));
    if (key == "args") return parse_arguments(json, event.arguments);
    json.skip();
  });
}

[[noreturn]] void fail_foreign(const JsonReader& json) {
  fail(GPT_ERROR_IO,
       "%s does not start as a gputimer trace does, so it is another tool's; open it in Perfetto, "
       "or pass one that gputimer wrote",
       json.source().c_str());
}

}  // namespace

void ProcessFacts::add(const ParsedEvent& event) {
  if (event.ts_us) {
    extent.end_ns =
        std::max<int64_t>(extent.end_ns, std::llround((*event.ts_us + event.dur_us) * 1000));
  } else if (event.is("gputimer_trace")) {
    header = event.arguments;
    extent = {header.now_ns, header.now_ns};
  } else if (event.is("gputimer_job")) {
    header.job = event.arguments.job;
  } else if (event.is("gputimer_end")) {
    has_end = true;
  }
}

Provenance ProcessFacts::provenance() const {
  const std::string name = header.process.empty() ? std::to_string(header.wall_ns) : header.process;
  return {header.job,
          {{process_key(header.clock, name), 0, extent.begin_ns, extent.end_ns, header.job.rank}},
          ""};
}

bool for_each_element(JsonReader& json, const std::function<void()>& element) {
  try {
    json.array(element);
    return true;
  } catch (const JsonReader::CutShort&) {
    return false;
  }
}

bool for_each_event(JsonReader& json, const std::function<void(const ParsedEvent&)>& use) {
  bool started = false;
  const bool whole = for_each_element(json, [&] {
    ParsedEvent event;
    try {
      parse_event(json, event);
    } catch (const Failure&) {
      if (!started) fail_foreign(json);
      throw;
    }
    if (event.is("gputimer_trace") || event.is("gputimer_merged")) {
      io::require_known_version(json, event.arguments.version, format_version);
      started = true;
    }
    if (!started) fail_foreign(json);
    use(event);
  });
  if (!started) fail_foreign(json);
  return whole;
}

}  // namespace gpt::trace
