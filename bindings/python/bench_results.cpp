#include "bindings/python/bench_results.hpp"

#include <pybind11/stl.h>

#include <vector>

namespace gpt::python {
namespace {

// The fields that are plain numbers in both languages. `visit` gets each with its name.
template <class Visit>
void for_each_number(gpt_bench_result& result, Visit visit) {
  visit("ns", result.ns);
  visit("low_ns", result.low_ns);
  visit("high_ns", result.high_ns);
  visit("host_ns", result.host_ns);
  visit("bytes_per_second", result.bytes_per_second);
  visit("flops_per_second", result.flops_per_second);
  visit("ratio", result.ratio);
  visit("ratio_low", result.ratio_low);
  visit("ratio_high", result.ratio_high);
  visit("tolerance", result.tolerance);
  visit("rank", result.rank);
  visit("batch", result.batch);
  visit("warmup_samples", result.warmup_samples);
  visit("invalid_samples", result.invalid_samples);
  visit("overhead_ns", result.overhead_ns);
  visit("rivals", result.rivals);
  visit("mean_ns", result.mean_ns);
  visit("first_call_ns", result.first_call_ns);
  visit("period", result.period);
  visit("clock_mhz", result.clock_mhz);
  visit("power_watts", result.power_watts);
  visit("energy_joules", result.energy_joules);
  visit("peak_bytes_per_second", result.peak_bytes_per_second);
  visit("serial", result.serial);
}

template <class Visit>
void for_each_text(gpt_bench_result& result, Visit visit) {
  visit("name", result.name);
  visit("error", result.error);
  visit("backend", result.backend);
  visit("device", result.device);
  visit("method", result.method);
  visit("throttle", result.throttle);
  visit("date", result.date);
  visit("host", result.host);
  visit("driver", result.driver);
  visit("commit", result.commit);
  visit("process", result.process);
  visit("_parameters_json", result.parameters);
}

// The reverse of fields_of. The struct points into `storage`.
gpt_bench_result struct_of(py::handle object, py::list& storage) {
  gpt_bench_result result{};
  result.size = sizeof result;
  for_each_number(result, [&]<class Field>(const char* name, Field& field) {
    field = object.attr(name).cast<Field>();
  });
  for_each_text(result, [&](const char* name, const char*& field) {
    const py::bytes bytes(utf8(object.attr(name)));
    storage.append(bytes);
    field = PyBytes_AsString(bytes.ptr());
  });
  const py::buffer samples =
      py::module_::import("array").attr("array")("d", object.attr("samples_ns"));
  storage.append(samples);
  result.samples_ns = static_cast<const double*>(samples.request().ptr);
  result.sample_count = py::len(samples);

  for (uint32_t flag = 1; gpt_bench_flag_name(flag); flag *= 2) {
    if (object.attr("flags").contains(gpt_bench_flag_name(flag))) result.flags |= flag;
  }
  const std::string verdict = utf8(object.attr("verdict"));
  while (gpt_verdict_name(result.verdict) && gpt_verdict_name(result.verdict) != verdict) {
    ++result.verdict;
  }
  result.cache = utf8(object.attr("cache")) == "cold" ? GPT_CACHE_COLD : GPT_CACHE_WARM;
  result.gated = object.attr("gated").cast<bool>() ? 1 : 0;
  return result;
}

class Structs : public std::vector<gpt_bench_result> {
 public:
  explicit Structs(const py::sequence& objects) {
    for (const auto& object : objects) push_back(struct_of(object, storage_));
  }

