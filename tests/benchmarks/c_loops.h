#pragma once

#include "gputimer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Uses a feature, named as in c_loops.c, `calls` times. */
__attribute__((visibility("default"))) void c_loop(const char* feature, gpt_timer timer,
                                                   int64_t calls);

#ifdef __cplusplus
}
#endif
