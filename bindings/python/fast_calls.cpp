#include "bindings/python/fast_calls.hpp"

#include <string>

namespace gpt::python {

void set_python_error() noexcept {
  try {
    throw;
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void Arguments::match(const char* function, std::span<const char* const> names, size_t required,
                      std::span<py::handle> parsed) const {
  const auto refuse = [&](const std::string& problem) {
    throw py::type_error(std::string(function) + "() " + problem);
  };
  if (static_cast<size_t>(positional) > names.size()) {
    refuse("takes at most " + std::to_string(names.size()) + " positional argument(s)");
  }
  std::copy_n(values, positional, parsed.begin());

  for (Py_ssize_t index = 0; keywords && index < PyTuple_GET_SIZE(keywords); ++index) {
    PyObject* const keyword = PyTuple_GET_ITEM(keywords, index);
    const auto name = std::find_if(names.begin(), names.end(), [&](const char* candidate) {
      return PyUnicode_CompareWithASCIIString(keyword, candidate) == 0;
    });
    if (name == names.end()) refuse("has no argument " + std::string(py::repr(keyword)));
    py::handle& value = parsed[name - names.begin()];
    if (value) refuse(std::string("got two values for '") + *name + "'");
    value = values[positional + index];
  }

  for (size_t index = 0; index < names.size(); ++index) {
    if (parsed[index]) continue;
    if (index < required) refuse(std::string("needs the argument '") + names[index] + "'");
    parsed[index] = Py_None;
  }
}

PyTypeObject* add_type(py::module_& module, PyType_Spec spec) {
  py::object type = owned(PyType_FromSpec(&spec));
  module.attr(type.attr("__name__")) = type;
  return &as<PyTypeObject>(type.release());
}

void add_methods(PyTypeObject* type, std::span<PyMethodDef> methods) {
  for (PyMethodDef& entry : methods) {
    py::setattr(reinterpret_cast<PyObject*>(type), entry.ml_name,
                owned(PyDescr_NewMethod(type, &entry)));
  }
}

void add_properties(PyTypeObject* type, std::span<PyGetSetDef> properties) {
  for (PyGetSetDef& entry : properties) {
    py::setattr(reinterpret_cast<PyObject*>(type), entry.name,
                owned(PyDescr_NewGetSet(type, &entry)));
  }
}

}  // namespace gpt::python
