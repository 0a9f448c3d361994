#include "capi/boundary.hpp"
#include "core/base/shared_table.hpp"
#include "core/format/text.hpp"
#include "core/io/output.hpp"
#include "core/regions/life_cycle.hpp"
#include "core/regions/region_registry.hpp"
#include "core/report/formats.hpp"
#include "core/report/merge.hpp"
#include "core/trace/recording.hpp"
#include "core/trace/summary.hpp"

using namespace gpt;
using namespace gpt::capi;

namespace {

struct OwnedReport {
  static constexpr Kind kind = Kind::report;
  static constexpr const char* noun = "report";

  Report report;
  SpinLock texts_lock;
  std::array<std::string, format_count> texts;

  const std::string& text(gpt_format format) {
    if (format < 0 || format >= format_count) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "there is no format %d; pass a GPT_FORMAT_* value", format);
    }
    const std::lock_guard guard(texts_lock);
    if (texts[format].empty()) texts[format] = to_text(report, format);
    return texts[format];
  }
};

constinit SharedTable<OwnedReport> reports;

// The handle comes first, so that nothing can fail after `fill` has reset or taken its figures.
template <class Fill>
gpt_status make_report(gpt_report* out, Fill fill) noexcept {
  uint64_t id = 0;
  const gpt_status status = guarded([&] {
    required(out, "out");
    const auto owned = std::make_shared<OwnedReport>();
    id = reports.add(owned);
    return fill(owned->report);
  });
  if (status == GPT_OK) {
    out->id = id;
  } else {
    gpt_report_destroy({id});
  }
  return status;
}

gpt_status take_snapshot(std::optional<uint64_t> timer_id, const gpt_report_options* options,
                         gpt_report* out) noexcept {
  return make_report(out, [&](Report& report) {
    const auto given = options ? read_sized(options, "options", {}) : gpt_report_options{};
    if ((given.flags & ~uint64_t{GPT_REPORT_NO_WAIT | GPT_REPORT_RESET}) != 0) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "`options->flags` has unknown bits; use GPT_REPORT_*");
    }
    const bool waits = (given.flags & GPT_REPORT_NO_WAIT) == 0;
    const int64_t timeout_ns = given.timeout_ns > 0 ? given.timeout_ns : -1;
    regions::harvest(timer_id, waits ? timeout_ns : 0, {given.progress, given.context});
    regions::snapshot(timer_id, (given.flags & GPT_REPORT_RESET) != 0, report);
    spans::catch_up_if_needed();
  });
}

}  // namespace

gpt_status gpt_timer_report(gpt_timer timer, const gpt_report_options* options, gpt_report* out) {
  return take_snapshot(timer.id, options, out);
}

gpt_status gpt_process_report(const gpt_report_options* options, gpt_report* out) {
  return take_snapshot(std::nullopt, options, out);
}

gpt_status gpt_step_collect(gpt_timer timer, gpt_report* out) {
  return make_report(
      out, [&](Report& report) { return regions::regions_of(timer.id)->collect_step(report); });
}

gpt_status gpt_report_merge(const gpt_report* handles, size_t count, gpt_report* out) {
  return gpt_report_merge_with(handles, count, 0, out);
}

gpt_status gpt_report_merge_with(const gpt_report* handles, size_t count, uint64_t flags,
                                 gpt_report* out) {
  return make_report(out, [&](Report& merged) {
    std::vector<std::shared_ptr<OwnedReport>> kept;
    std::vector<const Report*> parts;
    for (size_t index = 0; index < count; ++index) {
      const uint64_t id = (&required(handles, "reports"))[index].id;
      parts.push_back(&kept.emplace_back(reports.get(id))->report);
    }
    merged = merge_ranks(parts, merges_any_job(flags));
  });
}

gpt_status gpt_report_parse(const char* json, size_t length, gpt_report* out) {
  return make_report(out, [&](Report& report) {
    report = trace::parse_report({&required(json, "json"), length});
  });
}

gpt_status gpt_report_load(const char* path, gpt_progress progress, void* context,
                           gpt_report* out) {
  return make_report(out, [&](Report& report) {
    report = trace::load_report(&required(path, "path"), {progress, context});
  });
}

gpt_status gpt_report_destroy(gpt_report report) {
  return report.id == 0 ? GPT_OK : guarded([&] { reports.remove(report.id); });
}

const char* gpt_drop_name(int32_t reason) {
  return static_cast<size_t>(reason) < drop_names.size() ? drop_names[reason] : nullptr;
}

gpt_status gpt_report_get_info(gpt_report report, gpt_report_info* info) {
  return guarded([&] { write_sized(info, "info", reports.get(report.id)->report.info()); });
}

gpt_status gpt_report_get_row(gpt_report report, size_t index, gpt_report_row* row) {
  return guarded([&] { write_sized(row, "row", reports.get(report.id)->report.row(index)); });
}

gpt_status gpt_report_find(gpt_report report, const char* device, const char* const* names,
                           const size_t* lengths, size_t depth, int64_t* index) {
  return guarded([&] {
    int64_t& result = required(index, "index");
    std::vector<std::string_view> path;
    for (size_t level = 0; level < depth; ++level) {
      const char* name = &required((&required(names, "names"))[level], "a name");
      path.emplace_back(name, lengths ? lengths[level] : std::strlen(name));
    }
    result = reports.get(report.id)->report.find(device, path);
  });
}

gpt_status gpt_report_percentile(gpt_report report, size_t index, double percent, int64_t* ns) {
  return guarded([&] {
    int64_t& result = required(ns, "ns");
    if (!(percent >= 0 && percent <= 100)) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "%g is not a percentile; pass 0 to 100", percent);
    }
    result = reports.get(report.id)->report.entry_of_row(index).stats.percentile_ns(percent);
  });
}

gpt_status gpt_report_format(gpt_report report, gpt_format format, const char** text,
                             size_t* length) {
  return guarded([&] {
    const char*& result = required(text, "text");
    const std::shared_ptr<OwnedReport> owned = reports.get(report.id);
    const std::string& written = owned->text(format);
    result = written.c_str();
    if (length) *length = written.size();
  });
}

gpt_status gpt_report_save(gpt_report report, gpt_format format, const char* path) {
  return guarded([&] {
    const std::shared_ptr<OwnedReport> owned = reports.get(report.id);
    const char* const pattern = &required(path, "path");
    const std::optional<gpt_format> chosen =
        format == GPT_FORMAT_BY_NAME ? format_named_by(pattern) : format;
    if (!chosen) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "%s names no format; end it in .json, .csv, .html or .txt",
           format::printable(pattern).c_str());
    }
    const std::string& text = owned->text(*chosen);
    io::Output({pattern, io::FileKind::report, owned->report.provenance.job}).finish(text);
  });
}

gpt_status gpt_set_rank(int32_t rank, int32_t size) {
  return guarded([&] {
    io::set_rank(rank, size);
    trace::note_job();
  });
}

gpt_status gpt_flush() { return guarded(regions::flush_outputs); }
