// gputimer.Region, and the methods of Timer that make regions and steps.
#include "bindings/python/regions.hpp"

#include <string>

#include "bindings/python/timer.hpp"

namespace gpt::python {
namespace {

constexpr char helpers_name[] = "gputimer._regions";
py::handle helpers() { return package_module<helpers_name>(); }

// Unknown to the garbage collector, for speed: nothing that it holds refers back to it.
struct Region {
  PyObject ob_base;
  gpt_region handle;
  bool is_open;
  // From Timer.current_region: another object ends it.
  bool is_borrowed;
  PyObject* timer;
  PyObject* name;
  std::string_view name_bytes;
  // The tuple (stream, parent, bytes, flops, top); null if none was given.
  PyObject* options;
  // Keeps a framework's current stream alive, since the region ends where it began. May be null.
  PyObject* followed_stream;
};

PyTypeObject region_type;
// The latest one to be freed, guarded by the GIL.
Region* spare = nullptr;

[[gnu::noinline]] uint64_t ask_for_task() {
  PyObject* const modules = PyImport_GetModuleDict();
  for (const char* scheduler : {"asyncio", "greenlet", "trio"}) {
    if (!PyDict_GetItemString(modules, scheduler)) continue;
    return helpers().attr("current_task_number")().cast<uint64_t>();
  }
  return 0;
}

// A number for the running task or greenlet, or 0. Each switch to one enters its context, so the
// answer holds until the thread's context changes.
uint64_t current_task() {
  static struct {
    uint64_t thread = 0;
    uint64_t context_version = 0;
    uint64_t task = 0;
  } known;
  const PyThreadState* const thread = PyThreadState_Get();
  if (known.thread != thread->id || known.context_version != thread->context_ver) [[unlikely]] {
    const uint64_t task = ask_for_task();
    known = {thread->id, thread->context_ver, task};
  }
  return known.task;
}

bool is_on(const Timer& timer) {
  int32_t enabled = 0;
  check(gpt_timer_get_enabled(timer.handle, &enabled));
  return enabled != 0;
}

double amount(py::handle number) {
  const double value = number.is_none() ? 0 : PyFloat_AsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred()) throw py::error_already_set();
  return value;
}

Region& as_region(py::handle object) {
  if (!Py_IS_TYPE(object.ptr(), &region_type)) {
    throw py::type_error(std::string("expected a Region, not ") + Py_TYPE(object.ptr())->tp_name);
  }
  return as<Region>(object);
}

Region& open_region(py::handle object) {
  if (!as_region(object).is_open) {
    fail(GPT_ERROR_INVALID_STATE,
         "the region is not open; open it with `with` or timer.begin(name), and end it once");
  }
  return as<Region>(object);
}

// Takes the handle, so that no other thread uses it while this one is without the GIL. After a
// failure the region is still open.
template <class Call>
void close_with(Region& region, Call call) {
  if (open_region(&region.ob_base).is_borrowed) [[unlikely]] {
    fail(GPT_ERROR_INVALID_STATE,
         "the region is from current_region(); end it through the object that opened it");
  }
  region.is_open = false;
  const gpt_status status =
      region.handle.id == 0 ? call() : call_driver(as<Timer>(region.timer), call);
  region.is_open = status != GPT_OK;
  check(status);
}

[[gnu::noinline]] gpt_region begin_with_options(Region& region, Timer& timer, uint64_t task) {
  // While it is off, not even the framework is asked for its stream.
  if ((region.options || !timer.is_on_cpu) && !is_on(timer)) return {};
  const auto given = [&](Py_ssize_t index) -> py::handle {
    return region.options ? PyTuple_GET_ITEM(region.options, index) : Py_None;
  };
  gpt_region_options options{};
  options.size = sizeof options;
  options.task = task;
  if (const std::optional<void*> stream = stream_now(timer, given(0), &region.followed_stream)) {
    options.flags = GPT_REGION_ON_STREAM;
    options.stream = *stream;
  }
  if (!given(1).is_none()) options.parent = as_region(given(1)).handle;
  options.bytes = amount(given(2));
  options.flops = amount(given(3));
  if (!given(4).is_none() && py::bool_(py::reinterpret_borrow<py::object>(given(4))))
    options.flags |= GPT_REGION_AT_TOP;
  gpt_region opened{};
  check(call_driver(timer, [&] {
    return gpt_region_begin_with(timer.handle, region.name_bytes.data(), region.name_bytes.size(),
                                 &options, &opened);
  }));
  return opened;
}

py::object enter(Region& region) {
  if (region.is_open) [[unlikely]] {
    fail(GPT_ERROR_INVALID_STATE,
         "the region is open already; call timer.region(name) again for each use");
  }
  auto& timer = as<Timer>(region.timer);
  const uint64_t task = current_task();
  if (task != 0 || region.options || !timer.is_on_cpu) {
    region.handle = begin_with_options(region, timer, task);
  } else {
    check(gpt_region_begin_n(timer.handle, region.name_bytes.data(), region.name_bytes.size(),
                             &region.handle));
  }
  region.is_open = true;
  return reference_to(region);
}

// The block may have ended it early.
void leave(Region& region) {
  if (region.is_open) close_with(region, [&] { return gpt_region_end(region.handle); });
}

void end(Region& region, Arguments arguments) {
  const py::handle given = arguments.parse("end", {"stream"}, 0)[0];
  if (given.is_none() || region.handle.id == 0) return leave(open_region(&region.ob_base));
  void* const stream = *stream_now(as<Timer>(region.timer), given);
  close_with(region, [&] { return gpt_region_end_on(region.handle, stream); });
}

py::object lap(Region& region, Arguments arguments) {
  auto name = py::reinterpret_borrow<py::object>(arguments.parse("lap", {"name"})[0]);
  const std::string_view bytes = name_bytes(name);
  gpt_region next{};
  close_with(region,
             [&] { return gpt_region_lap_n(region.handle, bytes.data(), bytes.size(), &next); });
  region.handle = next;
  region.is_open = true;
  return reference_to(region);
}

void abandon(Region& region) {
  close_with(region, [&] { return gpt_region_abandon(region.handle); });
}

void add_work(Region& region, Arguments arguments) {
  const auto [bytes, flops] = arguments.parse("add_work", {"bytes", "flops"}, 0);
  check(gpt_region_add_work(open_region(&region.ob_base).handle, amount(bytes), amount(flops)));
}

void destroy(PyObject* self) noexcept {
  auto& region = as<Region>(self);
  // Left open, it would adopt every later region; ended now, it would show a made-up time.
  if (region.is_open && !region.is_borrowed && region.handle.id != 0) [[unlikely]] {
    call_driver(as<Timer>(region.timer), [&] { return gpt_region_abandon(region.handle); });
  }
  Py_XDECREF(region.followed_stream);
  Py_XDECREF(region.options);
  Py_DECREF(region.name);
  Py_DECREF(region.timer);
  if (Region* const older = std::exchange(spare, &region)) PyObject_Free(older);
}

py::object new_region(PyObject* timer, py::object name, py::object options) {
  const std::string_view bytes = name_bytes(name);
  void* const memory = spare ? std::exchange(spare, nullptr) : PyObject_Malloc(sizeof(Region));
  if (!memory) throw std::bad_alloc();
  auto& region = *static_cast<Region*>(memory);
  region.is_open = region.is_borrowed = false;
  region.handle = {};
  region.followed_stream = nullptr;
  region.timer = Py_NewRef(timer);
  region.name = name.release().ptr();
  region.name_bytes = bytes;
  region.options = options.release().ptr();
  return py::reinterpret_steal<py::object>(PyObject_Init(&region.ob_base, &region_type));
}

py::object copy(Region& region) {
  return new_region(region.timer, py::reinterpret_borrow<py::object>(region.name),
                    py::reinterpret_borrow<py::object>(region.options));
}

PyObject* decorate(PyObject* self, PyObject* arguments, PyObject* /*keywords*/) noexcept {
  return guarded([&] {
    const Region& region = as<Region>(self);
    const bool declares_work =
        region.options && (amount(PyTuple_GET_ITEM(region.options, 2)) != 0 ||
                           amount(PyTuple_GET_ITEM(region.options, 3)) != 0);
    return py::module_::import("gputimer._decorators")
        .attr("timed")(py::handle(region.timer), py::handle(self).attr("_copy"), declares_work,
                       *py::handle(arguments));
  });
}

py::object region_from(Timer& timer, const char* function, const Arguments& arguments) {
  const auto [name, stream, parent, bytes, flops, top] =
      arguments.parse(function, {"name", "stream", "parent", "bytes", "flops", "top"}, 1);
  const bool plain = arguments.positional == 1 && !arguments.keywords;
  return new_region(&timer.ob_base, py::reinterpret_borrow<py::object>(name),
                    plain ? py::object() : py::make_tuple(stream, parent, bytes, flops, top));
}

py::object make_region(Timer& timer, Arguments arguments) {
  if (arguments.positional == 1 && !arguments.keywords) [[likely]] {
    const py::handle only = arguments.values[0];
    if (!PyUnicode_Check(only.ptr()) && py::hasattr(only, "__qualname__")) [[unlikely]] {
      return new_region(&timer.ob_base, only.attr("__qualname__"), {})(only);
    }
    return new_region(&timer.ob_base, py::reinterpret_borrow<py::object>(only), {});
  }
  return region_from(timer, "region", arguments);
}

py::object begin(Timer& timer, Arguments arguments) {
  return enter(as<Region>(region_from(timer, "begin", arguments)));
}

py::object current_region(Timer& timer) {
  gpt_region handle{};
  check(gpt_region_current(timer.handle, current_task(), &handle));
  // While the timer is off it is the null region, so that code which uses it goes on working.
  if (handle.id == 0 && is_on(timer)) return py::none();
  py::object object = new_region(&timer.ob_base, py::str(), {});
  auto& region = as<Region>(object);
  region.handle = handle;
  region.is_open = region.is_borrowed = true;
  return object;
}

py::object step(Timer& timer, int64_t number) {
  py::object ends_step = helpers().attr("Step")(reference_to(timer));
  check(call_driver(timer, [&] { return gpt_step_begin(timer.handle, number); }));
  return ends_step;
}

void end_step(Timer& timer) {
  check(call_driver(timer, [&] { return gpt_step_end(timer.handle); }));
}

py::object is_enabled(Timer& timer) { return py::bool_(is_on(timer)); }

int set_enabled(PyObject* self, PyObject* value, void* /*unused*/) noexcept {
  const auto done = py::reinterpret_steal<py::object>(guarded([&] {
    if (!value || PyUnicode_Check(value)) throw py::type_error("set `enabled` to True or False");
    check(gpt_timer_set_enabled(as<Timer>(self).handle, py::bool_(py::handle(value).cast<bool>())));
  }));
  return done ? 0 : -1;
}

void make_region_type(py::module_& module) {
  static PyMethodDef methods[] = {
      method<Region, end>("end",
                          "end($self, /, stream=None)\n--\n\n"
                          "Ends the region, from any thread: on `stream`, or else where it began."),
      method<Region, abandon>("_abandon", nullptr),
      method<Region, lap>("lap",
                          "lap($self, /, name)\n--\n\n"
                          "Ends the region and begins the next on one shared mark. This object, "
                          "which it returns, then stands for the next."),
      method<Region, add_work>("add_work",
                               "add_work($self, /, bytes=0, flops=0)\n--\n\n"
                               "Adds to the work done in the region, for GB/s and TFLOP/s."),
      method<Region, copy>("_copy", nullptr),
      {}};
  Py_SET_REFCNT(reinterpret_cast<PyObject*>(&region_type), 1);
  region_type.tp_name = "gputimer.Region";
  region_type.tp_doc = "A named part of a program: see Timer.region and Timer.begin.";
  region_type.tp_basicsize = sizeof(Region);
  region_type.tp_dealloc = destroy;
  region_type.tp_call = decorate;
  region_type.tp_methods = methods;
  // A heap type's counted reference would be two more writes for each region. A static one can be
  // added to only while it claims to be mutable.
  if (PyType_Ready(&region_type) != 0) throw py::error_already_set();
  region_type.tp_flags &= ~Py_TPFLAGS_IMMUTABLETYPE;
  add_with_statement<Region, enter, leave>(&region_type);
  region_type.tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
  module.attr("Region") = py::handle(reinterpret_cast<PyObject*>(&region_type));
}

}  // namespace

