// The bench's loop, which runs here so that no Python but the user's is between the marks.
// gputimer._bench checks the arguments' types, and gputimer._bench_results holds what comes out.
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bindings/python/bench_results.hpp"
#include "bindings/python/timer.hpp"

namespace gpt::python {
namespace {

gpt_bench_options options_from(const py::dict& given) {
  gpt_bench_options options{};
  options.size = sizeof options;
  for (const auto& [key, value] : given) {
    const std::string name = utf8(key);
    check(py::isinstance<py::str>(value)
              ? gpt_bench_set_word(&options, name.c_str(), utf8(value).c_str())
              : gpt_bench_set_number(&options, name.c_str(), value.cast<double>()));
  }
  return options;
}

// Cycles that outlive a collection of the youngest objects are freed by a later one, which may fall
// in a rival's sample or in none. So a sample in which the collector ran also pays for that one.
class Garbage {
 public:
  Garbage() {
    callbacks_.attr("append")(on_collection_);
    collect();
  }
  Garbage(const Garbage&) = delete;
  Garbage& operator=(const Garbage&) = delete;
  ~Garbage() {
    const py::error_scope in_flight;
    const Py_ssize_t index = PySequence_Index(callbacks_.ptr(), on_collection_.ptr());
    if (index < 0 || PySequence_DelItem(callbacks_.ptr(), index) < 0) PyErr_Clear();
  }

  void begin_sample() noexcept { *collected_ = false; }
  void end_sample() {
    if (*collected_) collect();
  }

 private:
  // Not the oldest generation, which takes as long as the whole heap is large.
  void collect() { collect_(1); }

  const std::shared_ptr<bool> collected_ = std::make_shared<bool>();
  const py::object collect_ = py::module_::import("gc").attr("collect");
  const py::object callbacks_ = py::module_::import("gc").attr("callbacks");
  const py::object on_collection_ =
      py::cpp_function([collected = collected_](py::handle, py::handle) { *collected = true; });
};

bool is_lazy(py::handle value) {
  return PyGen_Check(value.ptr()) || PyCoro_CheckExact(value.ptr()) ||
         PyAsyncGen_CheckExact(value.ptr());
}

class Loop {
 public:
  Loop(py::object reduce, bool records_failures)
      : reduce_(std::move(reduce)), records_failures_(records_failures) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  // This is what opens the gate for an exception or Ctrl-C.
  ~Loop() {
    gpt_bench_destroy(bench_);
    gpt_timer_destroy(pinned_timer_);
  }

  void open(Timer& timer, const gpt_bench_options& options) {
    // A timer that follows a framework is pinned to the stream that is current now.
    if (const std::optional<void*> stream = stream_now(timer)) {
      const std::string device = utf8(reference_to(timer).attr("info").attr("device"));
      check(without_gil([&] { return gpt_timer_create(device.c_str(), *stream, &pinned_timer_); }));
    }
    const gpt_timer handle = pinned_timer_.id != 0 ? pinned_timer_ : timer.handle;
    check(without_gil([&] { return gpt_bench_create(handle, &options, &bench_); }));
    if (std::string_view(info_of(timer).backend) == "cpu") host_garbage_.emplace();
  }

  void add(py::handle given) {
    const Candidate& candidate = candidates_.emplace_back(
        Candidate{given.attr("fn"), given.attr("setup"), given.attr("check")});
    const std::string name = utf8(given.attr("name"));
    const gpt_bench_candidate added{sizeof added,
                                    name.c_str(),
                                    given.attr("bytes").cast<double>(),
                                    given.attr("flops").cast<double>(),
                                    candidate.setup.is_none() ? 0 : 1,
                                    candidate.check.is_none() ? 0 : 1};
    check(gpt_bench_add_candidate(bench_, &added));
  }

