/* A pair of points with a start and a stop, and unit conversions. Include <gputimer.h>. */
#ifndef GPUTIMER_STOPWATCH_H
#define GPUTIMER_STOPWATCH_H

#include "points.h"

static inline double gpt_ns_to_us(int64_t ns) { return (double)ns / 1e3; }
static inline double gpt_ns_to_ms(int64_t ns) { return (double)ns / 1e6; }
static inline double gpt_ns_to_s(int64_t ns) { return (double)ns / 1e9; }

/* For one thread at a time. */
typedef struct {
  gpt_point start;
  gpt_point stop;
} gpt_stopwatch;

static inline gpt_status gpt_stopwatch_create(gpt_timer timer, gpt_stopwatch* out) {
  gpt_stopwatch watch = {{0}, {0}};
  /* A null `out` is passed on, so that it gets the library's own error. */
  gpt_status status = gpt_point_create(timer, out ? &watch.start : NULL); /* NOLINT */
  if (status != GPT_OK || !out) return status;
  status = gpt_point_create(timer, &watch.stop);
  if (status == GPT_OK) {
    *out = watch;
  } else {
    gpt_point_destroy(watch.start);
  }
  return status;
}

static inline gpt_status gpt_stopwatch_destroy(gpt_stopwatch watch) {
  const gpt_status first = gpt_point_destroy(watch.start);
  const gpt_status second = gpt_point_destroy(watch.stop);
  return first != GPT_OK ? first : second;
}

/* Forgets the previous stop, so that a running stopwatch reads as an error and not as old news. */
static inline gpt_status gpt_stopwatch_start(gpt_stopwatch watch) {
  const gpt_status status = gpt_point_clear(watch.stop);
  return status != GPT_OK ? status : gpt_record(watch.start);
}

static inline gpt_status gpt_stopwatch_stop(gpt_stopwatch watch) { return gpt_record(watch.stop); }

/* Waits for the device to reach the stop. */
static inline gpt_status gpt_stopwatch_ns(gpt_stopwatch watch, int64_t* ns) {
  return gpt_elapsed_ns(watch.start, watch.stop, ns);
}

#endif
