/* Proof that timing works on a device. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_CHECK_H
#define GPUTIMER_CHECK_H

#include "devices.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  size_t size;
  char backend[16];
  char device_name[128];
  char method[64];
  char truth[64];             /* where `true_ns` comes from */
  double resolution_ns;       /* the smallest step of the device's clock */
  double record_ns;           /* the host's cost of one gpt_record */
  int64_t true_ns;            /* the length of the work */
  int64_t measured_ns;        /* the interval around it, in the try with the least excess */
  int64_t tolerance_ns;       /* how far those two may differ */
  int64_t timestamp_error_ns; /* the median bound of gpt_timestamp_ns; -1 if there is none */
  int64_t timestamp_miss_ns;  /* the most that a timestamp's bound missed the host's reads by */
  int32_t passed;             /* 1 or 0 */
  char failure[256];          /* what did not pass; otherwise "" */
} gpt_check_result;

/* Times work of known length on a stream of the library's own, and compares the two. It takes
 * about a tenth of a second, and up to two more on a busy device.
 *
 * `device` is a `device` of gpt_device_info, or a backend's name for its best device, or NULL for
 * the best device of all. A failed check is GPT_OK with `passed` 0; an error means that the
 * device could not be tried. */
GPT_API gpt_status gpt_check(const char* device, gpt_check_result* result);

#ifdef __cplusplus
}
#endif

#endif
