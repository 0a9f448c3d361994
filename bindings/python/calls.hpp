// How the extension calls gputimer.h: statuses become exceptions, and waits let go of the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "gputimer.h"

namespace gpt::python {

namespace py = pybind11;

// Throws the gputimer.Error subclass that stands for `status`.
[[noreturn]] void fail(gpt_status status, const char* message);

// Throws for an error. False means GPT_NOT_READY.
inline bool check(gpt_status status) {
  if (status < GPT_OK) [[unlikely]]
    fail(status, gpt_last_error());
  return status == GPT_OK;
}

// Text from the library. A driver's names and a message cut to fit may not be valid UTF-8.
inline py::str text(const char* bytes) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(bytes, static_cast<Py_ssize_t>(std::strlen(bytes)), "replace");
  if (!decoded) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

// A module of the package, imported on first use.
template <const char* name>
py::handle package_module() {
  static py::handle module;
  if (!module) module = py::module_::import(name).release();
  return module;
}

// Before 3.14, a daemon thread that asks for the GIL during exit is unwound, which aborts the
// process in a destructor such as py::gil_scoped_release's. Here it is parked.
inline void take_gil(PyThreadState* thread) {
  struct ParksIfUnwound {
    bool resumed = false;
    ~ParksIfUnwound() {
      while (!resumed) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } guard;
  PyEval_RestoreThread(thread);
  guard.resumed = true;
}

// Runs `call`, which returns a status and does not throw, while other Python threads run.
// Use this and not py::gil_scoped_release.
template <class Call>
gpt_status without_gil(Call&& call) {
  PyThreadState* const thread = PyEval_SaveThread();
  const gpt_status status = call();
  take_gil(thread);
  return status;
}

inline constexpr int64_t wait_slice_ns = 50'000'000;

// Waits without the GIL, and answers Ctrl-C. `wait_for(ns)` waits that long at most and returns a
// status; it is called until that is not GPT_NOT_READY. False once `timeout_ns` has passed.
template <class WaitFor>
bool wait_interruptibly(WaitFor&& wait_for, int64_t timeout_ns = -1) {
  for (int64_t left_ns = timeout_ns;;) {
    const int64_t ns = timeout_ns < 0 ? wait_slice_ns : std::min(left_ns, wait_slice_ns);
    const int64_t began_ns = timeout_ns < 0 ? 0 : gpt_now_ns();
    if (check(without_gil([&] { return wait_for(ns); }))) return true;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (timeout_ns >= 0 && (left_ns -= gpt_now_ns() - began_ns) <= 0) return false;
  }
}

}  // namespace gpt::python
