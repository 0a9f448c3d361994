#pragma once

#include "gputimer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Uses a feature, named as in c_loops.c, `calls` times. */
__attribute__((visibility("default"))) void c_loop(const char* feature, gpt_timer timer,
                                                   int64_t calls);

/* The process's queue on PoCL. */
__attribute__((visibility("default"))) void* c_opencl_queue(void);

#ifdef __cplusplus
}
#endif
