#include "core/bench/saved.hpp"

#include <algorithm>
#include <cmath>

#include "core/bench/text_output.hpp"
#include "core/format/json.hpp"
#include "core/format/json_reader.hpp"
#include "core/format/text.hpp"
#include "core/io/output.hpp"

namespace gpt::bench {
namespace {

class Object {
 public:
  Object& raw(const char* key, std::string_view json) {
    text_ += text_.empty() ? "{" : ", ";
    format::append_json_string(text_, key);
    text_.append(": ").append(json);
    return *this;
  }
  // What is unknown is left out.
  Object& add(const char* key, std::string_view text) {
    if (!text.empty()) format::append_json_string(raw(key, "").text_, format::as_text(text));
    return *this;
  }
  Object& add(const char* key, double number) {
    if (std::isfinite(number)) format::append_json_number(raw(key, "").text_, number);
    return *this;
  }
  Object& add(const char* key, std::integral auto count) { return raw(key, std::to_string(count)); }
  // Google Benchmark's tools want a name even if it is empty.
  Object& name(const char* key, std::string_view text) {
    return text.empty() ? raw(key, R"("")") : add(key, text);
  }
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

std::string parameters_of(const gpt_bench_result& result) {
  std::string copy;
  try {
    format::JsonReader json(result.parameters, "`parameters`");
    if (json.peek() != '{') json.refuse("it is not an object");
    json.copy(&copy);
    json.expect_end();
  } catch (const Failure& failure) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "the parameters of \"%.200s\" are no JSON object (%.400s)",
         format::printable(result.name).c_str(), failure.what());
  }
  return copy;
}

std::string details_of(gpt_bench_result result) {
  const bool compared = result.rivals > 0 || !is_baseline(result);
  if (!compared) result.ratio = result.ratio_low = result.ratio_high = unknown;
  Object details;
  for_each_field(result, [&](const char* name, auto value) { details.add(name, value); });
  if (compared) details.add("verdict", verdict_name(result.verdict));
  details.add("flags", flag_names(result.flags)).add("cache", cache_name(result.cache));
  details.raw("gated", result.gated != 0 ? "true" : "false");
  if (*result.parameters != '\0') details.raw("parameters", parameters_of(result));
  return details.raw("samples_ns", samples_of(result)).json();
}

void append_item(std::string& list, const Object& item) {
  list.append(list.empty() ? "\n    " : ",\n    ").append(item.json());
}

// Each repetition is the median of a stretch of the samples. compare.py's U test needs nine.
void append_repetitions(std::string& runs, const gpt_bench_result& result, size_t index) {
  const size_t repetitions = std::clamp<size_t>(result.sample_count, 1, 10);
  for (size_t repetition = 0; repetition < repetitions; ++repetition) {
    const double* first = result.samples_ns + result.sample_count * repetition / repetitions;
    const double* last = result.samples_ns + result.sample_count * (repetition + 1) / repetitions;
    const double ns = first != last ? median({first, last}) : result.ns;
    const double speed = ns > 0 ? result.ns / ns : unknown;
    Object run;
    run.name("name", result.name).add("family_index", index).add("per_family_instance_index", 0);
    run.name("run_name", result.name).add("run_type", "iteration").add("threads", 1);
    run.add("repetitions", repetitions).add("repetition_index", repetition);
    run.add("iterations", static_cast<uint64_t>(last - first) * result.batch).add("real_time", ns);
    run.add("cpu_time", std::string_view(result.backend) == "cpu" ? ns : result.host_ns);
    run.add("time_unit", "ns").add("bytes_per_second", result.bytes_per_second * speed);
    run.add("flops_per_second", result.flops_per_second * speed);
    run.add("label", flag_names(result.flags));
    if (repetition == 0) run.raw("gputimer", details_of(result));
    append_item(runs, run);
  }
}

}  // namespace

std::string as_json(ResultList results) {
  std::string runs;
  // Apart from the runs, where the tools would read a failure's missing time as a speed-up.
  std::string failures;
  for (size_t index = 0; index < results.size(); ++index) {
    const gpt_bench_result& result = results[index];
    if (is_measured(result)) {
      append_repetitions(runs, result, index);
      continue;
    }
    Object failure;
    failure.name("name", result.name).add("family_index", index);
    failure.add("error_message", why_unmeasured(result)).raw("gputimer", details_of(result));
    append_item(failures, failure);
  }
  // The file's kind is told by the first of our keys, so it comes before any text of the user's.
  Object context;
  context.add("json_schema_version", 1).add("gputimer_format_version", format_version);
  context.add("gputimer_version", GPT_VERSION);
  if (!results.empty()) {
    const gpt_bench_result& first = results.front();
    context.add("date", first.date).add("host_name", first.host).add("device", first.device);
    context.add("driver", first.driver).add("commit", first.commit);
  }
  return "{\n  \"context\": " + context.json() + ",\n  \"benchmarks\": [" + runs +
         "\n  ],\n  \"failed\": [" + failures + "\n  ]\n}\n";
}

void save(ResultList results, std::string_view path) {
  io::save(path, io::FileKind::bench_results, as_json(results));
}

void save_if_asked(ResultList results) {
  const char* folder = os::environment("GPUTIMER_BENCH_DIR");
  if (!folder || *folder == '\0') return;
  // Names sort as the benches ran, which is what matches those of one name between runs.
  std::string serial = std::to_string(results.front().serial);
  serial.insert(0, 20 - serial.size(), '0');
  save(results, std::string(folder) + "/" + results.front().process + "-" + serial + ".json");
}

}  // namespace gpt::bench
