// The bench's loop, which runs here so that no Python but the user's is between the marks.
// gputimer._bench checks the arguments, and gputimer._bench_results holds what comes out.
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
  const auto read = [&]<class Field>(const char* name, Field& field) {
    if (given.contains(name)) field = given[name].cast<Field>();
  };
  read("cache", options.cache);
  read("samples", options.samples);
  read("batch", options.batch);
  read("seed", options.seed);
  read("precision", options.precision);
  read("tolerance", options.tolerance);
  read("warmup_ns", options.warmup_ns);
  read("time_limit_ns", options.time_limit_ns);
  read("give_up_ns", options.give_up_ns);
  read("give_up_ratio", options.give_up_ratio);
  read("gate_timeout_ns", options.gate_timeout_ns);
  read("collective", options.collective);
  return options;
}

// Its destructor is what opens the gate for an exception or Ctrl-C.
class Loop {
 public:
  Loop(py::object reduce, bool records_failures)
      : reduce_(std::move(reduce)), records_failures_(records_failures) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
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
    check(
        gpt_bench_create(pinned_timer_.id != 0 ? pinned_timer_ : timer.handle, &options, &bench_));
  }

  void add(py::handle candidate) {
    check(gpt_bench_add(bench_, utf8(candidate.attr("name")).c_str(),
                        candidate.attr("bytes").cast<double>(),
                        candidate.attr("flops").cast<double>()));
    candidates_.push_back({candidate.attr("fn"), candidate.attr("setup")});
  }

  py::list run() {
    for (gpt_bench_step step = next(); step.action != GPT_BENCH_DONE; step = next()) {
      if (step.action == GPT_BENCH_RUN) {
        sample(candidates_[step.candidate], step.calls);
      } else {
        for (double& value : std::span(step.values, step.value_count)) {
          value = py::float_(reduce_(value));
        }
      }
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }
    py::list results;
    for (size_t index = 0; index < candidates_.size(); ++index) {
      gpt_bench_result result{};
      result.size = sizeof result;
      check(gpt_bench_get_result(bench_, index, &result));
      results.append(fields_of(result));
    }
    return results;
  }

 private:
  struct Candidate {
    py::object fn;
    py::object setup;
  };

  gpt_bench_step next() {
    gpt_bench_step step{};
    step.size = sizeof step;
    gpt_status status = gpt_bench_wait(bench_, 0);
    if (status == GPT_NOT_READY) {
      wait_interruptibly([&](int64_t ns) {
        status = gpt_bench_wait(bench_, ns);
        return status == GPT_NOT_READY ? status : GPT_OK;
      });
    }
    returned_ = {};
    if (status == GPT_ERROR_WORK_FAILED && records_failures_) {
      status = gpt_bench_fail(bench_, gpt_last_error());
    }
    check(status);
    check(gpt_bench_next(bench_, &step));
    return step;
  }

  void sample(const Candidate& candidate, uint32_t calls) {
    try {
      if (!candidate.setup.is_none()) candidate.setup();
    } catch (const py::error_already_set& error) {
      return record_or_rethrow(error);
    }
    check(gpt_bench_start(bench_));
    for (uint32_t call = 0; call < calls; ++call) {
      returned_ = {};
      returned_ = py::reinterpret_steal<py::object>(PyObject_CallNoArgs(candidate.fn.ptr()));
      if (!returned_) return record_or_rethrow(py::error_already_set());
    }
    check(gpt_bench_stop(bench_));
  }

  void record_or_rethrow(const py::error_already_set& error) {
    if (!records_failures_ || !error.matches(PyExc_Exception)) throw error;
    const std::string reason = utf8(error.type().attr("__name__")) + ": " + utf8(error.value());
    check(gpt_bench_fail(bench_, reason.c_str()));
  }

  const py::object reduce_;
  const bool records_failures_;
  std::vector<Candidate> candidates_;
  // Kept until the sample has ended: freeing a buffer or a copy's event can wait for the device.
  py::object returned_;
  gpt_timer pinned_timer_{};
  gpt_bench bench_{};
};

py::list run_bench(Timer& timer, const py::sequence& candidates, const py::dict& options,
                   py::object reduce, bool records_failures) {
  Loop loop(std::move(reduce), records_failures);
  loop.open(timer, options_from(options));
  for (const auto& candidate : candidates) loop.add(candidate);
  return loop.run();
}

}  // namespace

void bind_bench(py::module_& module) {
  module.def("run_bench", run_bench);
  bind_bench_results(module);
}

}  // namespace gpt::python
