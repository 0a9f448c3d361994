// A layer over the OpenCL loader that makes a good driver behave like a bad one. Link it ahead of
// the loader, and both the program's calls and the module's pass through it.
#pragma once

#include <functional>
#include <string_view>

#include "tests/opencl/workload.hpp"

#pragma GCC visibility push(default)

namespace test::opencl::shim {

// One stamp that has been asked for, and what the real driver says of its command.
struct Reading {
  cl_command_type command = 0;
  cl_profiling_info which = 0;
  cl_ulong value = 0;
  cl_ulong queued = 0;
  cl_ulong start = 0;
  cl_ulong end = 0;

  [[nodiscard]] bool is_mark() const {
    return command == CL_COMMAND_MARKER || command == CL_COMMAND_BARRIER;
  }
};

using Distortion = std::function<cl_ulong(const Reading&)>;

struct Faults {
  // Gives the stamp to report.
  Distortion stamp{};
  // Gives an error code to return instead of making the call. Releases never fail.
  std::function<cl_int(std::string_view call)> refuse{};
  // May overwrite the answer of a clGet...Info call.
  std::function<void(cl_uint what, void* answer)> rewrite{};
  // Commands start only once their queue is flushed, or something is waited for.
  bool wait_for_flush = false;
  // As AMD's do, a marker ends when the fill before it did, unless a flush came between them.
  bool markers_borrow_stamps = false;
};

// The faults last as long as this object. One at a time, and only its thread may use OpenCL.
class Injection {
 public:
  explicit Injection(Faults faults);
  ~Injection();
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
};

// How many references callers hold. Unlike CL_*_REFERENCE_COUNT, it leaves out the driver's own.
int references(const void* object);
// The same for a context and all its queues, buffers and events; with null, for all contexts.
int references_within(cl_context context);

}  // namespace test::opencl::shim

#pragma GCC visibility pop
