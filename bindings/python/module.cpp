// gputimer._core. Each file binds one part of gputimer.h through one function, listed here.
#include "bindings/python/calls.hpp"

namespace gpt::python {

void bind_errors(py::module_& module);
void bind_devices(py::module_& module);
void bind_timer(py::module_& module);
void bind_points(py::module_& module);
void bind_stopwatch(py::module_& module);
void bind_regions(py::module_& module);
void bind_reports(py::module_& module);
void bind_bench(py::module_& module);

}  // namespace gpt::python

PYBIND11_MODULE(_core, module) {
  using namespace gpt::python;

  if (gpt_version() < GPT_VERSION) {
    throw py::import_error(std::string("this process has already loaded libgputimer ") +
                           gpt_version_string() +
                           ", which is older than the Python package; update that library");
  }
  module.attr("__version__") = gpt_version_string();

  bind_errors(module);
  bind_devices(module);
  bind_timer(module);
  bind_points(module);
  bind_stopwatch(module);
  bind_regions(module);
  bind_reports(module);
  bind_bench(module);
}
