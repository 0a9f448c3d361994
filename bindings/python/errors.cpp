#include "bindings/python/calls.hpp"

namespace gpt::python {
namespace {

// Looked up once, because a failure may come during exit, when imports no longer work.
py::handle make_error;

}  // namespace

void fail(gpt_status status, const char* message) {
  const py::object error = make_error(gpt_status_name(status), text(message));
  py::set_error(py::type::handle_of(error), error);
  throw py::error_already_set();
}

void bind_errors(py::module_& /*module*/) {
  make_error = py::object(py::module_::import("gputimer._errors").attr("make_error")).release();
}

}  // namespace gpt::python
