/* A C library that hands timers to Python and takes them from it. See test_pip.py. */
#include <gputimer.h>

uint64_t make_timer(void) {
  gpt_timer timer = {0};
  gpt_timer_create("cpu", NULL, &timer);
  return timer.id;
}

gpt_status destroy_timer(uint64_t id) {
  const gpt_timer timer = {id};
  return gpt_timer_destroy(timer);
}

/* Times a wait of a millisecond. Negative values are statuses. */
int64_t time_a_millisecond(uint64_t id) {
  const gpt_timer timer = {id};
  gpt_stopwatch watch;
  int64_t ns = 0;
  gpt_status status = gpt_stopwatch_create(timer, &watch);
  if (status != GPT_OK) return status;
  gpt_stopwatch_start(watch);
  for (const int64_t until = gpt_now_ns() + 1000000; gpt_now_ns() < until;) continue;
  gpt_stopwatch_stop(watch);
  status = gpt_stopwatch_ns(watch, &ns);
  gpt_stopwatch_destroy(watch);
  return status == GPT_OK ? ns : status;
}
