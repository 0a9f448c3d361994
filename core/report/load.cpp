#include "core/report/load.hpp"

#include <cfloat>

#include "core/format/text.hpp"
#include "core/io/input.hpp"
#include "core/report/formats.hpp"

namespace gpt {
namespace {

using format::JsonReader;

struct SavedRow {
  std::string name;
  std::string device;
  int64_t parent = -1;
  int64_t self_ns = 0;
  double stddev_ns = 0;
  uint64_t in_histogram = 0;
  Stats stats;
  RankSpread spread;
};

int32_t small_integer(JsonReader& json, int32_t least) {
  return static_cast<int32_t>(json.integer(least, INT32_MAX));
}

void parse_histogram(JsonReader& json, SavedRow& row) {
  json.array([&] {
    std::vector<int64_t> pair;
    json.array([&] {
      if (pair.size() == 2) json.refuse("a histogram's entry has over two numbers");
      pair.push_back(json.integer(0, pair.empty() ? Histogram::bucket_count - 1 : INT64_MAX));
    });
    if (pair.size() != 2) json.refuse("a histogram's entry lacks its bucket or its count");
    row.stats.histogram.add(static_cast<uint32_t>(pair[0]), pair[1]);
    row.in_histogram += pair[1];
  });
}

// Figures that follow from others are skipped.
void parse_row_member(JsonReader& json, std::string_view key, SavedRow& row) {
  constexpr std::string_view dropped = "dropped_";
  Stats& stats = row.stats;
  if (key == "name") return void(row.name = json.text());
  if (key == "device") return void(row.device = json.text());
  if (key == "parent") return void(row.parent = json.integer(-1));
  if (key == "count") return void(stats.count = json.integer());
  if (key == "total_ns") return void(stats.total_ns = json.integer());
  if (key == "self_ns") return void(row.self_ns = json.integer());
  if (key == "min_ns") return void(stats.min_ns = json.integer());
  if (key == "max_ns") return void(stats.max_ns = json.integer());
  if (key == "stddev_ns") return void(row.stddev_ns = json.real());
  if (key == "host_ns") return void(stats.host_ns = json.integer());
  if (key == "replayed") return void(stats.replayed = json.integer());
  if (key == "idle") return void(stats.idle = json.integer());
  if (key == "bytes") return void(stats.bytes.amount = json.real());
  if (key == "bytes_ns") return void(stats.bytes.ns = json.integer());
  if (key == "flops") return void(stats.flops.amount = json.real());
  if (key == "flops_ns") return void(stats.flops.ns = json.integer());
  if (key == "ranks") return void(row.spread.ranks = small_integer(json, 0));
  if (key == "slowest_rank") return void(row.spread.slowest = small_integer(json, -1));
  if (key == "rank_min_ns") return void(row.spread.min_ns = json.integer());
  if (key == "rank_max_ns") return void(row.spread.max_ns = json.integer());
  if (key == "histogram") return parse_histogram(json, row);
  if (!key.starts_with(dropped)) return json.skip();
  stats.dropped[drop_named(key.substr(dropped.size()))] += json.integer();
}

void parse_rows(JsonReader& json, Report& report) {
  std::vector<Report::Index> entries;
  json.array([&] {
    SavedRow row;
    json.object([&](std::string_view key) { parse_row_member(json, key, row); });
    Stats& stats = row.stats;
    if (row.parent >= static_cast<int64_t>(entries.size()))
      json.refuse("a row precedes its parent");
    if (row.in_histogram != stats.count || stats.min_ns > stats.max_ns ||
        row.self_ns > stats.total_ns) {
      json.refuse("a row's figures are missing, or contradict each other");
    }
    stats.children_ns = stats.total_ns - row.self_ns;
    stats.pivot_ns = stats.mean_ns();
    stats.squares =
        std::min(row.stddev_ns * row.stddev_ns, DBL_MAX) * (static_cast<double>(stats.count) - 1);
    const Report::Index parent = row.parent < 0
                                     ? add_saved_entry(report, Report::root, row.device, json)
                                     : entries[row.parent];
    Report::Entry& entry =
        report[entries.emplace_back(add_saved_entry(report, parent, row.name, json))];
    entry.stats.merge(stats);
    entry.spread = row.spread;
  });
}

}  // namespace

Report::Index add_saved_entry(Report& report, Report::Index parent, std::string_view name,
                              const JsonReader& json) {
  if (name.empty()) json.refuse("a name is missing");
  if (report[parent].depth + 1 >= GPT_MAX_DEPTH) json.refuse("paths are nested too deeply");
  return report.child(parent, name);
}

Drop drop_named(std::string_view name) noexcept {
  const auto* const found = std::find(drop_names.begin(), drop_names.end(), name);
  return found == drop_names.end() ? Drop::fault : static_cast<Drop>(found - drop_names.begin());
}

std::optional<Report> parse_saved_report(JsonReader& json,
                                         const std::function<void()>& trace_events) {
  Report report;
  io::Job& job = report.provenance.job;
  bool is_trace = false;
  bool is_ours = false;
  bool has_rows = false;
  int64_t version = 0;
  const auto parse_member = [&](std::string_view key) {
    if (key == "format") {
      if (json.peek() != '"') return json.skip();
      return void(is_ours = json.text() == "gputimer-report");
    }
    if (key == "traceEvents") {
      is_trace = true;
      return trace_events();
    }
    if (is_trace) return json.skip();
    if (key == "fault") return void(report.fault = json.text());
    if (key == "version") {
      return io::require_known_version(json, version = json.integer(), report_format_version);
    }
    if (key == "host") return void(report.host = json.text());
    if (key == "rank") return void(job.rank = small_integer(json, -1));
    if (key == "job") return void(job.id = json.text());
    if (key == "job_size") return void(job.size = small_integer(json, 0));
    if (key == "origins") return void(report.provenance.origins = parse_origins(json));
    if (key == "open_paths") {
      return json.object([&](std::string_view path) {
        const std::string text = format::as_text(path);
        report.name_open(text, json.integer());
      });
    }
    if (key == "ranks") return void(report.merged_ranks = small_integer(json, 0));
    if (key == "ranks_are_positions") return void(report.ranks_are_positions = json.integer() != 0);
    if (key == "step") return void(report.step = json.integer(INT64_MIN));
    if (key == "steps_dropped") return void(report.steps_dropped = json.integer());
    if (key == "open") return void(report.open = json.integer());
    if (key == "pending") return void(report.pending = json.integer());
    if (key != "rows") return json.skip();
    has_rows = true;
    parse_rows(json, report);
  };
  try {
    json.object(parse_member);
  } catch (const Failure&) {
    if (is_ours || is_trace) throw;
  }
  if (!is_ours) return std::nullopt;
  io::require_known_version(json, version, report_format_version);
  if (!has_rows) json.refuse("it has no rows");
  for (Report::Index index = 0; index < report.size(); ++index) {
    const RankSpread& spread = report[index].spread;
    if (spread.ranks > report.merged_ranks ||
        (report.ranks_are_positions && spread.slowest >= report.merged_ranks)) {
      json.refuse("a row has too many ranks");
    }
  }
  report.finish();
  return report;
}

}  // namespace gpt
