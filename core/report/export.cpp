// The formats for programs.
#include "core/format/json.hpp"
#include "core/format/text.hpp"
#include "core/io/path.hpp"
#include "core/report/formats.hpp"

namespace gpt {
namespace {

using namespace format;

template <class Visit>
void for_each_figure(const gpt_report_row& row, bool merged, Visit visit) {
  visit("depth", row.depth);
  visit("count", row.count);
  visit("total_ns", row.total_ns);
  visit("self_ns", row.self_ns);
  visit("min_ns", row.min_ns);
  visit("max_ns", row.max_ns);
  visit("mean_ns", row.mean_ns);
  visit("stddev_ns", row.stddev_ns);
  visit("p50_ns", row.p50_ns);
  visit("p90_ns", row.p90_ns);
  visit("p99_ns", row.p99_ns);
  visit("host_ns", row.host_ns);
  visit("bytes", row.bytes);
  visit("flops", row.flops);
  visit("gb_per_s", row.gb_per_s);
  visit("tflop_per_s", row.tflop_per_s);
  visit("dropped", row.dropped);
  if (!merged) return;
  visit("ranks", row.ranks);
  visit("slowest_rank", row.slowest_rank);
  visit("rank_min_ns", row.rank_min_ns);
  visit("rank_mean_ns", row.rank_mean_ns);
  visit("rank_max_ns", row.rank_max_ns);
}

void append_json_row(std::string& out, const Report& report, size_t index) {
  const auto member = [&](std::string_view key, auto number) {
    append_json_number(out.append(",\"").append(key).append("\":"), number);
  };
  const gpt_report_row row = report.row(index);
  const Stats& stats = report.entry_of_row(index).stats;
  append_json_string(out += "{\"name\":", row.name);
  append_json_string(out += ",\"device\":", row.device);
  member("parent", row.parent);
  for_each_figure(row, report.merged_ranks > 0, member);
  if (stats.idle != 0) member("idle", stats.idle);
  if (stats.replayed != 0) member("replayed", stats.replayed);
  if (stats.bytes.ns != 0) member("bytes_ns", stats.bytes.ns);
  if (stats.flops.ns != 0) member("flops_ns", stats.flops.ns);
  for (size_t reason = 0; reason < drop_names.size(); ++reason) {
    if (row.dropped_by[reason] == 0) continue;
    member(std::string("dropped_") + drop_names[reason], row.dropped_by[reason]);
  }
  out += ",\"histogram\":[";
  stats.histogram.for_each_bucket([&](uint32_t bucket, uint64_t count) {
    append_json_number(out += out.back() == '[' ? "[" : ",[", bucket);
    append_json_number(out += ',', count);
    out += ']';
  });
  out += "]}";
}

// The names joined by slashes, with a backslash before any slash or backslash within one.
std::string joined_path(const Report& report, const Report::Entry& entry) {
  std::string path = entry.depth > 0 ? joined_path(report, report[entry.parent]) + '/' : "";
  for (const char byte : entry.name) {
    if (byte == '/' || byte == '\\') path += '\\';
    path += byte;
  }
  return path;
}

}  // namespace

std::string to_json(const Report& report) {
  std::string out = R"({"format":"gputimer-report","version":)";
  append_json_number(out, report_format_version);
  append_json_string(out += ",\"host\":", report.host);
  append_json_number(out += ",\"rank\":", report.provenance.job.rank);
  append_json_string(out += ",\"job\":", report.provenance.job.id);
  append_json_number(out += ",\"job_size\":", report.provenance.job.size);
  append_json_number(out += ",\"ranks\":", report.merged_ranks);
  if (report.ranks_are_positions) out += ",\"ranks_are_positions\":1";
  if (report.step) append_json_number(out += ",\"step\":", *report.step);
  append_json_number(out += ",\"steps_dropped\":", report.steps_dropped);
  append_json_number(out += ",\"open\":", report.open);
  append_json_number(out += ",\"pending\":", report.pending);
  append_json_number(out += ",\"dropped\":", report.info().dropped);
  append_json_string(out += ",\"fault\":", report.fault);
  out += ",\"open_paths\":{";
  for (const auto& [path, count] : report.open_paths) {
    append_json_string(out += out.back() == '{' ? "" : ",", path);
    append_json_number(out += ':', count);
  }
  append_json_origins(out += "},\"origins\":", report.provenance.origins);
  out += ",\"rows\":[";
  for (size_t index = 0; index < report.rows().size(); ++index) {
    append_json_row(out += index == 0 ? "\n" : ",\n", report, index);
  }
  return out += "\n]}\n";
}

std::string to_csv(const Report& report) {
  const bool merged = report.merged_ranks > 0;
  std::string out = "device,path,name";
  for_each_figure({}, merged, [&](const char* key, auto /*number*/) { (out += ',') += key; });
  for (const char* reason : drop_names) (out += ",dropped_") += reason;
  out += ",format_version\n";
  for (size_t index = 0; index < report.rows().size(); ++index) {
    const gpt_report_row row = report.row(index);
    append_csv_field(out, row.device);
    append_csv_field(out += ',', joined_path(report, report.entry_of_row(index)));
    append_csv_field(out += ',', row.name);
    for_each_figure(row, merged, [&](const char* /*key*/, auto number) {
      append_json_number(out += ',', number);
    });
    for (size_t reason = 0; reason < drop_names.size(); ++reason) {
      append_json_number(out += ',', row.dropped_by[reason]);
    }
    append_json_number(out += ',', report_format_version);
    out += '\n';
  }
  return out;
}

std::string to_text(const Report& report, gpt_format format) {
  constexpr std::array writers{to_table, to_json, to_csv, to_html};
  static_assert(writers.size() == format_count);
  return writers[static_cast<size_t>(format)](report);
}

std::optional<gpt_format> format_named_by(std::string_view path) {
  constexpr std::array<std::string_view, format_count> extensions{".txt", ".json", ".csv", ".html"};
  const auto* const found = std::ranges::find(extensions, io::extension_of(path));
  if (found == extensions.end()) return std::nullopt;
  return static_cast<gpt_format>(found - extensions.begin());
}

}  // namespace gpt
