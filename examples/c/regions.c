/* Nested regions on the CPU, and their report. */
#include <gputimer.h>
#include <stdio.h>
#include <stdlib.h>

static void check(gpt_status status) {
  if (status >= 0) return;
  fprintf(stderr, "%s\n", gpt_last_error());
  exit(1);
}

static void work(int rounds) {
  volatile double sum = 0;
  for (int round = 0; round < rounds; ++round) sum += round;
}

int main(void) {
  gpt_timer timer;
  check(gpt_timer_create("cpu", NULL, &timer));

  for (int iteration = 0; iteration < 100; ++iteration) {
    gpt_region step, part;
    check(gpt_region_begin(timer, "step", &step));
    check(gpt_region_begin(timer, "assemble", &part));
    work(10000);
    check(gpt_region_lap(part, "solve", &part));
    work(30000);
    check(gpt_region_end(part));
    check(gpt_region_end(step));
  }

  gpt_report report;
  const char* table;
  check(gpt_timer_report(timer, NULL, &report));
  check(gpt_report_format(report, GPT_FORMAT_TABLE, &table, NULL));
  fputs(table, stdout);
  check(gpt_report_destroy(report));
  check(gpt_timer_destroy(timer));
  return 0;
}
