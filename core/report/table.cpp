// The formats for people: one grid of cells, laid out for a terminal or for a page.
#include <functional>
#include <utility>

#include "core/format/numbers.hpp"
#include "core/format/table.hpp"
#include "core/report/formats.hpp"

namespace gpt {
namespace {

using format::printable;
using Row = gpt_report_row;

struct Line {
  int32_t indent = 0;
  std::vector<std::string> cells;
};

struct Column {
  const char* heading;
  // An empty cell has nothing to say, and a column of them is left out.
  std::function<std::string(const Row&)> cell;
};

template <class Number>
Column time_column(const char* heading, Number Row::*field) {
  return {heading, [field](const Row& row) {
            return row.count ? format::duration(static_cast<double>(row.*field)) : "";
          }};
}

Column rate_column(const char* heading, double Row::*field) {
  return {heading, [field](const Row& row) {
            const double rate = row.*field;
            return rate > 0 ? format::significant(rate, 3) : "";
          }};
}

std::string host_cell(const Row& row) {
  if (row.count == 0 || std::string_view(row.device) == "cpu") return "";
  if (row.replayed == row.count) return "replayed";
  return format::duration(static_cast<double>(row.host_ns)) + (row.replayed ? " + replays" : "");
}

std::vector<Column> columns_of(const Report& report) {
  std::vector<Column> columns{{"count", [](const Row& row) { return std::to_string(row.count); }}};
  if (report.merged_ranks > 0) {
    columns.insert(columns.end(),
                   {{"ranks", [](const Row& row) { return std::to_string(row.ranks); }},
                    time_column("rank min", &Row::rank_min_ns),
                    time_column("rank mean", &Row::rank_mean_ns),
                    time_column("rank max", &Row::rank_max_ns),
                    {"slowest",
                     [](const Row& row) {
                       return row.slowest_rank >= 0 ? std::to_string(row.slowest_rank) : "";
                     }},
                    time_column("mean", &Row::mean_ns),
                    time_column("p99", &Row::p99_ns)});
  } else {
    columns.insert(columns.end(), {time_column("total", &Row::total_ns),
                                   time_column("self", &Row::self_ns),
                                   time_column("mean", &Row::mean_ns),
                                   time_column("min", &Row::min_ns),
                                   time_column("p50", &Row::p50_ns),
                                   time_column("p99", &Row::p99_ns),
                                   time_column("max", &Row::max_ns),
                                   {"host", host_cell}});
  }
  columns.insert(
      columns.end(),
      {rate_column("GB/s", &Row::gb_per_s),
       rate_column("TFLOP/s", &Row::tflop_per_s),
       {"dropped", [](const Row& row) { return row.dropped ? std::to_string(row.dropped) : ""; }}});
  return columns;
}

// The headings, then the rows; with several devices, each has a line above its rows.
std::vector<Line> grid_of(const Report& report) {
  const std::vector<Report::Index>& rows = report.rows();
  if (rows.empty()) return {};
  const std::vector<Column> columns = columns_of(report);
  Report::Index device = report[rows.front()].device;
  const bool several = device != report[rows.back()].device;

  std::vector<Line> lines(1);
  lines[0].cells = {several ? "region" : "region (" + printable(report[device].name) + ")"};
  for (const Column& column : columns) lines[0].cells.emplace_back(column.heading);
  std::vector<bool> used(columns.size());
  for (size_t index = 0; index < rows.size(); ++index) {
    const Row row = report.row(index);
    if (several && (index == 0 || report[rows[index]].device != device)) {
      device = report[rows[index]].device;
      lines.push_back({0, {printable(row.device).insert(0, 1, '[') + ']'}});
    }
    Line& line = lines.emplace_back(Line{row.depth + several, {printable(row.name)}});
    line.cells.reserve(columns.size() + 1);
    for (size_t column = 0; column < columns.size(); ++column) {
      std::string cell = columns[column].cell(row);
      if (!cell.empty()) used[column] = true;
      line.cells.push_back(cell.empty() ? "-" : std::move(cell));
    }
  }
  for (Line& line : lines) {
    for (size_t column = line.cells.size() - 1; column > 0; --column) {
      if (!used[column - 1]) line.cells.erase(line.cells.begin() + static_cast<ptrdiff_t>(column));
    }
  }
  return lines;
}

std::string names_of(const Report& report, const std::vector<Report::Index>& entries) {
  constexpr size_t most_named = 3;
  std::string names;
  for (size_t at = 0; at < std::min(entries.size(), most_named); ++at) {
    names += (at == 0 ? "" : ", ") + printable(report[entries[at]].name);
  }
  return entries.size() > most_named ? names + " and others" : names;
}

// The host's jitter can stretch an empty interval now and then, so a few short ones may be longer.
std::string rows_that_saw_no_work(const Report& report) {
  constexpr int64_t longest_jitter_ns = 200'000;
  std::vector<Report::Index> idle;
  for (const Report::Index index : report.rows()) {
    const Stats& stats = report[index].stats;
    const bool nearly_all = stats.idle >= stats.count - stats.count / 4;
    if (stats.idle > 0 && nearly_all && stats.max_ns <= longest_jitter_ns) idle.push_back(index);
  }
  return names_of(report, idle);
}

// A first call that compiles or loads can make a quick step look like the slow one.
std::string rows_ruled_by_one_call(const Report& report) {
  constexpr uint64_t fewest_calls = 8;
  constexpr int64_t shortest_ns = 1'000'000;
  std::vector<Report::Index> ruled;
  for (const Report::Index index : report.rows()) {
    const Stats& stats = report[index].stats;
    if (stats.count < fewest_calls || stats.max_ns < shortest_ns) continue;
    if (stats.max_ns <= stats.total_ns / 2) continue;
    // A child that holds most of its parent's long call is the one to name.
    const Report::Index parent = report[index].parent;
    if (!ruled.empty() && ruled.back() == parent &&
        stats.max_ns > report[parent].stats.max_ns / 2) {
      ruled.pop_back();
    }
    ruled.push_back(index);
  }
  return names_of(report, ruled);
}

// What the rows do not show.
std::vector<std::string> notes_of(const Report& report) {
  const gpt_report_info info = report.info();
  std::vector<std::string> notes;
  const auto note_count = [&](const char* label, uint64_t count) {
    if (count != 0) notes.push_back(label + std::to_string(count));
  };
  if (info.rows == 0) notes.emplace_back("no regions");
  if (info.is_step) notes.push_back("step " + std::to_string(info.step));
  note_count("ranks merged: ", static_cast<uint64_t>(info.ranks));
  if (const std::string missing = missing_ranks(report.provenance);
      info.ranks > 0 && !missing.empty()) {
    notes.push_back(missing);
  }
  note_count("earlier steps lost, not collected in time: ", info.steps_dropped);
  note_count("pending on the device, not included: ", info.pending);
  if (const std::string names = rows_ruled_by_one_call(report); !names.empty()) {
    notes.push_back("one call is over half the total of " + names +
                    "; if that is warm-up, reset the report after it");
  }
  if (const std::string names = rows_that_saw_no_work(report); !names.empty()) {
    notes.push_back("no work was seen in " + names + "; it may be on another stream or device");
  }
  std::string reasons;
  for (size_t reason = 0; reason < drop_names.size(); ++reason) {
    if (info.dropped_by[reason] == 0) continue;
    reasons += (reasons.empty() ? "dropped: " : ", ") + std::to_string(info.dropped_by[reason]) +
               " " + drop_names[reason];
  }
  if (!reasons.empty()) notes.push_back(reasons);
  if (!report.fault.empty()) notes.push_back("latest fault: " + printable(report.fault));
  note_count("still open, not included: ", info.open);
  if (info.open != 0 && *info.open_names != '\0')
    notes.back() += " in " + printable(info.open_names);
  return notes;
}

}  // namespace

std::string to_table(const Report& report) {
  std::vector<format::Row> rows;
  for (Line& line : grid_of(report)) {
    line.cells[0].insert(0, 2 * static_cast<size_t>(line.indent), ' ');
    rows.push_back(std::move(line.cells));
  }
  std::string out =
      rows.empty() ? "" : format::table(rows, 'l' + std::string(rows[0].size() - 1, 'r'));
  for (const std::string& note : notes_of(report)) out += note + '\n';
  return out;
}

std::string to_html(const Report& report) {
  std::string out = "<table class=\"gputimer\">\n";
  bool heading = true;
  for (const Line& line : grid_of(report)) {
    const std::string tag = std::exchange(heading, false) ? "th" : "td";
    std::string style = "left;white-space:pre;padding-left:" + std::to_string(line.indent) + ".5em";
    out += "<tr>";
    for (const std::string& cell : line.cells) {
      out.append("<").append(tag).append(" style=\"text-align:").append(style).append("\">");
      format::append_html(out, cell);
      out.append("</").append(tag).append(">");
      style = "right";
    }
    out += "</tr>\n";
  }
  out += "</table>\n";
  for (const std::string& note : notes_of(report)) {
    out += "<p>";
    format::append_html(out, note);
    out += "</p>\n";
  }
  return out;
}

}  // namespace gpt
