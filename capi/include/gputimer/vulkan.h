/* Timers on Vulkan. Include <gputimer.h>, not this file. No Vulkan header is needed.
 *
 * The library writes timestamps into your command buffers, which are the `stream` of the calls
 * ending in _on, and never submits anything. Record a command buffer afresh for each submission,
 * or put its regions between gpt_vulkan_begin_reusable and gpt_vulkan_end_reusable. */
#ifndef GPUTIMER_VULKAN_H
#define GPUTIMER_VULKAN_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any function pointer, as PFN_vkVoidFunction is. */
typedef void (*gpt_vulkan_function)(void);

/* The `stream` of gpt_timer_create("vulkan", ...). Zero it first. It is copied, and its handles
 * are borrowed: destroy the timer after the device is idle, and before vkDestroyDevice. */
typedef struct {
  size_t size;
  gpt_vulkan_function get_instance_proc_addr; /* your loader's vkGetInstanceProcAddr */
  void* instance;                             /* VkInstance */
  void* physical_device;                      /* VkPhysicalDevice */
  void* device;                               /* VkDevice */
  uint32_t queue_family;                      /* the family that the command buffers go to */
  /* Set it to 1 if `device` was made with the hostQueryReset feature; Vulkan has no call that
   * tells. Without it, only the regions of reusable command buffers can be timed. */
  uint32_t host_query_reset;
  /* A timestamp takes one query for each view of a multiview render pass. 0 allows for as many
   * views as the device has; a smaller number, such as 1 without multiview, saves memory. */
  uint32_t max_views;
  /* A command buffer may never be submitted, so a wait without a limit fails after this many
   * milliseconds. 0 means 10 seconds. */
  uint32_t longest_wait_ms;
} gpt_vulkan_target;

/* The regions between these two calls are measured at every submission of the command buffer, which
 * may be primary or secondary. Make both outside a render pass, once in a recording. There is room
 * for `regions` regions (0: 64; at most 4096), and more are counted as dropped. Points are refused.
 * The second call records a dispatch, so bind your compute pipeline and sets again after it. */
GPT_API gpt_status gpt_vulkan_begin_reusable(gpt_timer timer, void* command_buffer,
                                             uint32_t regions);
GPT_API gpt_status gpt_vulkan_end_reusable(gpt_timer timer, void* command_buffer);

/* Says that a command buffer is not running, and that what it holds will not be submitted: call it
 * when you reset, free or drop one without submitting it. Its pending points then give
 * GPT_ERROR_NOT_RECORDED at once, its pending regions are counted as dropped, and its queries are
 * reused. Whatever the device has reached keeps its time, so the call is harmless after a finished
 * submission. NULL stands for every command buffer. Timers with equal targets share the effect. */
GPT_API gpt_status gpt_vulkan_discard(gpt_timer timer, void* command_buffer);

#ifdef __cplusplus
}
#endif

#endif
