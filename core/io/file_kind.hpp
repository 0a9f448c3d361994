// Tells what a path holds before it is written over.
#pragma once

#include <cstdint>
#include <string>

namespace gpt {

// A merged trace is among the others, since it can be made again.
enum class FileKind : uint8_t { saved_report, recorded_trace, other };

// A measurement cannot be made again, so this throws if a file of another kind would replace one.
void require_replaceable(const std::string& path, FileKind by);

}  // namespace gpt
