/* Devices, and the timers made on them. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_DEVICES_H
#define GPUTIMER_DEVICES_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A device and its default stream. An id of 0 is the null timer. */
typedef struct {
  uint64_t id;
} gpt_timer;

/* Makes a timer. `device` ignores letter case, and decides what `stream` is:
 *
 *   "cpu"              NULL
 *   "cuda", "cuda:1"   a cudaStream_t, borrowed; NULL is that, or the current, device's default
 *   "hip", "hip:1"     a hipStream_t, likewise
 *   "opencl"           a cl_command_queue with CL_QUEUE_PROFILING_ENABLE, retained
 *   "sycl"             a sycl::queue* with enable_profiling, copied
 *   "vulkan"           a gpt_vulkan_target*; command buffers go to the _on calls
 *
 * The first timer on an OpenCL or SYCL context probes the driver's timestamps on a private queue,
 * and waits for a busy device. On CUDA and HIP it tries the clock for a millisecond. Later timers
 * are cheap. A missing device is an error: you never get a host timer in its place. */
GPT_API gpt_status gpt_timer_create(const char* device, void* stream, gpt_timer* out);

/* Does not wait. The timer's points go stale, and can still be destroyed. Null succeeds. */
GPT_API gpt_status gpt_timer_destroy(gpt_timer timer);

/* Bits of gpt_timer_info.capabilities. */
enum {
  GPT_CAN_TIMESTAMP = 1,   /* gpt_timestamp_ns */
  GPT_CAN_ADOPT = 2,       /* gpt_point_adopt and gpt_point_native */
  GPT_CAN_RECORD_ON = 4,   /* gpt_record_on with other streams */
  GPT_CAN_SUBMIT = 8,      /* the library can queue work of its own */
  GPT_CAN_GATE = 16,       /* the stream can be held until the work is queued */
  GPT_CAN_FLUSH_CACHE = 32 /* the device's cache can be overwritten */
};

typedef struct {
  size_t size;
  char backend[16];      /* "cpu", "cuda", ... */
  char device_name[128]; /* as the vendor gives it */
  char method[64];       /* what takes the timestamps */
  int32_t ordinal;       /* the N of "cuda:N"; -1 where the stream alone names the device */
  uint32_t capabilities; /* GPT_CAN_* bits */
  double resolution_ns;  /* the smallest step of the device's clock */
  uint64_t cache_bytes;  /* the last-level cache; 0 if unknown */
  /* Where a point may never be submitted, as on Vulkan, a wait without a limit fails after this
   * long, and a loop that polls should too. 0 elsewhere. */
  int64_t longest_wait_ns;
  /* The step of the clock that times replays. 0 until a region has been captured on the device. */
  double replay_resolution_ns;
} gpt_timer_info;

GPT_API gpt_status gpt_timer_get_info(gpt_timer timer, gpt_timer_info* info);

/* A device, or a backend that has none. */
typedef struct {
  size_t size;
  char backend[16];
  char device[32];   /* the name for gpt_timer_create, such as "cuda:1" or "opencl" */
  char name[128];    /* as the vendor gives it; "" for a backend with no device */
  char runtime[128]; /* the platform or driver, with its version */
  int32_t is_gpu;    /* 1 for a GPU or other accelerator, 0 for a device that runs on the CPU */
  gpt_status status; /* GPT_OK, or the error that a timer on it would get */
  char reason[512];  /* with an error: why, and what to install */
} gpt_device_info;

/* Lists the devices afresh and gives the number of entries. This starts every installed driver,
 * and a started driver cannot be used in a child of fork(). Two drivers may also be unable to share
 * a process: GPUTIMER_LIST_BACKENDS in the environment, such as "cuda,hip", limits the list. */
GPT_API gpt_status gpt_device_count(size_t* count);

/* One entry of the latest list. Entry 0 is the CPU. */
GPT_API gpt_status gpt_device_get(size_t index, gpt_device_info* info);

#ifdef __cplusplus
}
#endif

#endif
