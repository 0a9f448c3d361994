/* Reports: snapshots of the regions' statistics. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_REPORT_H
#define GPUTIMER_REPORT_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A snapshot that never changes and outlives its timer. Every string that it gives is valid UTF-8,
 * and lasts until gpt_report_destroy. An id of 0 is the null report. */
typedef struct {
  uint64_t id;
} gpt_report;

/* Called now and then during a long call, with the share done so far, from 0 to 1. A result other
 * than 0 cancels the call, which then gives GPT_NOT_READY. */
typedef int32_t (*gpt_progress)(void* context, double done);

/* Bits of gpt_report_options.flags. */
enum {
  GPT_REPORT_NO_WAIT = 1, /* leave out what the device has not reached, and count it as pending */
  GPT_REPORT_RESET = 2    /* start afresh; open and pending regions go into the next report */
};

/* All zeros but for `size` waits without limit and does not reset, as does passing NULL. */
typedef struct {
  size_t size;
  uint64_t flags;
  int64_t timeout_ns;    /* above 0: after this long, go on as with GPT_REPORT_NO_WAIT */
  gpt_progress progress; /* called while waiting; may be NULL */
  void* context;
} gpt_report_options;

/* The regions of one timer, from all threads. */
GPT_API gpt_status gpt_timer_report(gpt_timer timer, const gpt_report_options* options,
                                    gpt_report* out);

/* The regions of every timer, destroyed ones included. Each device has rows of its own. */
GPT_API gpt_status gpt_process_report(const gpt_report_options* options, gpt_report* out);

/* Takes the timer's oldest step, or gives GPT_NOT_READY unless one has ended and the device has
 * finished it. Never waits; after a report that waited, every ended step is ready. */
GPT_API gpt_status gpt_step_collect(gpt_timer timer, gpt_report* out);

/* Joins the reports of several ranks. Paths are matched by name and backend, so "cuda:0" and
 * "cuda:1" meet as "cuda". Unless each report has a rank of its own, positions serve as ranks.
 * Reports from gpt_report_load are refused if they hold the same measurements, or are from
 * different jobs. */
GPT_API gpt_status gpt_report_merge(const gpt_report* reports, size_t count, gpt_report* out);

/* Bits of a merge's `flags`. */
enum { GPT_MERGE_ANY_JOB = 1 /* accept files of different jobs */ };

GPT_API gpt_status gpt_report_merge_with(const gpt_report* reports, size_t count, uint64_t flags,
                                         gpt_report* out);

/* Gives this process's rank and the size of its job, in place of the launcher's environment.
 * `size` may be 0 for unknown. Later reports and file names use them, as does a running trace. */
GPT_API gpt_status gpt_set_rank(int32_t rank, int32_t size);

/* Brings the trace and the file of GPUTIMER_REPORT up to date, as the end of the process would.
 * Call it before _exit, exec or MPI_Abort. It waits at most 2 s for the device. */
GPT_API gpt_status gpt_flush(void);

/* Null succeeds. */
GPT_API gpt_status gpt_report_destroy(gpt_report report);

/* Why a region was not measured: an index into `dropped_by`. */
enum {
  GPT_DROP_BACKLOG = 0,  /* the device was GPT_MAX_BACKLOG regions behind, or a trace's disk was */
  GPT_DROP_CAPTURE = 1,  /* it was captured, and its replays cannot be timed or told apart */
  GPT_DROP_REVERSED = 2, /* the device stamped its end before its start */
  GPT_DROP_FAULT = 3,    /* the device or its driver failed, or memory ran out */
  GPT_DROP_UNFINISHED = 4, /* abandoned, never submitted, or open when its timer was destroyed */
  GPT_DROP_PATHS = 5,      /* the timer already had GPT_MAX_PATHS paths */
  GPT_DROP_NESTING = 6,    /* it was past GPT_MAX_DEPTH or GPT_MAX_OPEN_REGIONS */
  GPT_DROP_REASONS = 8     /* the length of `dropped_by` */
};

/* A reason as one word, such as "capture"; NULL for a number that names none. */
GPT_API const char* gpt_drop_name(int32_t reason);

