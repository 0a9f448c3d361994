// Plain CPython types and methods, for the calls that sit in a user's inner loop. pybind11's
// dispatch takes several times as long as a record; everything else goes through it.
#pragma once

#include <array>
#include <span>

#include "bindings/python/calls.hpp"

namespace gpt::python {

// Makes the C++ exception in flight Python's current one.
void set_python_error() noexcept;

// Runs `body`, which returns a py::object or nothing, and gives what CPython expects of a method.
template <class Body>
PyObject* guarded(Body&& body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      Py_RETURN_NONE;
    } else {
      return body().release().ptr();
    }
  } catch (...) {
    set_python_error();
    return nullptr;
  }
}

// Owns the result of a CPython call, or throws if it failed.
inline py::object owned(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// For structs that begin with PyObject_HEAD.
template <class Object>
Object& as(py::handle object) noexcept {
  return *reinterpret_cast<Object*>(object.ptr());
}

template <class Object>
py::object reference_to(Object& object) noexcept {
  return py::reinterpret_borrow<py::object>(&object.ob_base);
}

// The arguments of a METH_FASTCALL | METH_KEYWORDS call.
struct Arguments {
  PyObject* const* values;
  Py_ssize_t positional;
  PyObject* keywords;

  // One value for each name. Those after the first `required` are None if left out.
  template <size_t count>
  std::array<py::handle, count> parse(const char* function, const char* const (&names)[count],
                                      size_t required = count) const {
    std::array<py::handle, count> parsed;
    const auto given = static_cast<size_t>(positional);
    if (keywords || given < required || given > count) [[unlikely]] {
      match(function, names, required, parsed);
    } else {
      for (size_t index = 0; index < count; ++index) {
        parsed[index] = index < given ? values[index] : Py_None;
      }
    }
    return parsed;
  }

 private:
  void match(const char* function, std::span<const char* const> names, size_t required,
             std::span<py::handle> parsed) const;
};

// The table entry for `function(Object&)` or `function(Object&, Arguments)`. A `doc` that begins
// "name($self, /, x)\n--\n\n" gives help() and inspect the signature.
template <class Object, auto function>
PyMethodDef method(const char* name, const char* doc) {
  if constexpr (std::is_invocable_v<decltype(function), Object&>) {
    const PyCFunction call = [](PyObject* self, PyObject*) {
      return guarded([&] { return function(as<Object>(self)); });
    };
    return {name, call, METH_NOARGS, doc};
  } else {
    const auto call =
        +[](PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {
          return guarded([&] { return function(as<Object>(self), {values, count, keywords}); });
        };
    return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
            METH_FASTCALL | METH_KEYWORDS, doc};
  }
}

// The same for a read-only property.
template <class Object, auto function>
PyGetSetDef property(const char* name, const char* doc) {
  const getter get = [](PyObject* self, void*) {
    return guarded([&] { return function(as<Object>(self)); });
  };
  return {name, get, nullptr, doc, nullptr};
}

// Makes a type that lives as long as the process, and puts it in `module`.
PyTypeObject* add_type(py::module_& module, PyType_Spec spec);

// These add to an existing type, so that each file can bring its own. The tables must be static.
void add_methods(PyTypeObject* type, std::span<PyMethodDef> methods);
void add_properties(PyTypeObject* type, std::span<PyGetSetDef> properties);

// Adds an ordinary pybind11 method.
template <class Function, class... Extra>
void add_slow_method(PyTypeObject* type, const char* name, Function&& function, Extra&&... extra) {
  const py::handle owner(reinterpret_cast<PyObject*>(type));
  owner.attr(name) = py::cpp_function(std::forward<Function>(function), py::name(name),
                                      py::is_method(owner), std::forward<Extra>(extra)...);
}

// Adds a method that ignores its arguments and is bound without an allocation.
void add_light_method(PyTypeObject* type, const char* name, vectorcallfunc call);

// A light method bound to its object.
struct BoundLightMethod {
  PyObject ob_base;
  vectorcallfunc call;
  PyObject* self;
};

template <class Object, auto function>
PyObject* call_light_method(PyObject* bound, PyObject* const*, size_t, PyObject*) noexcept {
  return guarded([&] { return function(as<Object>(as<BoundLightMethod>(bound).self)); });
}

// Makes `type` a context manager, from `enter(Object&)` and `exit(Object&)`. A `with` statement
// binds both methods each time, and with ordinary ones that costs more than the two records.
template <class Object, auto enter, auto exit>
void add_with_statement(PyTypeObject* type) {
  add_light_method(type, "__enter__", call_light_method<Object, enter>);
  add_light_method(type, "__exit__", call_light_method<Object, exit>);
}

template <class Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

inline PyType_Slot doc_slot(const char* doc) { return {Py_tp_doc, const_cast<char*>(doc)}; }

// The last step of a tp_dealloc.
inline void free_instance(PyObject* self) noexcept {
  PyTypeObject* const type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

}  // namespace gpt::python
