/* Which is faster: summing a matrix by rows, or by columns? */
#include <gputimer.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 512 };

static volatile int matrix[side][side];
static volatile int total;

static void sum_by_rows(void) {
  int sum = 0;
  for (int at = 0; at < side * side; ++at) sum += matrix[at / side][at % side];
  total = sum;
}

static void sum_by_columns(void) {
  int sum = 0;
  for (int at = 0; at < side * side; ++at) sum += matrix[at % side][at / side];
  total = sum;
}

static void check(gpt_status status) {
  if (status >= GPT_OK) return;
  fprintf(stderr, "%s\n", gpt_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  void (*const candidates[])(void) = {sum_by_rows, sum_by_columns};
  /* Pages that were never written are all one page of zeros, and would always be in the cache. */
  for (int at = 0; at < side * side; ++at) matrix[at / side][at % side] = 1;

  gpt_timer timer;
  gpt_bench bench;
  check(gpt_timer_create("cpu", NULL, &timer));
  check(gpt_bench_create(timer, NULL, &bench));
  check(gpt_bench_add(bench, "by rows", sizeof matrix, 0));
  check(gpt_bench_add(bench, "by columns", sizeof matrix, 0));

  gpt_bench_step step = {.size = sizeof step};
  for (check(gpt_bench_next(bench, &step)); step.action == GPT_BENCH_RUN;
       check(gpt_bench_next(bench, &step))) {
    check(gpt_bench_start(bench));
    for (uint32_t call = 0; call < step.calls; ++call) candidates[step.candidate]();
    check(gpt_bench_stop(bench));
  }

  gpt_bench_result results[2] = {{.size = sizeof *results}, {.size = sizeof *results}};
  check(gpt_bench_get_result(bench, 0, &results[0]));
  check(gpt_bench_get_result(bench, 1, &results[1]));
  char table[4096];
  size_t length = 0;
  check(gpt_bench_format(results, 2, GPT_BENCH_AS_COMPARISON, table, sizeof table, &length));
  fputs(table, stdout);

  gpt_bench_ruling ruling = {.size = sizeof ruling};
  check(gpt_bench_judge(&results[1], &results[0], GPT_CLAIM_NOT_SLOWER, &ruling));
  printf("As a regression test, this %s. %s\n", ruling.passed ? "passes" : "fails", ruling.reason);

  check(gpt_bench_destroy(bench));
  check(gpt_timer_destroy(timer));
  return 0;
}
