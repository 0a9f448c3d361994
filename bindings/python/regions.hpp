// What the bindings of regions, reports and traces share.
#pragma once

#include <optional>
#include <string_view>

#include "bindings/python/fast_calls.hpp"

namespace gpt::python {

// A region's name as UTF-8, which lasts as long as `name`. A file's name may hold lone surrogates:
// those are spelled out, and `name` is replaced.
std::string_view name_bytes(py::object& name);

// Runs `call(gpt_progress, context)` without the GIL. At each sign of life it answers Ctrl-C and
// tells `progress`, which may be None.
template <class Call>
void run_interruptibly(py::handle progress, Call call) {
  struct Watch {
    py::handle progress;
    PyThreadState* thread = PyThreadState_Get();
  } watch{progress};
  const gpt_progress tell = [](void* context, double done) -> int32_t {
    const auto& [listener, thread] = *static_cast<Watch*>(context);
    take_gil(thread);
    bool failed = PyErr_CheckSignals() != 0;
    if (!failed && !listener.is_none()) {
      PyObject* const result = PyObject_CallFunction(listener.ptr(), "d", done);
      failed = result == nullptr;
      Py_XDECREF(result);
    }
    PyEval_SaveThread();
    return failed;
  };
  const gpt_status status = without_gil([&] { return call(tell, &watch); });
  if (PyErr_Occurred()) throw py::error_already_set();
  check(status);
}

}  // namespace gpt::python
