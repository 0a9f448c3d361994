/* Bench: the time of a piece of work, and a verdict on one candidate against another.
 * Include <gputimer.h>, not this file.
 *
 * You drive the loop, and the library decides what runs, how often, and when to stop:
 *
 *   gpt_bench_create(timer, NULL, &bench);
 *   gpt_bench_add(bench, "old", 0, 0);
 *   gpt_bench_add(bench, "new", 0, 0);
 *   gpt_bench_step step = {sizeof step};
 *   while (gpt_bench_next(bench, &step) == GPT_OK && step.action == GPT_BENCH_RUN) {
 *     (untimed setup goes here)
 *     gpt_bench_start(bench);
 *     for (uint32_t call = 0; call < step.calls; ++call) launch(step.candidate);
 *     gpt_bench_stop(bench);
 *   }
 *   gpt_bench_get_result(bench, 1, &result);
 *   gpt_bench_destroy(bench);
 *
 * Calls on one bench take turns. A call that fails, or is never made, cannot leave the stream
 * held: a watchdog thread, which ends with the bench, opens any gate after gate_timeout_ns, which
 * by default is at most half a second. */
#ifndef GPUTIMER_BENCH_H
#define GPUTIMER_BENCH_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An id of 0 is the null bench. */
typedef struct {
  uint64_t id;
} gpt_bench;

typedef int32_t gpt_cache;
enum {
  GPT_CACHE_DEFAULT = 0, /* cold on a device that can flush its cache; warm on the CPU */
  GPT_CACHE_COLD = 1,    /* twice the last-level cache is overwritten before each sample */
  GPT_CACHE_WARM = 2
};

typedef int32_t gpt_bench_goal;
enum {
  GPT_GOAL_VERDICTS = 0, /* a verdict on each candidate, or for a single one a precise time */
  /* Only the winner must be certain. The others are dropped as soon as they cannot beat it by more
   * than the tolerance, and it becomes the baseline. */
  GPT_GOAL_FASTEST = 1
};

typedef int32_t gpt_bench_on_error;
enum {
  GPT_ON_ERROR_RAISE = 0, /* work that fails on the device gives GPT_ERROR_WORK_FAILED */
  GPT_ON_ERROR_RECORD = 1 /* it fails its candidate, and the loop goes on */
};

/* Zero asks for the default, in every field. To mean zero, use gpt_bench_set_number. */
typedef struct {
  size_t size;
  gpt_cache cache;
  /* Take exactly this many samples, up to 1,000,000, instead of stopping when the answer is known.
   */
  uint32_t samples;
  /* Calls in each sample. By default, work too short for the timer is repeated if the cache is
   * warm. Set 1 if your setup must come before every call. */
  uint32_t batch;
  /* Seeds the order of the candidates. By default it differs from run to run. */
  uint32_t seed;
  /* The half-width to reach for the time's 95% interval. Default 0.01, which is 1%. */
  double precision;
  /* Candidates that differ by less than this are the same. Default 0.01. */
  double tolerance;
  /* The least warm-up; it goes on while the time is still falling. Default 5 ms. */
  int64_t warmup_ns;
  /* No round of samples begins later than this after the least warm-up. The default is 1 s for
   * one candidate, 3 s for two and 0.1 s more for each other; slow work may take ten times that to
   * reach an interval. With `samples` there is no limit by default. */
  int64_t time_limit_ns;
  /* Stop sampling a candidate whose best call takes longer than this. */
  int64_t give_up_ns;
  /* The same for one, other than the first, that is this many times slower than the fastest. */
  double give_up_ratio;
  /* How long the stream may be held for one sample. Default 0.2 to 0.5 s, by the host's cost. */
  int64_t gate_timeout_ns;
  /* Nonzero if several ranks run this bench together, with the same options and candidates. The
   * loop then gets GPT_BENCH_REDUCE steps. Each sample counts as that of its slowest rank, so all
   * ranks make the same calls and get the same times and verdicts. */
  int64_t collective;

  /* Since 0.2. */
  gpt_bench_goal goal;
  gpt_bench_on_error on_error;
  uint64_t meant_zeros; /* kept by gpt_bench_set_number; start it at 0 */
} gpt_bench_options;

