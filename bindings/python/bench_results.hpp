// Bench results, between gpt_bench_result and gputimer.BenchResult.
#pragma once

#include <string>

#include "bindings/python/calls.hpp"

namespace gpt::python {

// With escapes for what UTF-8 cannot hold, as a file name in a message may.
inline std::string utf8(py::handle value) {
  return py::str(value).attr("encode")("utf-8", "backslashreplace").cast<std::string>();
}

// For each result of a bench that is done, the argument for BenchResult.from_fields.
py::list results_of(gpt_bench bench);

void bind_bench_results(py::module_& module);

}  // namespace gpt::python
