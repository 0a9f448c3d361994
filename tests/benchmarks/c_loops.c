/* Each feature as a C program uses it: the reference for C++, Rust and Julia. */
#include "tests/benchmarks/c_loops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REPEAT(name, ...)                          \
  if (strcmp(feature, name) == 0) {                \
    for (int64_t call = 0; call < calls; ++call) { \
      __VA_ARGS__;                                 \
    }                                              \
    known = 1;                                     \
  }

static void must(gpt_status status) {
  if (status >= 0) return;
  fprintf(stderr, "%s\n", gpt_last_error());
  exit(1);
}

static void create_timer(void) {
  gpt_timer timer;
  must(gpt_timer_create("cpu", NULL, &timer));
  must(gpt_timer_destroy(timer));
}

static void read_report(gpt_timer timer) {
  gpt_report report;
  gpt_report_info info = {.size = sizeof info};
  gpt_report_row row = {.size = sizeof row};
  must(gpt_timer_report(timer, NULL, &report));
  must(gpt_report_get_info(report, &info));
  for (size_t index = 0; index < info.rows; ++index) must(gpt_report_get_row(report, index, &row));
  must(gpt_report_destroy(report));
}

static void merge_reports(gpt_timer timer) {
  gpt_report reports[3];
  must(gpt_timer_report(timer, NULL, &reports[0]));
  must(gpt_timer_report(timer, NULL, &reports[1]));
  must(gpt_report_merge(reports, 2, &reports[2]));
  for (int index = 0; index < 3; ++index) must(gpt_report_destroy(reports[index]));
}

/* The caller has written the two traces in the current folder. */
static void merge_traces(void) {
  const char* const paths[] = {"a.json", "b.json"};
  must(gpt_trace_merge(paths, 2, "both.json", NULL, NULL, NULL));
}

static void hundred_regions(gpt_timer timer) {
  gpt_region region;
  for (int index = 0; index < 100; ++index) {
    must(gpt_region_begin(timer, "step", &region));
    must(gpt_region_end(region));
  }
  read_report(timer);
}

static void bench(gpt_timer timer, int candidates) {
  const gpt_bench_options options = {
      .size = sizeof options, .cache = GPT_CACHE_WARM, .samples = 100, .batch = 1, .warmup_ns = 1};
  gpt_bench_step step = {.size = sizeof step};
  gpt_bench handle;
  must(gpt_bench_create(timer, &options, &handle));
  for (int index = 0; index < candidates; ++index) must(gpt_bench_add(handle, &"ab"[index], 0, 0));
  while (must(gpt_bench_next(handle, &step)), step.action == GPT_BENCH_RUN) {
    must(gpt_bench_start(handle));
    must(gpt_bench_stop(handle));
  }
  must(gpt_bench_destroy(handle));
}

void c_loop(const char* feature, gpt_timer timer, int64_t calls) {
  gpt_stopwatch watch;
  gpt_region region;
  int64_t ns;
  int known = 0;
  must(gpt_stopwatch_create(timer, &watch));
  REPEAT("record", must(gpt_record(watch.start)))
  REPEAT("region", must(gpt_region_begin(timer, "step", &region)), must(gpt_region_end(region)))
  REPEAT("stopwatch", must(gpt_stopwatch_start(watch)), must(gpt_stopwatch_stop(watch)),
         must(gpt_stopwatch_ns(watch, &ns)))
  REPEAT("timestamp", must(gpt_record(watch.start)), must(gpt_timestamp_ns(watch.start, &ns, NULL)))
  REPEAT("timer", create_timer())
  REPEAT("report", read_report(timer))
  REPEAT("merge", merge_reports(timer))
  REPEAT("merge traces", merge_traces())
  REPEAT("100 regions", hundred_regions(timer))
  REPEAT("bench", bench(timer, 1))
  REPEAT("compare", bench(timer, 2))
  must(gpt_stopwatch_destroy(watch));
  if (!known) abort();
}
