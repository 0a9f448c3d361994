// Tells what a path holds before it is written over.
#pragma once

#include <string>

namespace gpt {

// Both throw. A measurement cannot be made again, so no file of another kind may take its place.
void spare_recorded_trace(const std::string& path);
void spare_saved_report(const std::string& path);

}  // namespace gpt
