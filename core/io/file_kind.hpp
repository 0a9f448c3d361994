// Tells what a path holds before it is written over.
#pragma once

#include <cstdint>
#include <string>

#include "core/io/job.hpp"

namespace gpt::io {

enum class FileKind : uint8_t { unknown, report, recorded_trace, merged_trace, bench_results };

// As part of a sentence, such as "a saved report".
const char* describe(FileKind kind) noexcept;

struct Contents {
  FileKind kind = FileKind::unknown;
  bool is_json = false;
  // Known only for JSON.
  Job job;
};

// The path is that of a regular file.
Contents contents_of(const std::string& path);

}  // namespace gpt::io
