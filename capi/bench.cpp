#include "core/bench/bench.hpp"

#include <mutex>

#include "capi/boundary.hpp"
#include "core/bench/claims.hpp"
#include "core/bench/wording.hpp"

using namespace gpt;
using namespace gpt::bench;
using namespace gpt::capi;

namespace {

template <class Use>
gpt_status with_bench(gpt_bench handle, Use use) noexcept {
  return guarded([&] {
    const std::shared_ptr<Bench> found = benches.get(handle.id);
    const std::lock_guard guard(found->lock);
    return use(*found);
  });
}

// The caller's structs may be larger than ours, so their own size is the stride.
std::vector<gpt_bench_result> read_results(const gpt_bench_result* first, size_t count) {
  std::vector<gpt_bench_result> results;
  for (const auto* at = reinterpret_cast<const char*>(first); results.size() < count;
       at += first->size) {
    const gpt_bench_result result =
        read_sized(reinterpret_cast<const gpt_bench_result*>(at), "results", gpt_bench_result{});
    if (!result.name || !result.error || !result.backend || !result.device || !result.method ||
        (!result.samples_ns && result.sample_count != 0) || !verdict_name(result.verdict)) {
      fail(GPT_ERROR_INVALID_ARGUMENT,
           "result %zu has a null pointer or an unknown verdict; fill it with gpt_bench_get_result",
           results.size());
    }
    results.push_back(result);
  }
  return results;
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

gpt_status gpt_bench_create(gpt_timer timer, const gpt_bench_options* options, gpt_bench* out) {
  return guarded([&] {
    gpt_bench& handle = required(out, "out");
    const gpt_bench_options defaults{};
    handle.id = benches.add(std::make_shared<Bench>(
        timer.id, options ? read_sized(options, "options", defaults) : defaults));
  });
}

gpt_status gpt_bench_destroy(gpt_bench bench) {
  return bench.id == 0 ? GPT_OK : guarded([&] { benches.remove(bench.id); });
}

gpt_status gpt_bench_add(gpt_bench bench, const char* name, double bytes, double flops) {
  return with_bench(bench, [&](Bench& found) { found.add(&required(name, "name"), bytes, flops); });
}

gpt_status gpt_bench_next(gpt_bench bench, gpt_bench_step* step) {
  return with_bench(bench, [&](Bench& found) {
    common_size(step, "step");
    write_sized(step, "step", found.next());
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
  return with_bench(bench,
                    [&](Bench& found) { write_sized(result, "result", found.result(candidate)); });
}

gpt_status gpt_bench_judge(const gpt_bench_result* candidate, const gpt_bench_result* baseline,
                           gpt_bench_claim claim, gpt_bench_ruling* ruling) {
  return guarded([&] {
    const gpt_bench_result ours = read_results(&required(candidate, "candidate"), 1).front();
    const gpt_bench_result theirs = read_results(&required(baseline, "baseline"), 1).front();
    write_sized(ruling, "ruling", judge(ours, theirs, claim));
  });
}

gpt_status gpt_bench_format(const gpt_bench_result* results, size_t count, gpt_bench_layout layout,
                            char* buffer, size_t capacity, size_t* length) {
  return guarded([&] {
    size_t& whole_length = required(length, "length");
    const std::string text = laid_out(read_results(results, count), layout);
    if (capacity != 0) buffer[text.copy(&required(buffer, "buffer"), capacity - 1)] = '\0';
    whole_length = text.size();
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
