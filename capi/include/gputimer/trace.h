/* Traces: every region on one timeline, for Perfetto. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_TRACE_H
#define GPUTIMER_TRACE_H

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of memory for regions that have yet to be written. Once it is full, regions are left
 * out of the trace and counted there; reports still have them. */
enum { GPT_MAX_TRACE_BUFFER = 67108864 };

/* Streams the regions that begin from now on, of every timer, to a file in the Chrome trace format.
 * The path is as for gpt_report_save. A process has one trace at a time; this call takes over from
 * one that GPUTIMER_TRACE started. A program that exits need not stop it, and one that is killed
 * loses at most the last 0.1 s, and the device times that had not been read. */
GPT_API gpt_status gpt_trace_start(const char* path);

/* Waits for the regions that have ended, and closes the file. If any write failed, this gives
 * GPT_ERROR_IO; the statistics are unharmed. With no trace running it succeeds.
 * `progress` may be NULL; cancelling closes the file without the regions still pending. */
GPT_API gpt_status gpt_trace_stop(gpt_progress progress, void* context);

/* Notes the gpt_now_ns readings before and after a barrier of all ranks, by which gpt_trace_merge
 * aligns different hosts. Every rank must make the same calls. With no trace it does nothing.
 * Pass the barrier twice and time the second, as the other languages' ranks do. The first takes up
 * the wait for late ranks, which would otherwise count as error:
 *
 *   MPI_Barrier(world);
 *   const int64_t before_ns = gpt_now_ns();
 *   MPI_Barrier(world);
 *   gpt_trace_sync(before_ns, gpt_now_ns()); */
GPT_API gpt_status gpt_trace_sync(int64_t before_ns, int64_t after_ns);

/* What related the clocks of merged traces. */
enum { GPT_ALIGNED_BY_HOST = 0, GPT_ALIGNED_BY_BARRIER = 1, GPT_ALIGNED_BY_WALL_CLOCK = 2 };

typedef struct {
  size_t size;
  uint64_t events;
  int32_t aligned_by; /* the weakest way that any trace needed */
  int64_t error_ns;   /* the most that a trace may be off against the first; -1 if unknown */
  char summary[256];  /* the same as a sentence */
} gpt_trace_alignment;

/* Joins traces into one timeline at `output`. `progress` and `alignment` may be NULL.
 * A trace that is given twice is refused, as are those of different jobs. */
GPT_API gpt_status gpt_trace_merge(const char* const* paths, size_t count, const char* output,
                                   gpt_progress progress, void* context,
                                   gpt_trace_alignment* alignment);

/* The same with GPT_MERGE_* bits. */
GPT_API gpt_status gpt_trace_merge_with(const char* const* paths, size_t count, const char* output,
                                        uint64_t flags, gpt_progress progress, void* context,
                                        gpt_trace_alignment* alignment);

#ifdef __cplusplus
}
#endif

#endif
