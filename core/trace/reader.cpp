#include "core/trace/reader.hpp"

#include <cmath>
#include <map>

#include "core/report/saved.hpp"
#include "core/trace/event.hpp"

namespace gpt::trace {
namespace {

using format::JsonReader;

// Leaves room for sums and differences of times.
constexpr int64_t latest_ns = INT64_MAX / 8;

void parse_arguments(JsonReader& json, ParsedEvent::Arguments& into) {
  json.object([&](std::string_view key) {
    if (key == "path") return void(into.path = json.integer());
    if (key == "ns") return void(into.ns = json.integer());
    if (key == "host_ns") return void(into.host_ns = json.integer());
    if (key == "bytes") return void(into.work.bytes = json.real());
    if (key == "flops") return void(into.work.flops = json.real());
    if (key == "dropped") return void(into.dropped = json.text());
    if (key == "parent") return void(into.parent = json.integer());
    if (key == "name") return void(into.name = json.text());
    if (key == "version") return void(into.version = json.integer());
    if (key == "host") return void(into.host = json.text());
    if (key == "clock") return void(into.clock = json.text());
    if (key == "fault") return void(into.fault = json.text());
    if (key == "rank") return void(into.rank = static_cast<int32_t>(json.integer(-1, INT32_MAX)));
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
  fail(GPT_ERROR_IO, "%s does not start as a gputimer trace does; pass one that gputimer wrote",
       json.source().c_str());
}

class ProcessSummary {
 public:
  void add(const ParsedEvent& event, const JsonReader& json) {
    const ParsedEvent::Arguments& given = event.arguments;
    if (event.is("gputimer_trace")) {
      report.host = given.host;
      report.rank = given.rank;
    } else if (event.is("gputimer_alignment")) {
      report.fault = given.fault;
    } else if (event.is("gputimer_path")) {
      const Report::Index parent = given.parent == 0 ? Report::root : entry(given.parent, json);
      entries_[given.path] = add_saved_entry(report, parent, given.name, json);
    } else if (given.path != 0) {
      count(given, report[entry(given.path, json)].stats, json);
    }
  }

  Report report;

 private:
  Report::Index entry(int64_t path, const JsonReader& json) const {
    const auto found = entries_.find(path);
    if (found == entries_.end()) json.refuse("an event has a path that no earlier line defines");
    return found->second;
  }

  static void count(const ParsedEvent::Arguments& given, Stats& stats, const JsonReader& json) {
    if (given.ns >= 0) {
      stats.add(given.ns, given.host_ns >= 0 ? given.host_ns : given.ns);
      return stats.add_work(given.work, given.ns);
    }
    if (given.dropped.empty()) json.refuse("an event has no duration");
    ++stats.dropped[drop_named(given.dropped)];
  }

  std::unordered_map<int64_t, Report::Index> entries_;
};

}  // namespace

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
    if (event.is("gputimer_trace")) {
      require_known_version(json, event.arguments.version, format_version);
      started = true;
    }
    if (!started) fail_foreign(json);
    use(event);
  });
  if (!started) fail_foreign(json);
  return whole;
}

Report summarize(JsonReader& json) {
  std::map<int64_t, ProcessSummary> processes;
  const bool whole = for_each_event(
      json, [&](const ParsedEvent& event) { processes[event.process].add(event, json); });

  std::vector<const Report*> reports;
  for (auto& [id, process] : processes) {
    if (!whole) process.report.fault = json.source() + " is cut short, so its end is missing";
    process.report.derive_self_times();
    process.report.finish();
    reports.push_back(&process.report);
  }
  return reports.size() == 1 ? std::move(processes.begin()->second.report) : merge_ranks(reports);
}

}  // namespace gpt::trace
