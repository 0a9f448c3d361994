/* What the C tests need from C++. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void* scripted_stream(void);
void scripted_advance(int64_t ns);
void run_on_another_thread(void (*function)(void));

#ifdef __cplusplus
}
#endif
