#include "core/bench/bench.hpp"

#include <cfenv>
#include <mutex>

#include "capi/boundary.hpp"
#include "core/bench/across_runs.hpp"
#include "core/bench/assertions.hpp"
#include "core/bench/options.hpp"
#include "core/bench/saved.hpp"
#include "core/bench/text_output.hpp"

using namespace gpt;
using namespace gpt::bench;
using namespace gpt::capi;

namespace {

// Unknown values are NaN here, and merely to compare one would trap in a program that asks for it.
template <class Body>
gpt_status without_traps(Body body) noexcept {
  std::fenv_t callers;
  std::feholdexcept(&callers);
  const gpt_status status = guarded(body);
  std::fesetenv(&callers);
  return status;
}

template <class Use>
auto use_handle(gpt_bench handle, Use use) {
  const std::shared_ptr<BenchHandle> found = benches.get(handle.id);
  const std::lock_guard guard(found->lock);
  return use(*found);
}

template <class Use>
auto use_bench(gpt_bench handle, Use use) {
  return use_handle(handle, [&](BenchHandle& found) { return use(found.running()); });
}

// Around a sample, where there is no arithmetic and no time to spare.
template <class Use>
gpt_status with_bench(gpt_bench handle, Use use) noexcept {
  return guarded([&] { return use_bench(handle, use); });
}

template <class Edit>
gpt_status with_options(gpt_bench_options* options, Edit edit) noexcept {
  return without_traps([&] {
    if (common_size(options, "options") < offsetof(gpt_bench_options, meant_zeros) + 8) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "`options->size` is too small; set it to the sizeof");
    }
    gpt_bench_options ours = read_sized(options, "options", gpt_bench_options{});
    edit(ours);
    write_sized(options, "options", ours);
  });
}

// The caller's structs may be larger than ours, so their own size is the stride.
std::vector<gpt_bench_result> read_results(const gpt_bench_result* first, size_t count) {
  std::vector<gpt_bench_result> results;
  const gpt_bench_result blank = blank_result();
  for (const auto* at = reinterpret_cast<const char*>(first); results.size() < count;
       at += first->size) {
    gpt_bench_result result =
        read_sized(reinterpret_cast<const gpt_bench_result*>(at), "results", blank);
    if (!result.name || !result.error || !result.backend || !result.device || !result.method ||
        (!result.samples_ns && result.sample_count != 0) || !verdict_name(result.verdict)) {
      fail(GPT_ERROR_INVALID_ARGUMENT,
           "result %zu has a null pointer or an unknown verdict; fill it with gpt_bench_get_result",
           results.size());
    }
    // A program from before a text was added leaves it null.
    for_each_field(result, []<class Field>(const char*, Field& field) {
      if constexpr (is_text<Field>) field = field ? field : "";
    });
    if (!result.parameters) result.parameters = "";
    results.push_back(result);
  }
  return results;
}

void write_text(const std::string& text, char* buffer, size_t capacity) {
  if (capacity != 0) buffer[text.copy(&required(buffer, "buffer"), capacity - 1)] = '\0';
}

std::string laid_out(ResultList results, gpt_bench_layout layout) {
  switch (layout) {
    case GPT_BENCH_AS_TEXT:
      return as_text(results);
    case GPT_BENCH_AS_COMPARISON:
    case GPT_BENCH_AS_TABLE:
      return as_table(results, layout == GPT_BENCH_AS_COMPARISON);
    case GPT_BENCH_AS_JSON:
      return as_json(results);
    default:
      fail(GPT_ERROR_INVALID_ARGUMENT, "`layout` is %d; pass a GPT_BENCH_AS_ constant", layout);
  }
}

}  // namespace

gpt_status gpt_bench_set_number(gpt_bench_options* options, const char* name, double value) {
  return with_options(
      options, [&](gpt_bench_options& ours) { set_number(ours, &required(name, "name"), value); });
}

gpt_status gpt_bench_set_word(gpt_bench_options* options, const char* name, const char* word) {
  return with_options(options, [&](gpt_bench_options& ours) {
    set_word(ours, &required(name, "name"), &required(word, "word"));
  });
}

gpt_status gpt_bench_create(gpt_timer timer, const gpt_bench_options* options, gpt_bench* out) {
  return without_traps([&] {
    gpt_bench& handle = required(out, "out");
    const gpt_bench_options defaults{};
    handle.id = benches.add(std::make_shared<BenchHandle>(
        timer.id, options ? read_sized(options, "options", defaults) : defaults));
  });
}

