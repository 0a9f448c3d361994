// The stream that PyTorch or CuPy would launch on. It is asked for at every record, so only what
// is rare is left to gputimer._following.
#include <algorithm>

#include "bindings/python/timer.hpp"

namespace gpt::python {
namespace {

// After null and the legacy stream's 1 comes the per-thread stream.
constexpr uintptr_t last_default_stream = 2;

// The fields of Follower.look_around's answer, and of a _Framework.
enum : uint8_t { awaited_modules = 0, frameworks = 1 };
enum : uint8_t { current_device = 1, current_stream = 2 };

py::handle field(py::handle tuple, Py_ssize_t index) {
  return PyTuple_GET_ITEM(tuple.ptr(), index);
}

bool is_any_imported(py::handle names) {
  PyObject* const modules = PyImport_GetModuleDict();
  for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(names.ptr()); ++index) {
    if (PyDict_GetItem(modules, field(names, index).ptr())) return true;
  }
  return false;
}

uintptr_t address_of(py::handle stream) {
  static PyObject* const ptr = PyUnicode_InternFromString("ptr");
  return reinterpret_cast<uintptr_t>(PyLong_Check(stream.ptr())
                                         ? to_address(stream)
                                         : to_address(owned(PyObject_GetAttr(stream.ptr(), ptr))));
}

}  // namespace

std::optional<void*> followed_stream(const Timer& timer, PyObject** keeps) {
  // Another thread may close the timer during any call into Python.
  const auto follower = py::reinterpret_borrow<py::object>(timer.current_stream);
  auto found = py::reinterpret_borrow<py::object>(timer.followed);
  if (!found || is_any_imported(field(found, awaited_modules))) [[unlikely]] {
    found = follower.attr("look_around")();
    if (timer.current_stream) Py_XSETREF(timer.followed, Py_NewRef(found.ptr()));
  }

  const py::object ordinal = owned(PyLong_FromLong(timer.ordinal));
  py::object chosen;
  uintptr_t chosen_address = 0;
  for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(field(found, frameworks).ptr()); ++index) {
    const py::handle framework = field(field(found, frameworks), index);
    if (!timer.is_numbered) {
      const py::object device = owned(PyObject_CallNoArgs(field(framework, current_device).ptr()));
      if (!device.is(ordinal) && !device.equal(ordinal))
        follower.attr("refuse_device")(ordinal, device);
    }
    py::object stream =
        owned(PyObject_CallOneArg(field(framework, current_stream).ptr(), ordinal.ptr()));
    const uintptr_t address = address_of(stream);
    if (std::min(address, chosen_address) > last_default_stream && address != chosen_address) {
      fail(GPT_ERROR_INVALID_STATE,
           "PyTorch and CuPy have different current streams, so it is unclear which to time; pass "
           "the one you mean, as in Timer(stream)");
    }
    if (address < chosen_address) continue;
    chosen = std::move(stream);
    chosen_address = address;
  }
  if (!chosen) return std::nullopt;
  if (keeps) Py_XSETREF(*keeps, chosen.release().ptr());
  return reinterpret_cast<void*>(chosen_address);
}

}  // namespace gpt::python
