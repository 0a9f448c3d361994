/* Regions: named, nested timers that never wait. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_REGIONS_H
#define GPUTIMER_REGIONS_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An open region. A timer that is switched off gives the null region, with id 0, and every call
 * accepts that and does nothing. */
typedef struct {
  uint64_t id;
} gpt_region;

enum {
  /* Past this, a begin gives GPT_ERROR_LIMIT. */
  GPT_MAX_NAME_BYTES = 4096,
  /* Past these, regions or steps are dropped, and the report counts them. */
  GPT_MAX_DEPTH = 1024,
  GPT_MAX_OPEN_REGIONS = 262144, /* per timer and thread; a begin then gives the null region */
  GPT_MAX_PATHS = 262144,        /* per timer */
  GPT_MAX_BACKLOG = 65536,       /* ended regions that the device has yet to reach, per thread */
  GPT_MAX_STEP_ROWS = 262144     /* steps not yet collected, plus the paths in each */
};

/* Opens a region on the timer's stream, under the innermost open region of the same timer and
 * thread. The name is copied, and may be any text but "". Never waits.
 *
 * If the parent ends first, the region was not its child. It is counted beside that parent, and
 * later regions nest under it only if they name it.
 *
 * On a CUDA or HIP stream under graph capture, and in a reusable Vulkan command buffer, the region
 * is measured at every replay. There, and in any command buffer, it nests only under regions that
 * began in the same one.
 *
 * A region that cannot be measured (a full backlog, a device fault) still opens and ends with
 * GPT_OK, and the report counts it. */
GPT_API gpt_status gpt_region_begin(gpt_timer timer, const char* name, gpt_region* out);

/* The same with a name of `length` bytes, which needs no terminator. */
GPT_API gpt_status gpt_region_begin_n(gpt_timer timer, const char* name, size_t length,
                                      gpt_region* out);

/* The same on another stream of the timer's device context, or in a Vulkan command buffer.
 * A CUDA or HIP stream must live until the region ends. */
GPT_API gpt_status gpt_region_begin_on(gpt_timer timer, const char* name, void* stream,
                                       gpt_region* out);

/* Bits of gpt_region_options.flags. */
enum {
  GPT_REGION_ON_STREAM = 1, /* use `stream` even if it is NULL, a default stream */
  GPT_REGION_AT_TOP = 2     /* nest under nothing, unless `parent` is given */
};

/* All zeros but for `size` gives what gpt_region_begin does. */
typedef struct {
  size_t size;
  uint64_t flags;
  void* stream;      /* as in gpt_region_begin_on */
  gpt_region parent; /* a region of the same timer, from any thread; if it has ended, the top */
  uint64_t task;     /* not 0: nest among the regions of this coroutine, not of this thread */
  double bytes;      /* as in gpt_region_add_work */
  double flops;
} gpt_region_options;

/* Every way to open a region. `options` may be NULL. */
GPT_API gpt_status gpt_region_begin_with(gpt_timer timer, const char* name, size_t length,
                                         const gpt_region_options* options, gpt_region* out);

/* Ends the region on the stream where it began. Any thread may do so, in any order, except that a
 * region on a per-thread default stream ends on its own thread. Never waits. */
GPT_API gpt_status gpt_region_end(gpt_region region);

/* The same on another stream, such as a later Vulkan command buffer. */
GPT_API gpt_status gpt_region_end_on(gpt_region region, void* stream);

/* Closes a region whose end will never come, without a mark. It counts as dropped, unfinished. */
GPT_API gpt_status gpt_region_abandon(gpt_region region);

/* Ends the region and opens the next, with the same parent and stream, on one shared mark: no time
 * falls between the two. On failure the first stays open. */
GPT_API gpt_status gpt_region_lap(gpt_region region, const char* name, gpt_region* out);
GPT_API gpt_status gpt_region_lap_n(gpt_region region, const char* name, size_t length,
                                    gpt_region* out);

/* Adds to the bytes moved and the operations done in an open region, for the report's rates. */
GPT_API gpt_status gpt_region_add_work(gpt_region region, double bytes, double flops);

/* The region that a begin would nest under: the innermost open one of this thread, or of `task` if
 * that is not 0. With none, it is the null region. Its opener still ends it. */
GPT_API gpt_status gpt_region_current(gpt_timer timer, uint64_t task, gpt_region* out);

/* Switches the timer's regions on or off; open ones end as usual, and points always work.
 * While it is off, a begin looks at no name, stream, parent or work, and cannot fail for them.
 * With GPUTIMER_REGIONS=off in the environment, every timer stays off. */
GPT_API gpt_status gpt_timer_set_enabled(gpt_timer timer, int32_t enabled);
GPT_API gpt_status gpt_timer_get_enabled(gpt_timer timer, int32_t* enabled);

/* Opens a step, and ends the one before. The timer's regions that end during a step, on any
 * thread, also count towards that step's own report: see gpt_step_collect. Neither call waits. */
GPT_API gpt_status gpt_step_begin(gpt_timer timer, int64_t number);
GPT_API gpt_status gpt_step_end(gpt_timer timer);

#ifdef __cplusplus
}
#endif

#endif
