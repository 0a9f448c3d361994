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

}  // namespace

void bind_devices(py::module_& module) { module.def("list_devices", list_devices); }

}  // namespace gpt::python
