// The raw calls under gputimer._reports and gputimer._traces.
#include <pybind11/stl.h>

#include "bindings/python/regions.hpp"
#include "bindings/python/timer.hpp"

namespace gpt::python {
namespace {

using namespace py::literals;

constexpr char reports_name[] = "gputimer._reports";

struct ReportHandle {
  ReportHandle() = default;
  ReportHandle(ReportHandle&& other) noexcept : value(std::exchange(other.value, {})) {}
  ~ReportHandle() { gpt_report_destroy(value); }

  gpt_report value{};
};

py::object to_report(ReportHandle handle) {
  return package_module<reports_name>().attr("Report")(std::move(handle));
}

// A path in the file system's encoding.
std::string path_bytes(const py::handle& path) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &bytes) == 0) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(bytes);
}

py::dict drops_by_name(const uint64_t (&counts)[GPT_DROP_REASONS]) {
  py::dict drops;
  for (int32_t reason = 0; reason < GPT_DROP_REASONS; ++reason) {
    if (counts[reason] != 0) drops[gpt_drop_name(reason)] = counts[reason];
  }
  return drops;
}

py::object unless_negative(int64_t number) {
  return number < 0 ? py::object(py::none()) : py::int_(number);
}

py::dict report_info(const ReportHandle& report) {
  gpt_report_info info{};
  info.size = sizeof info;
  check(gpt_report_get_info(report.value, &info));
  return py::dict("rows"_a = info.rows, "open"_a = info.open, "open_names"_a = info.open_names,
                  "pending"_a = info.pending, "dropped"_a = info.dropped,
                  "dropped_by"_a = drops_by_name(info.dropped_by), "fault"_a = info.fault,
                  "host"_a = info.host, "rank"_a = unless_negative(info.rank),
                  "ranks"_a = info.ranks,
                  "step"_a = info.is_step ? py::object(py::int_(info.step)) : py::none(),
                  "steps_dropped"_a = info.steps_dropped);
}

// The parent's index, then the fields of Row from `name` on.
py::tuple row_at(const ReportHandle& report, size_t index) {
  gpt_report_row row{};
  row.size = sizeof row;
  check(gpt_report_get_row(report.value, index, &row));
  return py::make_tuple(row.parent, row.name, row.device, row.depth, row.count, row.total_ns,
                        row.self_ns, row.min_ns, row.max_ns, row.mean_ns, row.stddev_ns, row.p50_ns,
                        row.p90_ns, row.p99_ns, row.host_ns, row.bytes, row.flops, row.gb_per_s,
                        row.tflop_per_s, row.dropped, drops_by_name(row.dropped_by), row.ranks,
                        unless_negative(row.slowest_rank), row.rank_min_ns, row.rank_mean_ns,
                        row.rank_max_ns, row.replayed);
}

int64_t find(const ReportHandle& report, std::vector<py::object> path,
             const std::optional<std::string>& device) {
  std::vector<const char*> names;
  std::vector<size_t> lengths;
  for (py::object& name : path) {
    const std::string_view bytes = name_bytes(name);
    names.push_back(bytes.data());
    lengths.push_back(bytes.size());
  }
  int64_t index = -1;
  check(gpt_report_find(report.value, device ? device->c_str() : nullptr, names.data(),
                        lengths.data(), names.size(), &index));
  return index;
}

int64_t percentile(const ReportHandle& report, size_t index, double percent) {
  int64_t ns = 0;
  check(gpt_report_percentile(report.value, index, percent, &ns));
  return ns;
}

py::str format(const ReportHandle& report, gpt_format kind) {
  const char* written = nullptr;
  check(without_gil([&] { return gpt_report_format(report.value, kind, &written, nullptr); }));
  return written;
}

void save(const ReportHandle& report, const py::object& path) {
  const std::string bytes = path_bytes(path);
  check(without_gil(
      [&] { return gpt_report_save(report.value, GPT_FORMAT_BY_NAME, bytes.c_str()); }));
}

template <class Take>
py::object snapshot(bool wait, bool reset, Take take) {
  ReportHandle report;
  run_interruptibly(py::none(), [&](gpt_progress progress, void* context) {
    const uint64_t flags = (wait ? 0 : GPT_REPORT_NO_WAIT) | (reset ? GPT_REPORT_RESET : 0);
    const gpt_report_options options{sizeof options, flags, 0, progress, context};
    return take(&options, &report.value);
  });
  return to_report(std::move(report));
}

