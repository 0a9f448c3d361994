// Joins the traces of several processes into one timeline.
#pragma once

#include <string>
#include <vector>

#include "core/base/progress.hpp"

namespace gpt::trace {

// Times are moved onto the first trace's clock. Files that do not belong together are refused: see
// merge_provenance.
gpt_trace_alignment merge(const std::vector<std::string>& paths, const std::string& output,
                          bool any_job, Progress progress);

}  // namespace gpt::trace
