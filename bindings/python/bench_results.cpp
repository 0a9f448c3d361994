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
}

template <class Visit>
void for_each_text(gpt_bench_result& result, Visit visit) {
  visit("name", result.name);
  visit("error", result.error);
  visit("backend", result.backend);
  visit("device", result.device);
  visit("method", result.method);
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

py::str format_results(const py::sequence& objects, gpt_bench_layout layout) {
  py::list storage;
  std::vector<gpt_bench_result> results;
  for (const auto& object : objects) results.push_back(struct_of(object, storage));
  size_t length = 0;
  check(gpt_bench_format(results.data(), results.size(), layout, nullptr, 0, &length));
  std::string laid_out(length, '\0');
  check(gpt_bench_format(results.data(), results.size(), layout, laid_out.data(), length + 1,
                         &length));
  return text(laid_out.c_str());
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

}  // namespace

py::dict fields_of(gpt_bench_result result) {
  using namespace py::literals;
  py::list flags;
  for (uint32_t flag = 1; gpt_bench_flag_name(flag); flag *= 2) {
    if (result.flags & flag) flags.append(gpt_bench_flag_name(flag));
  }
  const std::vector<double> samples(result.samples_ns, result.samples_ns + result.sample_count);
  py::dict fields("samples_ns"_a = py::tuple(py::cast(samples)), "flags"_a = py::tuple(flags),
                  "verdict"_a = gpt_verdict_name(result.verdict), "gated"_a = result.gated != 0,
                  "cache"_a = result.cache == GPT_CACHE_COLD ? "cold" : "warm");
  for_each_number(result, [&](const char* name, auto value) { fields[name] = value; });
  for_each_text(result, [&](const char* name, const char* value) { fields[name] = text(value); });
  return fields;
}

void bind_bench_results(py::module_& module) {
  module.def("format_bench_results", format_results);
  module.def("judge_bench", judge);
  module.def("bench_flag_advice", flag_advice);
}

}  // namespace gpt::python
