// gputimer.Point, and the methods of Timer that make and read points.
#include <cmath>
#include <string>

#include "bindings/python/timer.hpp"

namespace gpt::python {
namespace {

struct Point {
  PyObject ob_base;
  gpt_point handle;
  // A point keeps its timer open.
  PyObject* timer;
  // The adopted event, which the library only borrows. May be null.
  PyObject* event;
};

PyTypeObject* point_type = nullptr;

int traverse(PyObject* self, visitproc visit, void* arg) noexcept {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as<Point>(self).timer);
  Py_VISIT(as<Point>(self).event);
  return 0;
}

void destroy(PyObject* self) noexcept {
  PyObject_GC_UnTrack(self);
  auto& point = as<Point>(self);
  gpt_point_destroy(point.handle);
  Py_XDECREF(point.event);
  Py_XDECREF(point.timer);
  free_instance(self);
}

gpt_point handle_of(py::handle point) {
  if (!Py_IS_TYPE(point.ptr(), point_type)) [[unlikely]] {
    throw py::type_error(
        std::string("expected a Point from timer.record() or timer.adopt(), not ") +
        Py_TYPE(point.ptr())->tp_name);
  }
  return as<Point>(point).handle;
}

py::object new_point(Timer& timer) {
  py::object object = owned(point_type->tp_alloc(point_type, 0));
  auto& point = as<Point>(object);
  point.timer = Py_NewRef(&timer.ob_base);
  check(gpt_point_create(timer.handle, &point.handle));
  return object;
}

py::object record_new(Timer& timer, Arguments arguments) {
  const auto [stream] = arguments.parse("record", {"stream"}, 0);
  py::object point = new_point(timer);
  record(timer, as<Point>(point).handle, stream_now(timer, stream));
  return point;
}

void clear(Point& point) {
  check(call_driver(as<Timer>(point.timer), [&] { return gpt_point_clear(point.handle); }));
  Py_CLEAR(point.event);
}

void record_again(Point& point, Arguments arguments) {
  const auto [stream] = arguments.parse("record", {"stream"}, 0);
  try {
    auto& timer = as<Timer>(point.timer);
    record(timer, point.handle, stream_now(timer, stream));
  } catch (...) {
    gpt_point_clear(point.handle);
    throw;
  }
  Py_CLEAR(point.event);
}

py::object adopt(Timer& timer, const py::object& event, const std::string& edge) {
  if (edge != "start" && edge != "end") throw py::value_error("edge must be 'start' or 'end'");
  void* const address =
      to_address(targets().attr("event_address")(event, text(info_of(timer).backend)));
  py::object point = new_point(timer);
  as<Point>(point).event = Py_NewRef(event.ptr());
  const gpt_edge which = edge == "start" ? GPT_EDGE_START : GPT_EDGE_END;
  check(call_driver(timer, [&] {
    return gpt_point_adopt(as<Point>(point).handle, address, which, GPT_BORROWED);
  }));
  return point;
}

py::object elapsed(Timer& /*timer*/, Arguments arguments) {
  const auto [start, stop] = arguments.parse("elapsed_ns", {"start", "stop"});
  const gpt_point from = handle_of(start);
  const gpt_point to = handle_of(stop);
  return owned(PyLong_FromLongLong(elapsed_ns(as<Timer>(as<Point>(stop).timer), from, to)));
}

py::object try_elapsed(Timer& /*timer*/, Arguments arguments) {
  const auto [start, stop] = arguments.parse("try_elapsed_ns", {"start", "stop"});
  const gpt_point from = handle_of(start);
  const gpt_point to = handle_of(stop);
  int64_t ns = 0;
  const auto read = [&] { return gpt_try_elapsed_ns(from, to, &ns); };
  if (!check(call_driver(as<Timer>(as<Point>(stop).timer), read))) return py::none();
  return owned(PyLong_FromLongLong(ns));
}

// A wait without a limit. The library bounds its own, but sees this one only as short slices.
template <class WaitFor>
void await_submitted(const Timer& timer, WaitFor wait_for) {
  if (wait_interruptibly(wait_for, wait_slice_ns)) return;
  const int64_t longest_ns = info_of(timer).longest_wait_ns;
  const int64_t left_ns = longest_ns == 0 ? -1 : std::max<int64_t>(longest_ns - wait_slice_ns, 0);
  if (wait_interruptibly(wait_for, left_ns)) return;
  const py::str message = py::str(
                              "the device has not reached the point after {:g} s; submit the "
                              "commands that it was recorded into, or pass a longer timeout "
                              "to point.wait")
                              .format(gpt_ns_to_s(longest_ns));
  fail(GPT_ERROR_INVALID_STATE, std::string(message).c_str());
}

bool is_reached(const Point& point) {
  return check(call_driver(as<Timer>(point.timer), [&] { return gpt_query(point.handle); }));
}

bool wait_for(const Point& point, int64_t timeout_ns) {
  if (is_reached(point)) return true;
  const auto slice = [&](int64_t ns) { return gpt_wait(point.handle, ns); };
  if (timeout_ns >= 0) return timeout_ns != 0 && wait_interruptibly(slice, timeout_ns);
  await_submitted(as<Timer>(point.timer), slice);
  return true;
}

int64_t to_timeout_ns(py::handle timeout) {
  if (timeout.is_none()) return -1;
  const double seconds = PyFloat_AsDouble(timeout.ptr());
  if (PyErr_Occurred()) throw py::error_already_set();
  if (std::isnan(seconds) || seconds < 0) {
    throw py::value_error("timeout must be zero or more seconds, or None for no limit");
  }
  constexpr double longest_seconds = 9e9;
  return seconds > longest_seconds ? -1 : static_cast<int64_t>(seconds * 1e9);
}

py::object wait(Point& point, Arguments arguments) {
  const auto [timeout] = arguments.parse("wait", {"timeout"}, 0);
  return py::bool_(wait_for(point, to_timeout_ns(timeout)));
}

py::object ready(Point& point) { return py::bool_(is_reached(point)); }

struct Timestamp {
  int64_t ns = 0;
  int64_t error_ns = 0;
};

template <int64_t Timestamp::*field>
py::object timestamp(Point& point) {
  Timestamp found;
  const auto read = [&] { return gpt_timestamp_ns(point.handle, &found.ns, &found.error_ns); };
  // A point that has been reached may still be waiting for the device's first anchor.
  if (!check(call_driver(as<Timer>(point.timer), read))) {
    await_submitted(as<Timer>(point.timer), [&](int64_t timeout_ns) {
      const gpt_status status = gpt_wait(point.handle, timeout_ns);
      return status == GPT_OK ? read() : status;
    });
  }
  return py::int_(found.*field);
}

py::object native(Point& point) {
  void* event = nullptr;
  check(
      call_driver(as<Timer>(point.timer), [&] { return gpt_point_native(point.handle, &event); }));
  return owned(PyLong_FromVoidPtr(event));
}

void bind_point_type(py::module_& module) {
  PyType_Slot slots[] = {
      doc_slot("A place in a stream, from Timer.record, Timer.point or Timer.adopt."),
      slot(Py_tp_dealloc, destroy),
      slot(Py_tp_traverse, traverse),
      {}};
  point_type = add_type(module, {"gputimer.Point", sizeof(Point), 0,
                                 Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});

  static PyMethodDef methods[] = {
      method<Point, record_again>(
          "record",
          "record($self, /, stream=None)\n--\n\n"
          "Moves the point behind the work queued so far. Never waits. A failure clears it."),
      method<Point, clear>("clear", "clear($self, /)\n--\n\nMakes the point unrecorded again."),
      method<Point, wait>(
          "wait",
          "wait($self, /, timeout=None)\n--\n\n"
          "Waits until the device reaches the point. False if `timeout` seconds pass first.")};
  static PyGetSetDef properties[] = {
      property<Point, ready>("ready", "Whether the device has reached the point. Never waits."),
      property<Point, timestamp<&Timestamp::ns>>(
          "timestamp_ns", "When the device reached the point, on the clock of now_ns(). Waits."),
      property<Point, timestamp<&Timestamp::error_ns>>(
          "timestamp_error_ns", "How far timestamp_ns may be from the truth, either way. Waits."),
      property<Point, native>(
          "native", "The address of the native event, valid until the point changes or goes.")};
  add_methods(point_type, methods);
  add_properties(point_type, properties);
}

}  // namespace