py::object timer_report(Timer& timer, bool wait, bool reset) {
  return snapshot(wait, reset, [&](const gpt_report_options* options, gpt_report* out) {
    return gpt_timer_report(timer.handle, options, out);
  });
}

py::list finished_steps(Timer& timer, bool wait) {
  if (wait) timer_report(timer, true, false);
  py::list steps;
  for (;;) {
    ReportHandle step;
    if (!check(call_driver(timer, [&] { return gpt_step_collect(timer.handle, &step.value); })))
      return steps;
    steps.append(to_report(std::move(step)));
  }
}

uint64_t merge_flags(bool any_job) { return any_job ? GPT_MERGE_ANY_JOB : 0; }

ReportHandle merge_reports(const std::vector<const ReportHandle*>& reports, bool any_job) {
  std::vector<gpt_report> handles;
  handles.reserve(reports.size());
  for (const ReportHandle* report : reports)
    handles.push_back(report ? report->value : gpt_report{});
  ReportHandle merged;
  check(without_gil([&] {
    return gpt_report_merge_with(handles.data(), handles.size(), merge_flags(any_job),
                                 &merged.value);
  }));
  return merged;
}

ReportHandle parse_report(const std::string& json) {
  ReportHandle report;
  check(without_gil([&] { return gpt_report_parse(json.data(), json.size(), &report.value); }));
  return report;
}

ReportHandle load_report(const py::object& path, const py::object& listener) {
  const std::string bytes = path_bytes(path);
  ReportHandle report;
  run_interruptibly(listener, [&](gpt_progress progress, void* context) {
    return gpt_report_load(bytes.c_str(), progress, context, &report.value);
  });
  return report;
}

py::tuple merge_traces(const py::iterable& paths, const py::object& output,
                       const py::object& listener, bool any_job) {
  std::vector<std::string> inputs;
  for (const py::handle path : paths) inputs.push_back(path_bytes(path));
  std::vector<const char*> names;
  names.reserve(inputs.size());
  for (const std::string& input : inputs) names.push_back(input.c_str());
  const std::string target = path_bytes(output);
  gpt_trace_alignment alignment{};
  alignment.size = sizeof alignment;
  run_interruptibly(listener, [&](gpt_progress progress, void* context) {
    return gpt_trace_merge_with(names.data(), names.size(), target.c_str(), merge_flags(any_job),
                                progress, context, &alignment);
  });
  return py::make_tuple(alignment.events, unless_negative(alignment.error_ns), alignment.summary);
}

}  // namespace

void bind_reports(py::module_& module) {
  py::class_<ReportHandle>(module, "ReportHandle")
      .def("info", report_info)
      .def("row", row_at)
      .def("find", find)
      .def("percentile", percentile)
      .def("format", format)
      .def("save", save);
  module.def("merge_reports", merge_reports);
  module.def("parse_report", parse_report);
  module.def("load_report", load_report);
  module.def(
      "report", [](bool wait, bool reset) { return snapshot(wait, reset, gpt_process_report); },
      "wait"_a = true, "reset"_a = false,
      "A Report of every timer's regions, those of closed timers included. See Timer.report.");
  add_slow_method(timer_type, "report", timer_report, "wait"_a = true, "reset"_a = false,
                  "A Report of this timer's regions. With `wait` it first waits for those that "
                  "have ended; with `reset` the next one starts afresh.");
  add_slow_method(timer_type, "finished_steps", finished_steps, "wait"_a = false,
                  "Takes a Report for each step that the device has finished, oldest first.");

  module.def(
      "set_rank", [](int32_t rank, int32_t size) { check(gpt_set_rank(rank, size)); }, "rank"_a,
      "size"_a = 0,
      "Gives this process's rank and its job's size, in place of the launcher's environment.");
  module.def(
      "flush", [] { check(without_gil(gpt_flush)); },
      "Brings the trace and the file of GPUTIMER_REPORT up to date, as before os._exit.");

  module.def("start_trace", [](const py::object& path) {
    const std::string bytes = path_bytes(path);
    check(without_gil([&] { return gpt_trace_start(bytes.c_str()); }));
  });
  module.def("stop_trace", [] { run_interruptibly(py::none(), gpt_trace_stop); });
  module.def("note_barrier", [](int64_t before_ns, int64_t after_ns) {
    check(gpt_trace_sync(before_ns, after_ns));
  });
  module.def("merge_traces", merge_traces);
}

}  // namespace gpt::python
