// A finished report as text.
#pragma once

#include <string>

#include "core/report/report.hpp"

namespace gpt {

// Raised only when an older reader would misread the file; new fields need no new version.
inline constexpr int report_format_version = 1;

std::string to_table(const Report& report);
std::string to_html(const Report& report);
std::string to_json(const Report& report);
std::string to_csv(const Report& report);

inline constexpr gpt_format format_count = 4;

// `format` is below format_count.
std::string to_text(const Report& report, gpt_format format);
// By the extension of a file's name.
std::optional<gpt_format> format_named_by(std::string_view path);

}  // namespace gpt
