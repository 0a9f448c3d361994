// Making, describing and destroying a Timer.
#include "bindings/python/timer.hpp"

#include <structmember.h>

#include <string>
#include <utility>

namespace gpt::python {
namespace {

constexpr const char* timer_doc = R"(Timer(target, stream=None)
--

Measures how long work took on one device.

`target` is "cpu", "cuda", "cuda:1" or "hip"; a PyTorch, CuPy, Numba or cuda.core stream; a
torch.device; or a pyopencl or dpctl queue. With a device name, `stream` may be one of those
objects or a native address. A GPU named without a stream follows PyTorch's or CuPy's current
stream at each record.

`with timer:` is a stopwatch; read it from `ns`, `us`, `ms` or `seconds`.)";

void attach(Timer& timer) {
  check(gpt_stopwatch_create(timer.handle, &timer.stopwatch));
  timer.is_on_cpu = std::strcmp(info_of(timer).backend, "cpu") == 0;
}

void open(Timer& timer, py::handle target, py::handle stream) {
  const py::object found = targets().attr("resolve")(target, stream);
  const auto device = found.attr("device").cast<std::string>();
  void* const address = to_address(found.attr("address"));
  timer.stream_owner = py::object(found.attr("owner")).release().ptr();

  // The first timer on a device may wait for it.
  check(without_gil([&] { return gpt_timer_create(device.c_str(), address, &timer.handle); }));
  timer.owns_handle = true;
  attach(timer);
  if (py::object follower = found.attr("follower"); !follower.is_none()) {
    timer.ordinal = info_of(timer).ordinal;
    timer.is_numbered = follower.attr("numbered").cast<bool>();
    timer.current_stream = follower.release().ptr();
  }
}

PyObject* create(PyTypeObject* type, PyObject* arguments, PyObject* keywords) noexcept {
  static const char* names[] = {"target", "stream", nullptr};
  PyObject* target = nullptr;
  PyObject* stream = Py_None;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O:Timer", const_cast<char**>(names),
                                   &target, &stream)) {
    return nullptr;
  }
  return guarded([&] {
    py::object timer = owned(type->tp_alloc(type, 0));
    open(as<Timer>(timer), target, stream);
    return timer;
  });
}

py::object from_handle(uint64_t handle) {
  py::object object = owned(timer_type->tp_alloc(timer_type, 0));
  auto& timer = as<Timer>(object);
  timer.handle.id = handle;
  attach(timer);
  return object;
}

py::object handle(Timer& timer) { return py::int_(timer.handle.id); }

// Its own handles are kept, so that later calls fail as stale ones do in C.
int close(PyObject* self) noexcept {
  auto& timer = as<Timer>(self);
  if (timer.owns_handle) {
    call_driver(timer, [&] { return gpt_timer_destroy(timer.handle); });
  } else {
    timer.handle = {};
    gpt_stopwatch_destroy(std::exchange(timer.stopwatch, {}));
  }
  Py_CLEAR(timer.current_stream);
  Py_CLEAR(timer.followed);
  Py_CLEAR(timer.stream_owner);
  return 0;
}

int traverse(PyObject* self, visitproc visit, void* arg) noexcept {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as<Timer>(self).current_stream);
  Py_VISIT(as<Timer>(self).followed);
  Py_VISIT(as<Timer>(self).stream_owner);
  return 0;
}

void destroy(PyObject* self) noexcept {
  PyObject_GC_UnTrack(self);
  PyObject_ClearWeakRefs(self);
  gpt_stopwatch_destroy(as<Timer>(self).stopwatch);
  close(self);
  free_instance(self);
}

py::object device_of(const gpt_timer_info& info) {
  if (info.ordinal < 0 || std::strcmp(info.backend, "cpu") == 0) return text(info.backend);
  return py::str("{}:{}").format(text(info.backend), info.ordinal);
}

PyObject* describe(PyObject* self) noexcept {
  return guarded([&] {
    gpt_timer_info info{};
    info.size = sizeof info;
    if (gpt_timer_get_info(as<Timer>(self).handle, &info) != GPT_OK) {
      return py::str("<gputimer.Timer, closed>");
    }
    return py::str("<gputimer.Timer on {}: {}>").format(device_of(info), text(info.device_name));
  });
}

py::object capability_names(uint32_t bits) {
  constexpr std::pair<uint32_t, const char*> names[] = {
      {GPT_CAN_TIMESTAMP, "timestamp"}, {GPT_CAN_ADOPT, "adopt"},
      {GPT_CAN_RECORD_ON, "record_on"}, {GPT_CAN_SUBMIT, "submit"},
      {GPT_CAN_GATE, "gate"},           {GPT_CAN_FLUSH_CACHE, "flush_cache"}};
  py::set found;
  for (const auto& [bit, name] : names) {
    if (bits & bit) found.add(name);
  }
  return py::frozenset(found);
}

py::object info(Timer& timer) {
  using namespace py::literals;
  const gpt_timer_info found = info_of(timer);
  return py::module_::import("gputimer._devices")
      .attr("TimerInfo")("backend"_a = text(found.backend), "device"_a = device_of(found),
                         "device_name"_a = text(found.device_name), "method"_a = text(found.method),
                         "resolution_ns"_a = found.resolution_ns,
                         "replay_resolution_ns"_a = found.replay_resolution_ns,
                         "cache_bytes"_a = found.cache_bytes,
                         "capabilities"_a = capability_names(found.capabilities));
}

void close_now(Timer& timer) { close(&timer.ob_base); }

}  // namespace

py::handle targets() {
  static constexpr char name[] = "gputimer._targets";
  return package_module<name>();
}

gpt_timer_info info_of(const Timer& timer) {
  gpt_timer_info info{};
  info.size = sizeof info;
  check(gpt_timer_get_info(timer.handle, &info));
  return info;
}

std::optional<void*> stream_now(Timer& timer, py::handle stream, PyObject** keeps) {
  if (stream.is_none()) return stream_now(timer, keeps);
  return to_address(targets().attr("stream_address")(stream, device_of(info_of(timer))));
}

void bind_timer(py::module_& module) {
  static PyMemberDef members[] = {
      {"__weaklistoffset__", T_PYSSIZET, offsetof(Timer, weak_references), READONLY, nullptr}, {}};
  PyType_Slot slots[] = {doc_slot(timer_doc),          slot(Py_tp_new, create),
                         slot(Py_tp_dealloc, destroy), slot(Py_tp_traverse, traverse),
                         slot(Py_tp_clear, close),     slot(Py_tp_repr, describe),
                         {Py_tp_members, members},     {}};
  timer_type = add_type(module, {"gputimer.Timer", sizeof(Timer), 0, Py_TPFLAGS_HAVE_GC, slots});

  static PyMethodDef methods[] = {method<Timer, close_now>(
      "close",
      "close($self, /)\n--\n\n"
      "Lets go of the device and the stream now, without waiting. The timer's points go stale.")};
  static PyGetSetDef properties[] = {
      property<Timer, info>("info", "The device, and how it is timed, as a TimerInfo."),
      property<Timer, handle>("handle", "The id of the gpt_timer, for C code in this process.")};
  add_methods(timer_type, methods);
  add_properties(timer_type, properties);
  module.attr("Timer").attr("from_handle") = py::staticmethod(py::cpp_function(
      from_handle, py::name("from_handle"), py::arg("handle"),
      "Borrows the gpt_timer with this id. The C code that made it still destroys it."));
}

}  // namespace gpt::python
