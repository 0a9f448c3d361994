// Adds a trace up to a report, and opens a file that may be either.
#pragma once

#include "core/base/progress.hpp"
#include "core/report/report.hpp"

namespace gpt::trace {

// A saved report, or the summary of a trace, which is merged if it has several processes.
Report parse_report(std::string_view text);
Report load_report(std::string_view pattern, Progress progress);

}  // namespace gpt::trace
