#include "tests/abuse/tour.hpp"

#include <cstdio>

#define STEP(call) \
  if (const gpt_status status = (call); status != GPT_OK) return status

namespace test {
namespace {

template <class Handle, gpt_status (*Destroy)(Handle)>
struct Owned : Handle {
  Owned() : Handle{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Destroy(*this); }
};

using Report = Owned<gpt_report, gpt_report_destroy>;

gpt_status expect(bool holds) { return holds ? GPT_OK : GPT_ERROR_INTERNAL; }

class Tour {
 public:
  explicit Tour(scripted::Stream* stream) : stream_(stream) {}

  gpt_status run(unsigned sights) {
    STEP(gpt_timer_create(stream_ ? "scripted" : "cpu", stream_, &timer_));
    STEP(sights & points ? use_points() : GPT_OK);
    STEP(sights & regions ? use_regions() : GPT_OK);
    STEP(sights & files ? use_files() : GPT_OK);
    return sights & bench ? use_bench() : GPT_OK;
  }

 private:
  static constexpr int64_t work_ns = 50'000;

  void work() {
    if (stream_) return stream_->advance(work_ns);
    for (const int64_t end_ns = gpt_now_ns() + 2000; gpt_now_ns() < end_ns;) continue;
  }

  gpt_status use_points() {
    Owned<gpt_stopwatch, gpt_stopwatch_destroy> watch;
    int64_t ns = 0;
    STEP(gpt_stopwatch_create(timer_, &watch));
    STEP(gpt_stopwatch_start(watch));
    work();
    STEP(gpt_stopwatch_stop(watch));
    STEP(gpt_stopwatch_ns(watch, &ns));
    STEP(expect(stream_ ? ns == work_ns : ns > 0));
    return gpt_timestamp_ns(watch.stop, &ns, nullptr);
  }

  gpt_status nested_regions() {
    gpt_region outer{};
    gpt_region inner{};
    STEP(gpt_region_begin(timer_, "a name too long to be stored without an allocation", &outer));
    STEP(gpt_region_begin(timer_, "first", &inner));
    work();
    STEP(gpt_region_lap(inner, "second", &inner));
    STEP(gpt_region_end(inner));
    return gpt_region_end(outer);
  }

  gpt_status use_regions() {
    STEP(gpt_step_begin(timer_, 1));
    STEP(nested_regions());
    STEP(gpt_step_end(timer_));

    Report report;
    gpt_report_info info{};
    info.size = sizeof info;
    STEP(gpt_timer_report(timer_, nullptr, &report));
    STEP(gpt_report_get_info(report, &info));
    // Whatever happened, each of the three was measured or counted.
    uint64_t accounted = info.dropped;
    for (size_t index = 0; index < info.rows; ++index) {
      gpt_report_row row{};
      row.size = sizeof row;
      STEP(gpt_report_get_row(report, index, &row));
      accounted += row.count;
    }
    STEP(expect(accounted == 3));

    Report step;
    if (const gpt_status status = gpt_step_collect(timer_, &step); status < 0) return status;

    const char* text = nullptr;
    size_t length = 0;
    for (const gpt_format format :
         {GPT_FORMAT_TABLE, GPT_FORMAT_CSV, GPT_FORMAT_HTML, GPT_FORMAT_JSON}) {
      STEP(gpt_report_format(report, format, &text, &length));
    }
    Report parsed;
    Report merged;
    Report of_process;
    STEP(gpt_report_parse(text, length, &parsed));
    const gpt_report both[] = {report, parsed};
    STEP(gpt_report_merge(both, 2, &merged));
    const gpt_report_options no_wait{sizeof no_wait, GPT_REPORT_NO_WAIT, 0, nullptr, nullptr};
    return gpt_process_report(&no_wait, &of_process);
  }

  gpt_status use_files() {
    const char* const trace = "trace.json";
    const char* const merged = "merged.json.gz";
    // Or each forked tour would keep those of the one before, as a worker's.
    for (const char* file : {trace, "report.json"}) std::remove(file);
    STEP(gpt_trace_start(trace));
    const gpt_status traced = nested_regions();
    STEP(gpt_trace_stop(nullptr, nullptr));
    STEP(traced);

    const char* const traces[] = {trace};
    STEP(gpt_trace_merge(traces, 1, merged, nullptr, nullptr, nullptr));
    Report summary;
    STEP(gpt_report_load(merged, nullptr, nullptr, &summary));
    return gpt_report_save(summary, GPT_FORMAT_JSON, "report.json");
  }

  gpt_status use_bench() {
    gpt_bench_options options{};
    options.size = sizeof options;
    options.cache = GPT_CACHE_WARM;
    options.samples = 6;
    options.batch = 1;
    options.warmup_ns = 1;
    options.seed = 1;
    Owned<gpt_bench, gpt_bench_destroy> bench;
    STEP(gpt_bench_create(timer_, &options, &bench));
    STEP(gpt_bench_add(bench, "old", 0, 0));
    STEP(gpt_bench_add(bench, "new", 0, 0));
    for (gpt_bench_step step{sizeof step, 0, 0, 0, 0, nullptr};;) {
      STEP(gpt_bench_next(bench, &step));
      if (step.action == GPT_BENCH_DONE) break;
      STEP(gpt_bench_start(bench));
      for (uint32_t call = 0; call < step.calls; ++call) work();
      STEP(gpt_bench_stop(bench));
    }
    gpt_bench_result result{};
    result.size = sizeof result;
    size_t length = 0;
    STEP(gpt_bench_get_result(bench, 1, &result));
    STEP(expect(!stream_ || result.ns == work_ns));
    return gpt_bench_format(&result, 1, GPT_BENCH_AS_JSON, nullptr, 0, &length);
  }

  scripted::Stream* stream_;
  Owned<gpt_timer, gpt_timer_destroy> timer_;
};

}  // namespace

gpt_status take_tour(scripted::Stream* stream, unsigned sights) { return Tour(stream).run(sights); }

}  // namespace test
