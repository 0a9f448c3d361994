// `with timer:`, start, stop and the readings.
#include "bindings/python/timer.hpp"

namespace gpt::python {
namespace {

using enum StopwatchState;

void start_as(Timer& timer, StopwatchState state) {
  if (timer.stopwatch_state == inside_with) [[unlikely]] {
    fail(GPT_ERROR_INVALID_STATE,
         "the timer is already inside `with timer:`, and has one stopwatch; nest with "
         "timer.region(name), or make a second Timer");
  }
  // A start that fails must not leave the previous interval to be read as this one.
  timer.stopwatch_state = never_started;
  record(timer, timer.stopwatch.start, stream_now(timer));
  timer.stopwatch_state = state;
}

void start(Timer& timer) { start_as(timer, running); }

py::object enter(Timer& timer) {
  start_as(timer, inside_with);
  return reference_to(timer);
}

void stop(Timer& timer) {
  if (timer.stopwatch_state == never_started) [[unlikely]] {
    fail(GPT_ERROR_NOT_RECORDED, "the stopwatch was never started; call timer.start() first");
  }
  timer.stopwatch_state = running;
  record(timer, timer.stopwatch.stop, stream_now(timer));
  timer.stopwatch_state = stopped;
}

void stop_unless_stopped(Timer& timer) {
  if (timer.stopwatch_state != stopped) stop(timer);
}

int64_t reading(const Timer& timer) {
  if (timer.stopwatch_state != stopped) [[unlikely]] {
    fail(GPT_ERROR_NOT_RECORDED,
         timer.stopwatch_state == never_started
             ? "the stopwatch was never started; read it after `with timer:`, or start() and stop()"
             : "the stopwatch is still running; read it after the `with` block, or after stop()");
  }
  return elapsed_ns(timer, timer.stopwatch.start, timer.stopwatch.stop);
}

py::object in_ns(Timer& timer) { return owned(PyLong_FromLongLong(reading(timer))); }

template <double (*convert)(int64_t)>
py::object in_unit(Timer& timer) {
  return py::float_(convert(reading(timer)));
}

PyObject* now_ns(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyLong_FromLongLong(gpt_now_ns());
}

}  // namespace

void bind_stopwatch(py::module_& module) {
  static PyMethodDef methods[] = {
      method<Timer, start>("start", "start($self, /)\n--\n\nStarts the stopwatch. Never waits."),
      method<Timer, stop>("stop", "stop($self, /)\n--\n\nStops the stopwatch. Never waits.")};
  static PyGetSetDef properties[] = {
      property<Timer, in_ns>("ns", "The stopwatch in nanoseconds. Waits for the device."),
      property<Timer, in_unit<gpt_ns_to_us>>("us", "The stopwatch in microseconds. Waits."),
      property<Timer, in_unit<gpt_ns_to_ms>>("ms", "The stopwatch in milliseconds. Waits."),
      property<Timer, in_unit<gpt_ns_to_s>>("seconds", "The stopwatch in seconds. Waits.")};
  add_methods(timer_type, methods);
  add_properties(timer_type, properties);
  add_with_statement<Timer, enter, stop_unless_stopped>(timer_type);

  static PyMethodDef functions[] = {
      {"now_ns", now_ns, METH_NOARGS,
       "now_ns()\n--\n\nThe host clock that Point.timestamp_ns is on, in nanoseconds."},
      {}};
  if (PyModule_AddFunctions(module.ptr(), functions) != 0) throw py::error_already_set();
}

}  // namespace gpt::python
