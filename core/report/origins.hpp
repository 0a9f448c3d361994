// Where a report's or a trace's figures came from, so that a merge counts nothing twice.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/format/json_reader.hpp"
#include "core/io/job.hpp"

namespace gpt {

// What one process measured during some time, by its own clock.
struct Origin {
  uint64_t process = 0;
  // 0 for all of its timers.
  uint64_t timer = 0;
  int64_t from_ns = 0;
  int64_t to_ns = 0;
  int32_t rank = -1;
};

// From the clock and the name in io::ThisProcess. Files hold it, so it must never change.
uint64_t process_key(std::string_view clock, std::string_view name) noexcept;

struct Provenance {
  io::Job job;
  std::vector<Origin> origins;
  // The file that it was read from, if any, as it is named in messages.
  std::string file;
};

// Refuses files that hold the same measurements, and unless `any_job`, files of different jobs.
// What was not read from a file has been chosen by the program, and is taken as it is.
Provenance merge_provenance(std::span<const Provenance* const> parts, bool any_job);

// Such as "ranks missing of 8: 2, 5 to 7". It is empty if none is known to be missing.
std::string missing_ranks(const Provenance& merged);

void append_json_origins(std::string& out, std::span<const Origin> origins);
std::vector<Origin> parse_origins(format::JsonReader& json);

}  // namespace gpt