 private:
  py::list storage_;
};

// `write(buffer, capacity)` is as snprintf.
template <class Write>
py::str written_by(Write write) {
  std::string whole(write(nullptr, 0), '\0');
  write(whole.data(), whole.size() + 1);
  return text(whole.c_str());
}

py::str format_results(const py::sequence& objects, gpt_bench_layout layout) {
  const Structs results(objects);
  return written_by([&](char* buffer, size_t capacity) {
    size_t length = 0;
    check(gpt_bench_format(results.data(), results.size(), layout, buffer, capacity, &length));
    return length;
  });
}

size_t best(const py::sequence& objects) {
  const Structs results(objects);
  size_t index = 0;
  check(gpt_bench_best(results.data(), results.size(), &index));
  return index;
}

void save(const py::sequence& objects, const std::string& path) {
  const Structs results(objects);
  check(without_gil([&] { return gpt_bench_save(results.data(), results.size(), path.c_str()); }));
}

py::list load(const std::string& path) {
  gpt_bench bench{};
  check(without_gil([&] { return gpt_bench_load(path.c_str(), &bench); }));
  const std::unique_ptr<gpt_bench, void (*)(gpt_bench*)> owner(
      &bench, [](gpt_bench* loaded) { gpt_bench_destroy(*loaded); });
  return results_of(bench);
}

py::tuple compare_runs(const py::sequence& old_objects, const py::sequence& new_objects,
                       double tolerance) {
  const Structs before(old_objects);
  const Structs after(new_objects);
  gpt_bench_change change{};
  change.size = sizeof change;
  const py::str table = written_by([&](char* buffer, size_t capacity) {
    check(gpt_bench_compare_runs(before.data(), before.size(), after.data(), after.size(),
                                 tolerance, buffer, capacity, &change));
    return change.length;
  });
  return py::make_tuple(change.passed != 0, change.settled != 0, table);
}

py::tuple judge(py::handle candidate, py::handle baseline, bool faster) {
  py::list storage;
  const gpt_bench_result ours = struct_of(candidate, storage);
  const gpt_bench_result theirs = struct_of(baseline, storage);
  gpt_bench_ruling ruling{};
  ruling.size = sizeof ruling;
  check(gpt_bench_judge(&ours, &theirs, faster ? GPT_CLAIM_FASTER : GPT_CLAIM_NOT_SLOWER, &ruling));
  return py::make_tuple(ruling.passed != 0, text(ruling.reason));
}

py::dict flag_advice() {
  py::dict advice;
  for (uint32_t flag = 1; gpt_bench_flag_name(flag); flag *= 2) {
    advice[gpt_bench_flag_name(flag)] = gpt_bench_flag_advice(flag);
  }
  return advice;
}

py::dict fields_of(gpt_bench_result result) {
  using namespace py::literals;
  py::list flags;
  for (uint32_t flag = 1; gpt_bench_flag_name(flag); flag *= 2) {
    if (result.flags & flag) flags.append(gpt_bench_flag_name(flag));
  }
  const std::vector<double> samples(result.samples_ns, result.samples_ns + result.sample_count);
  py::dict fields("samples_ns"_a = py::tuple(py::cast(samples)), "flags"_a = py::tuple(flags),
                  "verdict"_a = gpt_verdict_name(result.verdict), "gated"_a = result.gated != 0,
                  "measured"_a = result.measured != 0,
                  "cache"_a = result.cache == GPT_CACHE_COLD ? "cold" : "warm");
  for_each_number(result, [&](const char* name, auto value) { fields[name] = value; });
  for_each_text(result, [&](const char* name, const char* value) { fields[name] = text(value); });
  return fields;
}

}  // namespace

py::list results_of(gpt_bench bench) {
  size_t count = 0;
  check(gpt_bench_count(bench, &count));
  py::list results;
  for (size_t index = 0; index < count; ++index) {
    gpt_bench_result result{};
    result.size = sizeof result;
    check(gpt_bench_get_result(bench, index, &result));
    results.append(fields_of(result));
  }
  return results;
}

void bind_bench_results(py::module_& module) {
  module.def("best_bench_result", best);
  module.def("save_bench_results", save);
  module.def("load_bench_results", load);
  module.def("compare_bench_runs", compare_runs);
  module.def("format_bench_results", format_results);
  module.def("judge_bench", judge);
  module.def("bench_flag_advice", flag_advice);
}

}  // namespace gpt::python
