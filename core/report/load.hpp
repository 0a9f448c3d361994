// Reads saved reports.
#pragma once

#include <functional>

#include "core/format/json_reader.hpp"
#include "core/report/report.hpp"

namespace gpt {

// Gives nothing unless the object is a report. One that wraps a trace can be told only by reading
// it, so `trace_events` is called to read the value of "traceEvents".
std::optional<Report> parse_saved_report(format::JsonReader& json,
                                         const std::function<void()>& trace_events);

// What reading traces has in common with reading reports.
Report::Index add_saved_entry(Report& report, Report::Index parent, std::string_view name,
                              const format::JsonReader& json);
// A reason from a later release counts as a fault.
Drop drop_named(std::string_view name) noexcept;

}  // namespace gpt
