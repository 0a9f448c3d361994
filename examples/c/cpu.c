/* Times a loop on the CPU. On a GPU only the arguments of gpt_timer_create differ. */
#include <gputimer.h>
#include <stdio.h>

int main(void) {
  gpt_timer timer;
  gpt_stopwatch watch;
  int64_t ns;
  volatile double sum = 0;

  if (gpt_timer_create("cpu", NULL, &timer) || gpt_stopwatch_create(timer, &watch)) goto failed;

  gpt_stopwatch_start(watch);
  for (int i = 1; i <= 1000000; ++i) sum += 1.0 / i;
  gpt_stopwatch_stop(watch);

  if (gpt_stopwatch_ns(watch, &ns)) goto failed;
  printf("a million terms took %.3f ms\n", gpt_ns_to_ms(ns));

  gpt_stopwatch_destroy(watch);
  gpt_timer_destroy(timer);
  return 0;

failed:
  fprintf(stderr, "%s\n", gpt_last_error());
  return 1;
}