  py::list run() {
    for (gpt_bench_step step = next(); step.action != GPT_BENCH_DONE; step = next()) {
      if (step.action == GPT_BENCH_REDUCE) {
        for (double& value : std::span(step.values, step.value_count)) {
          value = py::float_(reduce_(value));
        }
      } else if (step.action == GPT_BENCH_CHECK) {
        check_output(candidates_[step.candidate]);
      } else {
        sample(candidates_[step.candidate], step.calls);
      }
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }
    return results_of(bench_);
  }

 private:
  struct Candidate {
    py::object fn;
    py::object setup;
    // None once it has been made.
    py::object check;
  };

  gpt_bench_step next() {
    gpt_bench_step step{};
    step.size = sizeof step;
    if (host_garbage_) {
      check(gpt_bench_next(bench_, &step));
    } else {
      wait_interruptibly([&](int64_t ns) {
        const gpt_status status = gpt_bench_wait(bench_, ns);
        return status == GPT_OK ? gpt_bench_next(bench_, &step) : status;
      });
    }
    if (step.action != GPT_BENCH_CHECK) returned_ = {};
    return step;
  }

  void sample(const Candidate& candidate, uint32_t calls) {
    try {
      if (!candidate.setup.is_none()) candidate.setup();
    } catch (const py::error_already_set& error) {
      return record_or_rethrow(error);
    }
    if (host_garbage_) host_garbage_->begin_sample();
    check(gpt_bench_start(bench_));
    for (uint32_t call = 0; call < calls; ++call) {
      returned_ = {};
      returned_ = py::reinterpret_steal<py::object>(PyObject_CallNoArgs(candidate.fn.ptr()));
      if (!returned_) return record_or_rethrow(py::error_already_set());
      if (call == 0 && is_lazy(returned_)) return refuse_lazy_work();
    }
    if (host_garbage_) {
      if (candidate.check.is_none()) returned_ = {};
      host_garbage_->end_sample();
    }
    check(gpt_bench_stop(bench_));
  }

  void refuse_lazy_work() {
    // Or Python would add a warning that it was never awaited.
    if (PyCoro_CheckExact(returned_.ptr())) returned_.attr("close")();
    PyErr_Format(PyExc_TypeError,
                 "the work returned a %s, whose body has not run; run it to its end inside the "
                 "work, as list() or asyncio.run() does",
                 Py_TYPE(returned_.ptr())->tp_name);
    record_or_rethrow(py::error_already_set());
  }

  void check_output(Candidate& candidate) {
    const py::object is_right = std::exchange(candidate.check, py::none());
    try {
      const py::object answer = is_right(std::exchange(returned_, {}));
      if (answer.is_none() || py::bool_(answer)) return;
      check(gpt_bench_fail(bench_, "its result is wrong: `check` gave False"));
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_AssertionError)) return record_or_rethrow(error);
      check(gpt_bench_fail(bench_, ("its result is wrong: " + utf8(error.value())).c_str()));
    }
  }

  void record_or_rethrow(const py::error_already_set& error) {
    if (!records_failures_ || !error.matches(PyExc_Exception)) throw error;
    const std::string reason = utf8(error.type().attr("__name__")) + ": " + utf8(error.value());
    check(gpt_bench_fail(bench_, reason.c_str()));
  }

  const py::object reduce_;
  const bool records_failures_;
  std::vector<Candidate> candidates_;
  // Only where the host's time is what is measured.
  std::optional<Garbage> host_garbage_;
  // On a device it is kept until the sample has ended: freeing a buffer or a copy's event can wait.
  py::object returned_;
  gpt_timer pinned_timer_{};
  gpt_bench bench_{};
};

py::list run_bench(Timer& timer, const py::sequence& candidates, const py::dict& given,
                   py::object reduce) {
  const gpt_bench_options options = options_from(given);
  Loop loop(std::move(reduce), options.on_error == GPT_ON_ERROR_RECORD);
  loop.open(timer, options);
  for (const auto& candidate : candidates) loop.add(candidate);
  return loop.run();
}

}  // namespace

void bind_bench(py::module_& module) {
  module.def("run_bench", run_bench);
  bind_bench_results(module);
}

}  // namespace gpt::python