int64_t elapsed_ns(const Timer& timer, gpt_point start, gpt_point stop) {
  int64_t ns = 0;
  if (check(call_driver(timer, [&] { return gpt_try_elapsed_ns(start, stop, &ns); }))) return ns;
  await_submitted(timer, [&](int64_t timeout_ns) {
    gpt_status status = gpt_wait(stop, timeout_ns);
    if (status == GPT_OK) status = gpt_wait(start, timeout_ns);
    return status == GPT_OK ? gpt_try_elapsed_ns(start, stop, &ns) : status;
  });
  return ns;
}

void bind_points(py::module_& module) {
  bind_point_type(module);

  static PyMethodDef methods[] = {
      method<Timer, record_new>("record",
                                "record($self, /, stream=None)\n--\n\n"
                                "A new Point behind the work queued so far. Never waits.\n\n"
                                "`stream` names another stream of the same device context."),
      method<Timer, new_point>("point",
                               "point($self, /)\n--\n\nA new Point that is not yet recorded."),
      method<Timer, elapsed>(
          "elapsed_ns",
          "elapsed_ns($self, /, start, stop)\n--\n\n"
          "Waits for both points, then gives the device time between them, idle gaps included.\n\n"
          "It is negative if `stop` came first."),
      method<Timer, try_elapsed>("try_elapsed_ns",
                                 "try_elapsed_ns($self, /, start, stop)\n--\n\n"
                                 "As elapsed_ns, but gives None instead of waiting.")};
  add_methods(timer_type, methods);
  add_slow_method(
      timer_type, "adopt", adopt, py::arg("event"), py::arg("edge") = "end",
      "A Point for the 'start' or 'end' of a framework's event, which it keeps alive.\n\n"
      "Both edges of an OpenCL or SYCL kernel's own event time that kernel exactly.");
}

}  // namespace gpt::python
