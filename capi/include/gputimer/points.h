/* Points: places in a stream, and the time between them. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_POINTS_H
#define GPUTIMER_POINTS_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A place in a stream. It can be recorded any number of times. An id of 0 is the null point. */
typedef struct {
  uint64_t id;
} gpt_point;

/* Makes a point that is not yet recorded. Points are pooled, so this is cheap. */
GPT_API gpt_status gpt_point_create(gpt_timer timer, gpt_point* out);

/* Does not wait, even if the point is pending. Null succeeds. */
GPT_API gpt_status gpt_point_destroy(gpt_point point);

/* Makes the point unrecorded again, and lets go of any adopted event. */
GPT_API gpt_status gpt_point_clear(gpt_point point);

/* Places the point behind the work queued so far on its timer's stream. Never waits.
 * The latest record wins, and a failed one clears the point. On an out-of-order queue the mark is
 * a barrier. On a stream under graph capture: GPT_ERROR_CAPTURING, and the capture is unharmed. */
GPT_API gpt_status gpt_record(gpt_point point);

/* The same on another stream of the timer's device context. */
GPT_API gpt_status gpt_record_on(gpt_point point, void* stream);

/* GPT_OK if the device has reached the point, GPT_NOT_READY if not yet. Never waits. */
GPT_API gpt_status gpt_query(gpt_point point);

/* Waits until the device reaches the point, or gives GPT_NOT_READY after `timeout_ns`.
 * A negative timeout means no limit but gpt_timer_info.longest_wait_ns. Other threads are not held
 * up. */
GPT_API gpt_status gpt_wait(gpt_point point, int64_t timeout_ns);

/* Waits for both points, then gives the device time from `start` to `stop`, idle gaps included.
 * It is negative if `stop` came first. The points may belong to two timers of one device context;
 * across contexts, compare their gpt_timestamp_ns. */
GPT_API gpt_status gpt_elapsed_ns(gpt_point start, gpt_point stop, int64_t* ns);

/* The same, but gives GPT_NOT_READY instead of waiting. */
GPT_API gpt_status gpt_try_elapsed_ns(gpt_point start, gpt_point stop, int64_t* ns);

/* When the device reached the point, on gpt_now_ns's clock: the truth is within `*ns` plus or
 * minus `*error_ns`, which may be NULL. GPT_NOT_READY while the point is pending.
 * The bound widens with the time between the point and its first reading, so read it soon.
 * For a duration, gpt_elapsed_ns is more exact than a difference of timestamps. */
GPT_API gpt_status gpt_timestamp_ns(gpt_point point, int64_t* ns, int64_t* error_ns);

/* Which end of an adopted event's command the point stands for. A CUDA or HIP event is an
 * instant, so both mean the same there. */
typedef int32_t gpt_edge;
enum { GPT_EDGE_START = 0, GPT_EDGE_END = 1 };

typedef int32_t gpt_ownership;
enum {
  GPT_BORROWED = 0, /* you release the event; a CUDA or HIP one must outlive the point's use */
  GPT_OWNED = 1     /* the point releases it, provided that the call succeeded */
};

/* Makes the point stand for one edge of a native event (cl_event, cudaEvent_t, hipEvent_t or
 * sycl::event*) in place of a record. Both edges of a kernel's own event time that kernel exactly.
 * A failure clears the point. */
GPT_API gpt_status gpt_point_adopt(gpt_point point, void* event, gpt_edge edge,
                                   gpt_ownership ownership);

/* The native event behind a recorded point, for the vendor's own calls. It is borrowed, and valid
 * until the point is recorded again, cleared or destroyed. */
GPT_API gpt_status gpt_point_native(gpt_point point, void** event);

#ifdef __cplusplus
}
#endif

#endif
