// Results as JSON: Google Benchmark's format, with our own fields beside its own.
#pragma once

#include <string>
#include <string_view>

#include "core/bench/results.hpp"

namespace gpt::bench {

inline constexpr int format_version = 2;

std::string as_json(ResultList results);

void save(ResultList results, std::string_view path);
// In the folder that GPUTIMER_BENCH_DIR names, if any.
void save_if_asked(ResultList results);

// A file, or every file of results in a folder.
Results load(std::string_view path);

}  // namespace gpt::bench
