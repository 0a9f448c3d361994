// Joins the reports of several ranks.
#pragma once

#include <span>

#include "core/report/report.hpp"

namespace gpt {

// Refuses files that do not belong together: see merge_provenance.
Report merge_ranks(std::span<const Report* const> reports, bool any_job);

}  // namespace gpt
