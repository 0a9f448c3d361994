#include "tests/support/reports.hpp"

#include <vector>

#include "tests/support/checks.hpp"

namespace test {
namespace {

template <class Make>
Report made_by(Make make) {
  gpt_report report{};
  REQUIRE_OK(make(&report));
  return Report(report);
}

gpt_report_options with_flags(uint64_t flags) {
  gpt_report_options options{};
  options.size = sizeof options;
  options.flags = flags;
  return options;
}

}  // namespace

Report Report::of(gpt_timer timer, uint64_t flags) {
  const gpt_report_options options = with_flags(flags);
  return made_by([&](gpt_report* out) { return gpt_timer_report(timer, &options, out); });
}

Report Report::of_process(uint64_t flags) {
  const gpt_report_options options = with_flags(flags);
  return made_by([&](gpt_report* out) { return gpt_process_report(&options, out); });
}

Report Report::next_step(gpt_timer timer) {
  return made_by([&](gpt_report* out) { return gpt_step_collect(timer, out); });
}

Report Report::parse(const std::string& json) {
  return made_by([&](gpt_report* out) { return gpt_report_parse(json.data(), json.size(), out); });
}

Report Report::load(const std::string& path) {
  return made_by([&](gpt_report* out) { return gpt_report_load(path.c_str(), {}, {}, out); });
}

gpt_report_info Report::info() const {
  gpt_report_info info{};
  info.size = sizeof info;
  REQUIRE_OK(gpt_report_get_info(handle_, &info));
  return info;
}

gpt_report_row Report::row_at(size_t index) const {
  gpt_report_row row{};
  row.size = sizeof row;
  REQUIRE_OK(gpt_report_get_row(handle_, index, &row));
  return row;
}

gpt_report_row Report::row(std::initializer_list<const char*> path, const char* device) const {
  int64_t index = -1;
  REQUIRE_OK(gpt_report_find(handle_, device, path.begin(), nullptr, path.size(), &index));
  REQUIRE(index >= 0);
  return row_at(static_cast<size_t>(index));
}

std::string Report::text(gpt_format format) const {
  const char* text = nullptr;
  REQUIRE_OK(gpt_report_format(handle_, format, &text, nullptr));
  return text;
}

std::string Report::counts() const {
  std::vector<std::string> paths;
  std::string counts;
  for (size_t index = 0; index < info().rows; ++index) {
    const gpt_report_row row = row_at(index);
    paths.push_back((row.parent < 0 ? "" : paths[row.parent] + "/") + row.name);
    counts += (index == 0 ? "" : " ") + paths.back() + "=" + std::to_string(row.count);
  }
  return counts;
}

}  // namespace test
