#include "bindings/python/calls.hpp"

namespace gpt::python {
namespace {

py::list list_devices() {
  using namespace py::literals;
  size_t count = 0;
  check(without_gil([&] { return gpt_device_count(&count); }));
  py::list entries;
  for (size_t index = 0; index < count; ++index) {
    gpt_device_info info{};
    info.size = sizeof info;
    check(gpt_device_get(index, &info));
    entries.append(py::dict("backend"_a = text(info.backend), "device"_a = text(info.device),
                            "name"_a = text(info.name), "runtime"_a = text(info.runtime),
                            "is_gpu"_a = info.is_gpu != 0, "available"_a = info.status == GPT_OK,
                            "reason"_a = text(info.reason)));
  }
  return entries;
}

py::dict check_device(const char* device) {
  using namespace py::literals;
  gpt_check_result result{};
  result.size = sizeof result;
  check(without_gil([&] { return gpt_check(device, &result); }));
  const py::object timestamp_error_ns =
      result.timestamp_error_ns < 0 ? py::none() : py::cast(result.timestamp_error_ns);
  return py::dict(
      "backend"_a = text(result.backend), "device_name"_a = text(result.device_name),
      "method"_a = text(result.method), "resolution_ns"_a = result.resolution_ns,
      "record_ns"_a = result.record_ns, "truth"_a = text(result.truth),
      "true_ns"_a = result.true_ns, "measured_ns"_a = result.measured_ns,
      "error_ns"_a = result.measured_ns - result.true_ns, "tolerance_ns"_a = result.tolerance_ns,
      "timestamp_error_ns"_a = timestamp_error_ns, "timestamp_miss_ns"_a = result.timestamp_miss_ns,
      "passed"_a = result.passed != 0, "failure"_a = text(result.failure));
}

}  // namespace

void bind_devices(py::module_& module) {
  module.def("list_devices", list_devices);
  module.def("check_device", check_device);
}

}  // namespace gpt::python
