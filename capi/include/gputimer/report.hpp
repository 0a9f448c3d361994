// Reports of the regions' statistics. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_REPORT_HPP
#define GPUTIMER_REPORT_HPP

#include <array>
#include <memory>
#include <optional>
#include <ostream>
#include <string_view>
#include <vector>

#include "base.hpp"

namespace gputimer {

namespace detail {

// Points two of a report's strings at copies, which last as long as the result does.
template <class... Texts>
std::shared_ptr<const void> copy_strings(Texts&... texts) {
  const auto copies =
      std::make_shared<std::vector<std::string>>(std::vector<std::string>{std::string(texts)...});
  size_t index = 0;
  ((texts = (*copies)[index++].c_str()), ...);
  return copies;
}

}  // namespace detail

// One path on one device, with the fields of gpt_report_row. It may outlive its report.
class Row : public gpt_report_row {
 public:
  Row(gpt_report report, size_t place)
      : gpt_report_row(detail::sized<gpt_report_row>()), index(place) {
    detail::must(gpt_report_get_row(report, index, this));
    strings_ = detail::copy_strings(name, device);
  }

  [[nodiscard]] auto total() const noexcept { return std::chrono::nanoseconds(total_ns); }
  [[nodiscard]] auto self() const noexcept { return std::chrono::nanoseconds(self_ns); }
  [[nodiscard]] auto shortest() const noexcept { return std::chrono::nanoseconds(min_ns); }
  [[nodiscard]] auto longest() const noexcept { return std::chrono::nanoseconds(max_ns); }
  [[nodiscard]] auto host() const noexcept { return std::chrono::nanoseconds(host_ns); }
  [[nodiscard]] auto mean() const noexcept { return Nanoseconds(mean_ns); }

  size_t index;

 private:
  std::shared_ptr<const void> strings_;
};

// A report as a whole, with the fields of gpt_report_info. It too may outlive its report.
class ReportInfo : public gpt_report_info {
 public:
  explicit ReportInfo(gpt_report report) : gpt_report_info(detail::sized<gpt_report_info>()) {
    detail::must(gpt_report_get_info(report, this));
    strings_ = detail::copy_strings(fault, host, open_names);
  }

 private:
  std::shared_ptr<const void> strings_;
};

// A snapshot that never changes and outlives its timer. It prints as a table.
class Report : public detail::Owner<gpt_report> {
 public:
  using Owner::Owner;

  // Reads GPT_FORMAT_JSON, as gathered from other ranks.
  [[nodiscard]] static Report parse(std::string_view json) {
    Report parsed;
    detail::must(gpt_report_parse(json.data(), json.size(), &parsed.handle_));
    return parsed;
  }

  // Reads a saved JSON report, or summarizes a trace.
  [[nodiscard]] static Report load(const std::filesystem::path& path) {
    Report loaded;
    detail::must(gpt_report_load(detail::utf8(path).c_str(), nullptr, nullptr, &loaded.handle_));
    return loaded;
  }

  // Joins the reports of several ranks. `flags` may be GPT_MERGE_ANY_JOB.
  [[nodiscard]] static Report merge(const std::vector<Report>& reports, uint64_t flags = 0) {
    const std::vector<gpt_report> handles(reports.begin(), reports.end());
    Report merged;
    detail::must(gpt_report_merge_with(handles.data(), handles.size(), flags, &merged.handle_));
    return merged;
  }

  [[nodiscard]] ReportInfo info() const { return ReportInfo(handle_); }

  [[nodiscard]] Row row(size_t index) const { return {handle_, index}; }

  // As a tree is printed: each row is followed by its children.
  [[nodiscard]] std::vector<Row> rows() const {
    const size_t count = info().rows;
    std::vector<Row> all;
    all.reserve(count);
    for (size_t index = 0; index < count; ++index) all.push_back(row(index));
    return all;
  }

  // `path` is outermost first. `device` is needed only if two devices have the path.
  [[nodiscard]] std::optional<Row> find(const std::vector<std::string_view>& path,
                                        const char* device = nullptr) const {
    std::vector<const char*> names;
    std::vector<size_t> lengths;
    for (const std::string_view name : path) {
      names.push_back(name.data());
      lengths.push_back(name.size());
    }
    int64_t index = -1;
    detail::must(
        gpt_report_find(handle_, device, names.data(), lengths.data(), path.size(), &index));
    if (index < 0) return std::nullopt;
    return row(static_cast<size_t>(index));
  }

  // `percent` is from 0 to 100.
  [[nodiscard]] std::chrono::nanoseconds percentile(const Row& of, double percent) const {
    int64_t ns = 0;
    detail::must(gpt_report_percentile(handle_, of.index, percent, &ns));
    return std::chrono::nanoseconds(ns);
  }

  [[nodiscard]] std::string format(gpt_format as = GPT_FORMAT_TABLE) const {
    const char* text = nullptr;
    size_t length = 0;
    detail::must(gpt_report_format(handle_, as, &text, &length));
    return {text, length};
  }

  // "{rank}", "{pid}" and "{host}" in the path are filled in.
  void save(const std::filesystem::path& path, gpt_format as) const {
    detail::must(gpt_report_save(handle_, as, detail::utf8(path).c_str()));
  }

  friend std::ostream& operator<<(std::ostream& out, const Report& report) {
    return out << report.format();
  }
};

struct ReportOptions {
  // How long to wait for the device; what it has not reached is counted as pending.
  std::optional<Nanoseconds> timeout;
  // Start afresh after this report.
  bool reset = false;
};

namespace detail {

inline gpt_report_options to_c(const ReportOptions& options) noexcept {
  auto raw = sized<gpt_report_options>();
  if (options.reset) raw.flags |= GPT_REPORT_RESET;
  if (options.timeout) {
    raw.timeout_ns = limit_ns(*options.timeout);
    if (raw.timeout_ns == 0) raw.flags |= GPT_REPORT_NO_WAIT;
  }
  return raw;
}

}  // namespace detail

// The regions of one timer, from all threads.
[[nodiscard]] inline Report report(gpt_timer timer, const ReportOptions& options = {}) {
  const gpt_report_options raw = detail::to_c(options);
  gpt_report handle{};
  detail::must(gpt_timer_report(timer, &raw, &handle));
  return Report(handle);
}

// The regions of every timer, destroyed ones included.
[[nodiscard]] inline Report process_report(const ReportOptions& options = {}) {
  const gpt_report_options raw = detail::to_c(options);
  gpt_report handle{};
  detail::must(gpt_process_report(&raw, &handle));
  return Report(handle);
}

// Gives this process's rank and its job's size, in place of the launcher's environment.
inline void set_rank(int32_t rank, int32_t size = 0) { detail::must(gpt_set_rank(rank, size)); }

// Brings the trace and the file of GPUTIMER_REPORT up to date, as before _exit.
inline void flush() { detail::must(gpt_flush()); }

}  // namespace gputimer

#endif
