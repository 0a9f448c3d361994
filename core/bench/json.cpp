// Google Benchmark's format, with our own fields beside its own.
//
// A result is one run, not a repetition per sample. The tools' U test would take samples from one
// process as independent, and find a difference between almost any two files.
#include "core/format/json.hpp"

#include <cmath>

#include "core/bench/wording.hpp"

namespace gpt::bench {
namespace {

constexpr int format_version = 1;

class Object {
 public:
  Object& raw(const char* key, std::string_view json) {
    text_ += text_.empty() ? "{" : ", ";
    format::append_json_string(text_, key);
    text_.append(": ").append(json);
    return *this;
  }
  Object& text(const char* key, std::string_view value) {
    format::append_json_string(raw(key, "").text_, value);
    return *this;
  }
  // An unknown number is left out.
  Object& number(const char* key, double value) {
    if (std::isfinite(value)) format::append_json_number(raw(key, "").text_, value);
    return *this;
  }
  // Readers want an integer here, and the shortest text of a double may have an exponent.
  Object& count(const char* key, uint64_t value) { return raw(key, std::to_string(value)); }
  [[nodiscard]] std::string json() const { return text_ + "}"; }

 private:
  std::string text_;
};

std::string samples_of(const gpt_bench_result& result) {
  std::string list = "[";
  for (const double ns : std::span(result.samples_ns, result.sample_count)) {
    if (list.size() > 1) list += ", ";
    format::append_json_number(list, ns);
  }
  return list + "]";
}

std::string run_of(const gpt_bench_result& result, size_t index) {
  Object details;
  details.number("low_ns", result.low_ns).number("high_ns", result.high_ns);
  details.text("verdict", verdict_name(result.verdict)).number("ratio", result.ratio);
  details.number("ratio_low", result.ratio_low).number("ratio_high", result.ratio_high);
  details.text("backend", result.backend).text("device", result.device);
  details.text("method", result.method).text("cache", cache_name(result.cache));
  details.raw("gated", result.gated != 0 ? "true" : "false").count("batch", result.batch);
  details.number("overhead_ns", result.overhead_ns).raw("samples_ns", samples_of(result));

  Object run;
  run.text("name", result.name).count("family_index", index).count("per_family_instance_index", 0);
  run.text("run_name", result.name).text("run_type", "iteration");
  run.count("repetitions", 1).count("repetition_index", 0).count("threads", 1);
  run.count("iterations", uint64_t{result.sample_count} * result.batch);
  run.number("real_time", result.ns).number("cpu_time", result.host_ns).text("time_unit", "ns");
  run.number("bytes_per_second", result.bytes_per_second);
  run.number("flops_per_second", result.flops_per_second);
  if (result.flags != 0) run.text("label", flag_names(result.flags));
  return run.raw("gputimer", details.json()).json();
}

void append_item(std::string& list, const std::string& item) {
  list.append(list.empty() ? "\n    " : ",\n    ").append(item);
}

}  // namespace

std::string as_json(ResultList results) {
  std::string runs;
  // Apart from the runs, where the tools would read a failure's missing time as a speed-up.
  std::string failures;
  for (size_t index = 0; index < results.size(); ++index) {
    const gpt_bench_result& result = results[index];
    const bool no_work = (result.flags & GPT_BENCH_NO_WORK) != 0;
    if (result.verdict == GPT_VERDICT_FAILED || no_work) {
      const char* why = no_work ? wording_of(GPT_BENCH_NO_WORK)->advice : result.error;
      append_item(failures, Object().text("name", result.name).text("error_message", why).json());
    } else {
      append_item(runs, run_of(result, index));
    }
  }
  Object context;
  context.count("json_schema_version", 1).count("gputimer_format_version", format_version);
  context.count("gputimer_version", GPT_VERSION);
  return "{\n  \"context\": " + context.json() + ",\n  \"benchmarks\": [" + runs +
         "\n  ],\n  \"failed\": [" + failures + "\n  ]\n}\n";
}

}  // namespace gpt::bench