/* Checks one option and sets it. Zero means zero, and is refused where that makes no sense. `name`
 * is a field's; a time may also be named without its "_ns", and is then in seconds. Since 0.2. */
GPT_API gpt_status gpt_bench_set_number(gpt_bench_options* options, const char* name, double value);

/* The same for a choice: "cache" is "cold" or "warm", "goal" is "verdicts" or "fastest", and
 * "on_error" is "raise" or "record". Since 0.2. */
GPT_API gpt_status gpt_bench_set_word(gpt_bench_options* options, const char* name,
                                      const char* word);

/* A bench on the timer's stream. `options` may be NULL. Nothing runs yet.
 * GPT_ERROR_UNSUPPORTED where the library cannot submit work, as on Vulkan. */
GPT_API gpt_status gpt_bench_create(gpt_timer timer, const gpt_bench_options* options,
                                    gpt_bench* out);

/* Opens the gate at once if it is closed, and does not wait for the device. Null succeeds. */
GPT_API gpt_status gpt_bench_destroy(gpt_bench bench);

/* Adds a candidate, before the first gpt_bench_next; there may be 10,000. They are numbered from 0,
 * and the first that can be measured is the baseline. `name` is UTF-8, is copied and must be new.
 * `bytes` and `flops` are what one call moves and computes, for throughput, or 0. */
GPT_API gpt_status gpt_bench_add(gpt_bench bench, const char* name, double bytes, double flops);

typedef struct {
  size_t size;
  const char* name; /* these three as for gpt_bench_add */
  double bytes;
  double flops;
  int32_t has_setup; /* nonzero makes every sample one call, unless `batch` is set */
  int32_t has_check; /* nonzero asks for a GPT_BENCH_CHECK step */
} gpt_bench_candidate;

/* gpt_bench_add, with more to say. Since 0.2. */
GPT_API gpt_status gpt_bench_add_candidate(gpt_bench bench, const gpt_bench_candidate* candidate);

typedef int32_t gpt_bench_action;
enum {
  GPT_BENCH_DONE = 0,   /* the results are ready */
  GPT_BENCH_RUN = 1,    /* start, call `candidate` `calls` times, stop */
  GPT_BENCH_REDUCE = 2, /* replace each of `values` with its maximum over all ranks */
  /* The first call of `candidate` has ended: call gpt_bench_fail if what it made is wrong. */
  GPT_BENCH_CHECK = 3
};

typedef struct {
  size_t size;
  gpt_bench_action action;
  uint32_t candidate;
  uint32_t calls;
  uint32_t value_count;
  double* values; /* valid until the next call on this bench */
} gpt_bench_step;

/* Waits for the last sample, and says what to do now. After GPT_ERROR_WORK_FAILED you may call
 * gpt_bench_fail and go on. */
GPT_API gpt_status gpt_bench_next(gpt_bench bench, gpt_bench_step* step);

/* Flushes the cache, holds the stream behind a gate and marks the start. Queue the work next. */
GPT_API gpt_status gpt_bench_start(gpt_bench bench);

/* Marks the end and opens the gate, even if it fails. Does not wait. */
GPT_API gpt_status gpt_bench_stop(gpt_bench bench);

/* Optional, for a caller that must stay responsive: GPT_OK once gpt_bench_next would not wait,
 * GPT_NOT_READY after `timeout_ns`. A negative timeout means no limit. Around a candidate's first
 * few samples on CUDA and HIP, both calls also wait for the context's other streams. */
GPT_API gpt_status gpt_bench_wait(gpt_bench bench, int64_t timeout_ns);

/* Records that the candidate of the current step failed, before or after its start or
 * stop, and opens the gate. Go on with gpt_bench_next. `reason` is copied. */
GPT_API gpt_status gpt_bench_fail(gpt_bench bench, const char* reason);