std::string_view name_bytes(py::object& name) {
  if (!PyUnicode_Check(name.ptr())) [[unlikely]] {
    throw py::type_error(std::string("a region's name is a str, not ") +
                         Py_TYPE(name.ptr())->tp_name);
  }
  if (PyUnicode_IS_COMPACT_ASCII(name.ptr())) [[likely]] {
    return {static_cast<const char*>(PyUnicode_DATA(name.ptr())),
            static_cast<size_t>(PyUnicode_GET_LENGTH(name.ptr()))};
  }
  Py_ssize_t length = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(name.ptr(), &length)) {
    return {bytes, static_cast<size_t>(length)};
  }
  PyErr_Clear();
  name = name.attr("encode")("utf-8", "backslashreplace").attr("decode")();
  return name_bytes(name);
}

void bind_regions(py::module_& module) {
  make_region_type(module);
  static PyMethodDef methods[] = {
      method<Timer, make_region>(
          "region",
          "region($self, /, name, stream=None, parent=None, bytes=0, flops=0, top=False)\n--\n\n"
          "A region for a `with` block, or a decorator. It never waits for the device.\n\n"
          "It nests under `parent`, or with `top` under nothing, or else under the innermost "
          "open region of this timer in the same thread, task or greenlet."),
      method<Timer, current_region>("current_region",
                                    "current_region($self, /)\n--\n\n"
                                    "The region that a new one would nest under, or None. Use it "
                                    "as a `parent`, or to add work."),
      method<Timer, begin>(
          "begin",
          "begin($self, /, name, stream=None, parent=None, bytes=0, flops=0, top=False)\n--\n\n"
          "Opens a region and returns it. Keep it, and call its end() from anywhere."),
      method<Timer, end_step>("end_step", "end_step($self, /)\n--\n\nEnds the open step, if any.")};
  static PyGetSetDef properties[] = {property<Timer, is_enabled>(
      "enabled", "Whether regions are measured. GPUTIMER_REGIONS=off keeps this False.")};
  properties[0].set = set_enabled;
  add_methods(timer_type, methods);
  add_properties(timer_type, properties);
  add_slow_method(timer_type, "step", step, py::arg("number"),
                  "Opens a step and ends the one before; as a `with` block, it ends with the "
                  "block. See finished_steps.");
}

}  // namespace gpt::python
