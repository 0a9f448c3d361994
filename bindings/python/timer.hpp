// gputimer.Timer. Other files add their methods to `timer_type`, as stopwatch.cpp does.
#pragma once

#include <optional>

#include "bindings/python/fast_calls.hpp"

namespace gpt::python {

enum class StopwatchState : uint8_t { never_started, running, inside_with, stopped };

// CPython allocates this as zeros, and runs no constructor.
struct Timer {
  PyObject ob_base;
  gpt_timer handle;
  // False if other code in the process made the handle, and will destroy it.
  bool owns_handle;
  bool is_on_cpu;
  gpt_stopwatch stopwatch;
  StopwatchState stopwatch_state;
  // The Follower of the current stream, or null if the timer has its own; and what it last found.
  PyObject* current_stream;
  mutable PyObject* followed;
  int32_t ordinal;
  // Whether the user gave that number.
  bool is_numbered;
  // Keeps a borrowed stream alive.
  PyObject* stream_owner;
  PyObject* weak_references;
};

inline PyTypeObject* timer_type = nullptr;

// The value of a Python int that holds an address.
inline void* to_address(py::handle number) {
  void* const address = PyLong_AsVoidPtr(number.ptr());
  if (!address && PyErr_Occurred()) throw py::error_already_set();
  return address;
}

std::optional<void*> followed_stream(const Timer& timer, PyObject** keeps);

// The stream to pass to an _on call right now. Nothing means the timer's own, and the plain call.
// A caller that will use the stream again later passes `keeps`, for a reference that holds it
// alive.
inline std::optional<void*> stream_now(const Timer& timer, PyObject** keeps = nullptr) {
  return timer.current_stream ? followed_stream(timer, keeps) : std::nullopt;
}

// The same where the user may have named a `stream`: None, a framework's object or an address.
std::optional<void*> stream_now(Timer& timer, py::handle stream, PyObject** keeps = nullptr);

// Runs `call`, which returns a status. Any call to a driver may block there, on a host callback
// that needs the GIL for one, so only the CPU timer keeps it.
template <class Call>
gpt_status call_driver(const Timer& timer, Call&& call) {
  if (timer.is_on_cpu) return call();
  // Another thread may close the timer meanwhile.
  const auto stream = py::reinterpret_borrow<py::object>(timer.stream_owner);
  return without_gil(call);
}

// Records on what stream_now gave.
inline void record(const Timer& timer, gpt_point point, std::optional<void*> stream) {
  check(call_driver(timer,
                    [&] { return stream ? gpt_record_on(point, *stream) : gpt_record(point); }));
}

// Waits for both points, interruptibly. `timer` is one on their device.
int64_t elapsed_ns(const Timer& timer, gpt_point start, gpt_point stop);

gpt_timer_info info_of(const Timer& timer);

// gputimer._targets, which knows the frameworks' objects.
py::handle targets();

}  // namespace gpt::python

// Lets a pybind11 function take a `Timer&`.
template <>
struct pybind11::detail::type_caster<gpt::python::Timer> {
  using Timer = gpt::python::Timer;

  static constexpr auto name = const_name("Timer");
  template <class>
  using cast_op_type = Timer&;

  bool load(handle source, bool /*convert*/) {
    timer_ = &gpt::python::as<Timer>(source);
    return Py_IS_TYPE(source.ptr(), gpt::python::timer_type);
  }
  explicit operator Timer&() const { return *timer_; }

 private:
  Timer* timer_ = nullptr;
};