/* Bits of gpt_bench_result.flags: reasons to doubt it. gpt_bench_flag_advice explains each. */
enum {
  GPT_BENCH_NOT_CONVERGED = 1,
  GPT_BENCH_DRIFT = 2,
  GPT_BENCH_TWO_MODES = 4,
  GPT_BENCH_GATE_OPENED = 8,
  GPT_BENCH_UNGATED = 16,
  GPT_BENCH_NO_WORK = 32,
  GPT_BENCH_LAUNCH_BOUND = 64,
  GPT_BENCH_BELOW_RESOLUTION = 128,
  GPT_BENCH_BAD_TIMESTAMPS = 256,
  GPT_BENCH_GAVE_UP = 512,
  GPT_BENCH_UNSEEN_WORK = 1024,
  GPT_BENCH_HEAVY_CALLS = 2048,
  GPT_BENCH_THROTTLED = 4096
};

typedef int32_t gpt_verdict;
enum {
  GPT_VERDICT_UNDECIDED = 0, /* the ratio's interval reaches across an edge of the tolerance */
  GPT_VERDICT_SAME = 1,      /* it lies within the tolerance; also the baseline's verdict */
  GPT_VERDICT_FASTER = 2,
  GPT_VERDICT_SLOWER = 3,
  GPT_VERDICT_FAILED = 4
};

/* Times are for one call, without the marks' own cost. What is unknown is NaN. The pointers are
 * never null, and are valid until the bench is destroyed. */
typedef struct {
  size_t size;
  const char* name;
  const char* error; /* why the candidate failed, or "" */

  double ns;     /* the median; on a clock too coarse for that, the mean of the usual readings */
  double low_ns; /* a distribution-free 95% interval on it; with under 6 samples, their range */
  double high_ns;
  double host_ns;           /* the median host time to queue a call */
  const double* samples_ns; /* in the order taken, outliers included */
  size_t sample_count;
  double bytes_per_second;
  double flops_per_second;
  uint32_t flags; /* GPT_BENCH_* bits */

  gpt_verdict verdict; /* against the baseline */
  double ratio;        /* this time over the baseline's: the median over the rounds */
  double ratio_low;    /* a 99% interval on it */
  double ratio_high;
  double tolerance;
  uint32_t rank; /* 0 for the fastest; those that were not measured come last */

  uint32_t batch;           /* calls in each sample */
  uint32_t warmup_samples;  /* taken before those above */
  uint32_t invalid_samples; /* left out for reversed or impossible timestamps */
  gpt_cache cache;          /* cold or warm */
  int32_t gated;            /* 1 if the stream was held while each sample was queued */
  double overhead_ns;       /* an empty pair of marks, which was taken off each sample */
  const char* backend;      /* these three as in gpt_timer_info */
  const char* device;
  const char* method;

  /* Since 0.2. A text that is unknown is "". */
  int32_t measured; /* 0 if it failed, or its work was not seen, so that its times mean nothing */
  uint32_t rivals;  /* the other candidates of its bench; with none, the verdict says nothing */
  double mean_ns;   /* of the samples, outliers included */
  double first_call_ns; /* on the host or the device, whichever took longer */
  uint64_t period;      /* the calls from one heavy call to the next, or 0 if there is no pattern */

  double clock_mhz; /* medians during the samples, where NVML or AMD SMI is installed */
  double power_watts;
  double energy_joules;         /* known after a second of calls that kept the device busy */
  double peak_bytes_per_second; /* of the device's memory */
  const char* throttle;         /* why the clock was held down, such as "power cap" */

  const char* date; /* ISO 8601, in UTC */
  const char* host;
  const char* driver;
  const char* commit;     /* $GPUTIMER_COMMIT, or the Git commit of the working directory */
  const char* process;    /* equal for the results of one process */
  uint64_t serial;        /* and with it, for those of one bench */
  const char* parameters; /* "", or a JSON object of your own that is saved with the result */
} gpt_bench_result;

/* A candidate's result, once the bench is done. It no longer needs the timer. */
GPT_API gpt_status gpt_bench_get_result(gpt_bench bench, size_t candidate,
                                        gpt_bench_result* result);

/* The number of candidates, or of results that were loaded. Since 0.2. */
GPT_API gpt_status gpt_bench_count(gpt_bench bench, size_t* count);

