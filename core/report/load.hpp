// Reads saved reports.
#pragma once

#include "core/base/progress.hpp"
#include "core/report/report.hpp"

namespace gpt {

Report parse_report(std::string_view text);
// A saved report, or the summary of a trace.
Report load_report(const std::string& path, Progress progress);

}  // namespace gpt
