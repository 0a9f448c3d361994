#include <gputimer.h>
#include <stdio.h>
#include <string.h>

#include "tests/portable/scripted_stream.h"

static int checks;
static int failures;

static void expect(int holds, const char* condition, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  printf("line %d: not true: %s (last error: %s)\n", line, condition, gpt_last_error());
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_OK(call) expect((call) == GPT_OK, #call, __LINE__)

static void spin(int64_t ns) {
  const int64_t end_ns = gpt_now_ns() + ns;
  while (gpt_now_ns() < end_ns) continue;
}

static void cpu_timer_agrees_with_the_host_clock(void) {
  gpt_timer timer = {0};
  gpt_stopwatch watch = {{0}, {0}};
  int64_t ns = 0;
  int64_t at_ns = 0;
  int64_t error_ns = 0;
  EXPECT_OK(gpt_timer_create("CPU", NULL, &timer));
  EXPECT_OK(gpt_stopwatch_create(timer, &watch));

  const int64_t before_ns = gpt_now_ns();
  EXPECT_OK(gpt_stopwatch_start(watch));
  spin(20000000);
  EXPECT_OK(gpt_stopwatch_stop(watch));
  const int64_t after_ns = gpt_now_ns();

  EXPECT_OK(gpt_stopwatch_ns(watch, &ns));
  EXPECT(ns >= 19990000 && ns <= after_ns - before_ns + 10000);
  EXPECT_OK(gpt_timestamp_ns(watch.stop, &at_ns, &error_ns));
  EXPECT(at_ns + error_ns >= before_ns + 20000000 && at_ns - error_ns <= after_ns);
  EXPECT_OK(gpt_timer_destroy(timer));
  EXPECT(gpt_record(watch.start) == GPT_ERROR_STALE_HANDLE);
  EXPECT_OK(gpt_stopwatch_destroy(watch));
}

static void a_module_loads_and_measures(void) {
  gpt_timer timer = {0};
  gpt_stopwatch watch = {{0}, {0}};
  int64_t ns = 0;
  EXPECT_OK(gpt_timer_create("portable", scripted_stream(), &timer));
  EXPECT_OK(gpt_stopwatch_create(timer, &watch));
  EXPECT_OK(gpt_stopwatch_start(watch));
  scripted_advance(123456789012);
  EXPECT_OK(gpt_stopwatch_stop(watch));
  EXPECT_OK(gpt_stopwatch_ns(watch, &ns));
  EXPECT(ns == 123456789012);
  EXPECT_OK(gpt_stopwatch_destroy(watch));
  EXPECT_OK(gpt_timer_destroy(timer));
}

static void files_are_written_replaced_and_read(void) {
  gpt_timer timer = {0};
  EXPECT_OK(gpt_timer_create("cpu", NULL, &timer));
  for (int round = 0; round < 2; ++round) {
    gpt_region region = {0};
    gpt_report report = {0};
    gpt_report_row row = {.size = sizeof row};
    EXPECT_OK(gpt_trace_start("portable-trace.json"));
    EXPECT_OK(gpt_region_begin(timer, "x", &region));
    EXPECT_OK(gpt_region_end(region));
    EXPECT_OK(gpt_trace_stop(NULL, NULL));
    EXPECT_OK(gpt_report_load("portable-trace.json", NULL, NULL, &report));
    EXPECT_OK(gpt_report_get_row(report, 0, &row));
    EXPECT(row.count == 1);
    EXPECT_OK(gpt_report_save(report, GPT_FORMAT_BY_NAME, "portable-report.json"));
    EXPECT(gpt_report_save(report, GPT_FORMAT_JSON, "portable-trace.json") < 0);
    EXPECT_OK(gpt_report_destroy(report));
  }
  EXPECT(remove("portable-trace.json") == 0 && remove("portable-report.json") == 0);
  EXPECT_OK(gpt_timer_destroy(timer));
}

static void the_loader_explains_itself(void) {
  gpt_timer timer = {0};
  EXPECT(gpt_timer_create("garbage", NULL, &timer) == GPT_ERROR_BAD_MODULE);
  EXPECT(strstr(gpt_last_error(), "gputimer_garbage") != NULL);
  EXPECT(gpt_timer_create("abacus", NULL, &timer) == GPT_ERROR_UNKNOWN_DEVICE);
}

int main(void) {
  EXPECT(gpt_version() == GPT_VERSION);
  cpu_timer_agrees_with_the_host_clock();
  a_module_loads_and_measures();
  files_are_written_replaced_and_read();
  the_loader_explains_itself();
  run_on_another_thread(the_loader_explains_itself);
  printf("%d checks, %d failures\n", checks, failures);
  return failures != 0;
}