typedef struct {
  size_t size;
  size_t rows;
  uint64_t open;    /* regions that had not ended */
  uint64_t pending; /* regions that had ended, but that the device had not reached */
  uint64_t dropped; /* regions that will never be measured */
  uint64_t dropped_by[GPT_DROP_REASONS];
  const char* fault;      /* the message of the latest fault, or "" */
  const char* host;       /* "" in a merged report */
  int32_t rank;           /* from the launcher, or gpt_set_rank; -1 if unknown, or merged */
  int32_t ranks;          /* how many reports were merged into this one; 0 if it is not merged */
  int32_t is_step;        /* 1 for a report from gpt_step_collect */
  int64_t step;           /* its number */
  uint64_t steps_dropped; /* steps lost just before it, because they were not collected */
  const char* open_names; /* the innermost open regions, such as "step/solve, load"; or "" */
} gpt_report_info;

GPT_API gpt_status gpt_report_get_info(gpt_report report, gpt_report_info* info);

/* One path on one device. Where `count` is 0, so is every time. */
typedef struct {
  size_t size;
  const char* name;   /* a byte that is not UTF-8, or is 0, appears as \xNN */
  const char* device; /* "cpu", "cuda:0", "opencl", ... */
  int64_t parent;     /* the parent's row; -1 at the top */
  int32_t depth;      /* 0 at the top */
  uint64_t count;
  int64_t total_ns;
  int64_t self_ns; /* the total less the time in which its children ran */
  int64_t min_ns;
  int64_t max_ns;
  double mean_ns;
  double stddev_ns;
  int64_t p50_ns; /* percentiles are within 1% */
  int64_t p90_ns;
  int64_t p99_ns;
  int64_t host_ns; /* the host's total from begin to end; near `total_ns` in launch-bound code */
  double bytes;
  double flops;
  double gb_per_s; /* over the regions that gave bytes; 0 if none did */
  double tflop_per_s;
  uint64_t dropped;
  uint64_t dropped_by[GPT_DROP_REASONS];
  /* In a merged report: how `total_ns` is spread over the ranks that measured this path. */
  int32_t ranks;
  int32_t slowest_rank; /* -1 if `ranks` is 0, or if it is unknown */
  int64_t rank_min_ns;
  double rank_mean_ns;
  int64_t rank_max_ns;
  /* How many of `count` were replays of a graph or command buffer. They add nothing to `host_ns`.
   */
  uint64_t replayed;
} gpt_report_row;

/* Rows come as a tree is printed: each is followed by its children, in order of first use. */
GPT_API gpt_status gpt_report_get_row(gpt_report report, size_t index, gpt_report_row* row);

/* The row of a path of `depth` names, outermost first; `*index` is -1 if there is none. `lengths`
 * may be NULL for terminated names, and `device` may be NULL unless two devices have the path. */
GPT_API gpt_status gpt_report_find(gpt_report report, const char* device, const char* const* names,
                                   const size_t* lengths, size_t depth, int64_t* index);

/* Any percentile of a row, from 0 to 100, within 1%. */
GPT_API gpt_status gpt_report_percentile(gpt_report report, size_t index, double percent,
                                         int64_t* ns);

typedef int32_t gpt_format;
enum {
  GPT_FORMAT_BY_NAME = -1, /* for gpt_report_save: as the path ends in .txt, .json, .csv or .html */
  GPT_FORMAT_TABLE = 0,    /* an aligned tree, for a terminal or a log */
  GPT_FORMAT_JSON = 1,     /* everything; the one format that can be read back */
  GPT_FORMAT_CSV = 2,
  GPT_FORMAT_HTML = 3
};

/* The report as terminated text, which the report owns. `length` may be NULL. */
GPT_API gpt_status gpt_report_format(gpt_report report, gpt_format format, const char** text,
                                     size_t* length);

/* Writes that text to a file. Every file follows one rule, which docs/files.md has in full:
 * - Paths are UTF-8. "{rank}", "{pid}", "{host}" and a leading "~" are filled in.
 * - A name that ends in ".gz" is compressed.
 * - An older file stays whole if writing fails, and one of another kind is never replaced.
 * - No file of another process of the same job is lost. */
GPT_API gpt_status gpt_report_save(gpt_report report, gpt_format format, const char* path);

/* Reads GPT_FORMAT_JSON, as gathered from other ranks. Damaged text gives GPT_ERROR_IO. */
GPT_API gpt_status gpt_report_parse(const char* json, size_t length, gpt_report* out);

/* Reads a saved JSON report, or summarizes a trace. Either may be in gzip. `progress` may be NULL.
 */
GPT_API gpt_status gpt_report_load(const char* path, gpt_progress progress, void* context,
                                   gpt_report* out);

#ifdef __cplusplus
}
#endif

#endif
