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

}  // namespace gpt