gpt_status gpt_bench_destroy(gpt_bench bench) {
  return bench.id == 0 ? GPT_OK : guarded([&] { benches.remove(bench.id); });
}

gpt_status gpt_bench_add(gpt_bench bench, const char* name, double bytes, double flops) {
  const gpt_bench_candidate candidate{sizeof candidate, name, bytes, flops, 0, 0};
  return gpt_bench_add_candidate(bench, &candidate);
}

gpt_status gpt_bench_add_candidate(gpt_bench bench, const gpt_bench_candidate* candidate) {
  return without_traps([&] {
    const gpt_bench_candidate ours = read_sized(candidate, "candidate", gpt_bench_candidate{});
    required(ours.name, "name");
    use_bench(bench, [&](Bench& found) { found.add(ours); });
  });
}

gpt_status gpt_bench_next(gpt_bench bench, gpt_bench_step* step) {
  return without_traps([&] {
    use_bench(bench, [&](Bench& found) {
      common_size(step, "step");
      write_sized(step, "step", found.next());
    });
  });
}

gpt_status gpt_bench_start(gpt_bench bench) {
  return with_bench(bench, [](Bench& found) { found.start(); });
}

gpt_status gpt_bench_stop(gpt_bench bench) {
  return with_bench(bench, [](Bench& found) { found.stop(); });
}

gpt_status gpt_bench_wait(gpt_bench bench, int64_t timeout_ns) {
  return with_bench(bench, [&](Bench& found) { return found.wait(timeout_ns); });
}

gpt_status gpt_bench_fail(gpt_bench bench, const char* reason) {
  return with_bench(bench, [&](Bench& found) { found.fail_candidate(reason ? reason : ""); });
}

gpt_status gpt_bench_get_result(gpt_bench bench, size_t candidate, gpt_bench_result* result) {
  return guarded([&] {
    use_handle(bench,
               [&](BenchHandle& found) { write_sized(result, "result", found.result(candidate)); });
  });
}

gpt_status gpt_bench_count(gpt_bench bench, size_t* count) {
  return guarded([&] {
    required(count, "count") = use_handle(bench, [](BenchHandle& found) { return found.count(); });
  });
}

gpt_status gpt_bench_best(const gpt_bench_result* results, size_t count, size_t* index) {
  return without_traps([&] { required(index, "index") = best_of(read_results(results, count)); });
}

gpt_status gpt_bench_judge(const gpt_bench_result* candidate, const gpt_bench_result* baseline,
                           gpt_bench_claim claim, gpt_bench_ruling* ruling) {
  return without_traps([&] {
    const gpt_bench_result ours = read_results(&required(candidate, "candidate"), 1).front();
    const gpt_bench_result theirs = read_results(&required(baseline, "baseline"), 1).front();
    write_sized(ruling, "ruling", judge(ours, theirs, claim));
  });
}

gpt_status gpt_bench_format(const gpt_bench_result* results, size_t count, gpt_bench_layout layout,
                            char* buffer, size_t capacity, size_t* length) {
  return without_traps([&] {
    size_t& whole_length = required(length, "length");
    const std::string text = laid_out(read_results(results, count), layout);
    write_text(text, buffer, capacity);
    whole_length = text.size();
  });
}

gpt_status gpt_bench_save(const gpt_bench_result* results, size_t count, const char* path) {
  return without_traps([&] { save(read_results(results, count), &required(path, "path")); });
}

gpt_status gpt_bench_load(const char* path, gpt_bench* out) {
  return without_traps([&] {
    gpt_bench& handle = required(out, "out");
    handle.id = benches.add(std::make_shared<BenchHandle>(load(&required(path, "path"))));
  });
}

gpt_status gpt_bench_compare_runs(const gpt_bench_result* before, size_t before_count,
                                  const gpt_bench_result* after, size_t after_count,
                                  double tolerance, char* buffer, size_t capacity,
                                  gpt_bench_change* change) {
  return without_traps([&] {
    const Change found = compare_runs(read_results(before, before_count),
                                      read_results(after, after_count), tolerance);
    write_text(found.table, buffer, capacity);
    write_sized(
        change, "change",
        gpt_bench_change{0, found.passed ? 1 : 0, found.settled ? 1 : 0, found.table.size()});
  });
}

const char* gpt_bench_flag_name(uint32_t flag) {
  const FlagWording* wording = wording_of(flag);
  return wording ? wording->name : nullptr;
}

const char* gpt_bench_flag_advice(uint32_t flag) {
  const FlagWording* wording = wording_of(flag);
  return wording ? wording->advice : nullptr;
}

const char* gpt_verdict_name(gpt_verdict verdict) { return verdict_name(verdict); }
