#include "core/trace/summary.hpp"

#include <map>
#include <unordered_map>

#include "core/io/input.hpp"
#include "core/io/path.hpp"
#include "core/report/load.hpp"
#include "core/report/merge.hpp"
#include "core/trace/reader.hpp"

namespace gpt::trace {
namespace {

using format::JsonReader;

class ProcessSummary {
 public:
  void add(const ParsedEvent& event, const JsonReader& json) {
    const ParsedEvent::Arguments& given = event.arguments;
    facts_.add(event);
    if (event.is("gputimer_path")) {
      const Report::Index parent = given.parent == 0 ? Report::root : entry(given.parent, json);
      entries_[given.path] = add_saved_entry(tree_, parent, given.name, json);
    } else if (event.is("gputimer_move")) {
      const Report::Index from = entry(given.from, json);
      if (given.to == 0) return void(moves_.erase(from));
      const Report::Index to = entry(given.to, json);
      if (tree_[to].depth < 0 || tree_[to].depth >= tree_[from].depth)
        json.refuse("a path moves down");
      moves_[from] = to;
    } else if (event.is("gputimer_open")) {
      open_count_ = given.count;
      open_.clear();
      for (const auto& [path, count] : given.paths) open_.emplace_back(entry(path, json), count);
    } else if (event.is("gputimer_lost")) {
      lost_ = given.count;
    } else if (given.launch != 0) {
      ++launched_[entry(given.launch, json)];
    } else if (given.path != 0) {
      count(given, entry(given.path, json), json);
    }
  }

  Report finish(bool file_is_whole, const std::string& source) {
    const bool whole = file_is_whole && facts_.is_complete();
    Report report;
    // If regions were lost, some of these are among them.
    for (const auto& [index, count] : launched_) {
      if (count <= 0 || lost_ != 0) continue;
      (whole ? tree_[index].stats.dropped[Drop::unfinished] : report.pending) += count;
    }
    if (facts_.header.version < 2) tree_.derive_self_times();
    homes_.resize(tree_.size(), Report::root);
    // Paths are numbered in order of first use, which need not be the order of their events.
    for (const auto& [number, index] : std::map(entries_.begin(), entries_.end())) {
      Stats& stats = tree_[index].stats;
      if (!stats.empty()) report[home_of(index, report)].stats.merge(std::exchange(stats, {}));
    }
    if (lost_ != 0) {
      const Report::Index device =
          report.child(Report::root, tree_.size() > 1 ? tree_[1].name : "cpu");
      report[report.child(device, "(not in the trace)")].stats.dropped[Drop::backlog] = lost_;
      report.fault = source + " lacks regions that came faster than it could be written";
    }
    if (!whole) report.fault = source + " is cut short, so its end is missing";

    report.open = open_count_;
    for (const auto& [index, count] : open_) {
      std::vector<std::string_view> names;
      for (Report::Index at = index; tree_[at].depth >= 0; at = tree_[at].parent) {
        names.push_back(tree_[at].name);
      }
      report.name_open(names, count);
    }
    report.host = facts_.header.host;
    report.provenance = facts_.provenance();
    report.finish();
    return report;
  }

 private:
  Report::Index entry(int64_t path, const JsonReader& json) const {
    const auto found = entries_.find(path);
    if (found == entries_.end()) json.refuse("an event has a path that no earlier line defines");
    return found->second;
  }

  void count(const ParsedEvent::Arguments& given, Report::Index index, const JsonReader& json) {
    if (given.ns < 0 && given.dropped.empty()) json.refuse("an event has no duration");
    Span span;
    span.ns = given.ns;
    span.replayed = given.replayed != 0;
    span.repeats = std::max(given.replayed, 1U);
    if (!span.replayed) span.host_ns = given.host_ns >= 0 ? given.host_ns : given.ns;
    span.children_ns = given.children_ns;
    span.idle = given.idle;
    span.work = given.work;
    if (given.ns < 0) span.drop(drop_named(given.dropped));
    tree_[index].stats.add(span);
    if (given.host_ns >= 0 || given.launched) --launched_[index];
  }

  Report::Index home_of(Report::Index index, Report& report) {
    if (index == Report::root || homes_[index] != Report::root) return homes_[index];
    Report::Index parent = tree_[index].parent;
    while (moves_.contains(parent)) parent = moves_[parent];
    return homes_[index] = report.child(home_of(parent, report), tree_[index].name);
  }

  ProcessFacts facts_;
  // The paths as they were announced, and the entry that each has in the finished report.
  Report tree_;
  std::vector<Report::Index> homes_;
  std::unordered_map<int64_t, Report::Index> entries_;
  std::unordered_map<Report::Index, Report::Index> moves_;
  // Regions on a device whose host slices are here, and whose results are not.
  std::unordered_map<Report::Index, int64_t> launched_;
  std::vector<std::pair<Report::Index, uint64_t>> open_;
  uint64_t open_count_ = 0;
  uint64_t lost_ = 0;
};

Report summarize(JsonReader& json) {
  std::map<int64_t, ProcessSummary> processes;
  std::string losses;
  const bool whole = for_each_event(json, [&](const ParsedEvent& event) {
    if (event.is("gputimer_alignment")) return void(losses = event.arguments.fault);
    if (!event.is("gputimer_merged")) processes[event.process].add(event, json);
  });

  std::vector<Report> reports;
  std::vector<const Report*> parts;
  reports.reserve(processes.size());
  parts.reserve(processes.size());
  for (auto& [id, process] : processes) {
    parts.push_back(&reports.emplace_back(process.finish(whole, json.source())));
  }
  Report summary = reports.size() == 1 ? std::move(reports[0]) : merge_ranks(parts, true);
  if (!losses.empty()) summary.fault = losses;
  return summary;
}

Report parse_any(JsonReader& json) {
  std::optional<Report> summary;
  const auto read_events = [&] { summary = summarize(json); };
  std::optional<Report> saved;
  try {
    if (json.peek() == '[') {
      read_events();
    } else if (json.peek() == '{') {
      saved = parse_saved_report(json, read_events);
    }
  } catch (const JsonReader::CutShort&) {
    // An object around a trace that is cut short lacks its end too.
    if (!summary) throw;
  }
  if (!saved && !summary) {
    fail(
        GPT_ERROR_IO,
        "%s is not a gputimer report or trace; pass a report of regions that was saved as JSON, or "
        "a trace (a bench's results are for `gputimer compare`)",
        json.source().c_str());
  }
  json.expect_end();
  return std::move(saved ? *saved : *summary);
}

}  // namespace

Report parse_report(std::string_view text) {
  JsonReader json(text, "the text");
  return parse_any(json);
}

Report load_report(std::string_view pattern, Progress progress) {
  io::JsonFile file(pattern, progress);
  Report report = parse_any(file.json);
  Provenance& provenance = report.provenance;
  provenance.file = file.json.source();
  if (provenance.origins.empty()) {
    // A report of release 0.1 does not say where it is from, so the file stands for that.
    std::error_code unknown;
    const auto path =
        std::filesystem::canonical(io::native_path(io::expand_path(pattern)), unknown);
    if (!unknown)
      provenance.origins = {{std::filesystem::hash_value(path), 0, 0, 0, provenance.job.rank}};
  }
  return report;
}

}  // namespace gpt::trace