/* The index of the fastest of an array of results, which may come from several benches.
 * GPT_ERROR_WORK_FAILED, with the reason, if none can be named. Since 0.2. */
GPT_API gpt_status gpt_bench_best(const gpt_bench_result* results, size_t count, size_t* index);

typedef int32_t gpt_bench_claim;
enum {
  /* Fails on GPT_VERDICT_SLOWER. While undecided, it fails if the ratio is 1.5 times what the
   * tolerance allows or, with too few rounds for a verdict, if every round was slower. */
  GPT_CLAIM_NOT_SLOWER = 0,
  GPT_CLAIM_FASTER = 1 /* fails on any verdict but GPT_VERDICT_FASTER */
};

typedef struct {
  size_t size;
  int32_t passed;   /* 1 or 0 */
  char reason[256]; /* why it failed; after a pass, a doubt worth a warning, or "" */
} gpt_bench_ruling;

/* For a regression test: whether a candidate's result bears out a claim against `baseline`, the
 * first result of the same bench. Every claim fails if either was not measured, or if a lost
 * gate leaves the verdict open. */
GPT_API gpt_status gpt_bench_judge(const gpt_bench_result* candidate,
                                   const gpt_bench_result* baseline, gpt_bench_claim claim,
                                   gpt_bench_ruling* ruling);

typedef int32_t gpt_bench_layout;
enum {
  GPT_BENCH_AS_TEXT = 0,       /* each result in a few lines, with its flags in words */
  GPT_BENCH_AS_COMPARISON = 1, /* a table with the ratios and verdicts of whole comparisons */
  GPT_BENCH_AS_TABLE = 2,      /* a table of unrelated results, such as a sweep's */
  GPT_BENCH_AS_JSON = 3        /* what Google Benchmark's tools read; cpu_time is host_ns */
};

/* Lays out an array of results, which may come from several benches or be copies of your own.
 * `*length` is the whole text's, without its terminator. As with snprintf, the text is cut to fit
 * `capacity`, and `buffer` may be NULL if that is 0. */
GPT_API gpt_status gpt_bench_format(const gpt_bench_result* results, size_t count,
                                    gpt_bench_layout layout, char* buffer, size_t capacity,
                                    size_t* length);

/* Writes results as GPT_BENCH_AS_JSON, by the rule for every file of this library: `path` may hold
 * "{rank}", "{pid}" and "{host}", and end in ".gz", and only earlier results are replaced, and only
 * by a whole file. If $GPUTIMER_BENCH_DIR names a folder, every bench saves itself there when it is
 * done. Since 0.2. */
GPT_API gpt_status gpt_bench_save(const gpt_bench_result* results, size_t count, const char* path);

/* Reads a file of results, or all those in a folder, as a bench that is done. Since 0.2. */
GPT_API gpt_status gpt_bench_load(const char* path, gpt_bench* out);

typedef struct {
  size_t size;
  int32_t passed;  /* 0 if a benchmark is slower, has failed or is gone */
  int32_t settled; /* 0 if further runs of both sides are worth making */
  size_t length;   /* of the whole table, as for gpt_bench_format */
} gpt_bench_change;

/* Compares two versions of a program by their results, which are matched by name, and writes a
 * table. Each process counts as one run. A NaN `tolerance` asks for the default: 5%, or 25% with
 * fewer than five runs a side. Since 0.2. */
GPT_API gpt_status gpt_bench_compare_runs(const gpt_bench_result* before, size_t before_count,
                                          const gpt_bench_result* after, size_t after_count,
                                          double tolerance, char* buffer, size_t capacity,
                                          gpt_bench_change* change);

/* Static strings, or NULL for an unknown value: a flag's name, such as "no_work"; what it means
 * and what to do; and a verdict's name, such as "faster". */
GPT_API const char* gpt_bench_flag_name(uint32_t flag);
GPT_API const char* gpt_bench_flag_advice(uint32_t flag);
GPT_API const char* gpt_verdict_name(gpt_verdict verdict);

#ifdef __cplusplus
}
#endif

#endif
