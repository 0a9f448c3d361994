// What reading traces has in common with reading reports.
#pragma once

#include "core/format/json_reader.hpp"
#include "core/io/files.hpp"
#include "core/report/report.hpp"

namespace gpt {

// An open file that starts as JSON does.
class JsonFile {
 public:
  JsonFile(const std::string& path, Progress progress);

 private:
  File file_;

 public:
  format::JsonReader json;
};

void require_known_version(const format::JsonReader& json, int64_t version, int newest);
Report::Index add_saved_entry(Report& report, Report::Index parent, std::string_view name,
                              const format::JsonReader& json);
// A reason from a later release counts as a fault.
Drop drop_named(std::string_view name) noexcept;

}  // namespace gpt
