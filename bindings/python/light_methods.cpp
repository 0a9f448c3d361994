// Methods whose bound form is recycled, and is unknown to the garbage collector.
#include "bindings/python/fast_calls.hpp"

namespace gpt::python {
namespace {

// What sits in the class.
struct LightMethod {
  PyObject ob_base;
  vectorcallfunc call;
  PyTypeObject* owner;
};

PyTypeObject bound_type;
PyTypeObject method_type;

// Linked through `self`, and guarded by the GIL. As many as were ever in use at once.
BoundLightMethod* first_spare = nullptr;

void recycle(PyObject* object) noexcept {
  auto& bound = as<BoundLightMethod>(object);
  PyObject* const self = bound.self;
  bound.self = reinterpret_cast<PyObject*>(first_spare);
  first_spare = &bound;
  Py_DECREF(self);
}

PyObject* bind(PyObject* object, PyObject* self, PyObject* /*type*/) noexcept {
  if (!self) return Py_NewRef(object);
  const auto& method = as<LightMethod>(object);
  if (!PyObject_TypeCheck(self, method.owner)) [[unlikely]] {
    return PyErr_Format(PyExc_TypeError, "this method needs a %s, not a %s", method.owner->tp_name,
                        Py_TYPE(self)->tp_name);
  }
  BoundLightMethod* bound = first_spare;
  if (bound) [[likely]] {
    first_spare = reinterpret_cast<BoundLightMethod*>(bound->self);
    PyObject_Init(&bound->ob_base, &bound_type);
  } else {
    bound = PyObject_New(BoundLightMethod, &bound_type);
    if (!bound) return nullptr;
  }
  bound->call = method.call;
  bound->self = Py_NewRef(self);
  return &bound->ob_base;
}

// type(manager).__enter__(manager), as contextlib.ExitStack has it.
PyObject* call_unbound(PyObject* object, PyObject* arguments, PyObject* /*keywords*/) noexcept {
  return guarded([&] {
    if (PyTuple_GET_SIZE(arguments) == 0) throw py::type_error("this method needs its object");
    return owned(bind(object, PyTuple_GET_ITEM(arguments, 0), nullptr))();
  });
}

void ready(PyTypeObject& type, const char* name, Py_ssize_t size) {
  Py_SET_REFCNT(reinterpret_cast<PyObject*>(&type), 1);
  type.tp_name = name;
  type.tp_basicsize = size;
  if (PyType_Ready(&type) != 0) throw py::error_already_set();
}

void make_types() {
  bound_type.tp_flags = Py_TPFLAGS_HAVE_VECTORCALL;
  bound_type.tp_vectorcall_offset = offsetof(BoundLightMethod, call);
  bound_type.tp_call = PyVectorcall_Call;
  bound_type.tp_dealloc = recycle;
  ready(bound_type, "gputimer._core.bound_light_method", sizeof(BoundLightMethod));

  method_type.tp_call = call_unbound;
  method_type.tp_descr_get = bind;
  ready(method_type, "gputimer._core.light_method", sizeof(LightMethod));
}

}  // namespace

void add_light_method(PyTypeObject* type, const char* name, vectorcallfunc call) {
  if (!method_type.tp_name) make_types();
  const py::object method = owned(PyType_GenericAlloc(&method_type, 0));
  as<LightMethod>(method).call = call;
  as<LightMethod>(method).owner = type;
  py::setattr(reinterpret_cast<PyObject*>(type), name, method);
}

}  // namespace gpt::python
