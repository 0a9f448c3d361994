/* Versions, statuses, errors and the host clock. Include <gputimer.h>, not this file. */
#ifndef GPUTIMER_BASE_H
#define GPUTIMER_BASE_H

#include <stddef.h>
#include <stdint.h>

#define GPT_VERSION_MAJOR 0
#define GPT_VERSION_MINOR 1
#define GPT_VERSION_PATCH 0
#define GPT_VERSION (GPT_VERSION_MAJOR * 1000000 + GPT_VERSION_MINOR * 1000 + GPT_VERSION_PATCH)

#if defined(_WIN32) && defined(GPT_BUILDING_LIBRARY)
#define GPT_API __declspec(dllexport)
#elif defined(_WIN32)
#define GPT_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
/* Skipping the PLT saves a jump, which shows in a call that takes a few nanoseconds. */
#define GPT_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define GPT_API __attribute__((visibility("default")))
#else
#define GPT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Zero is success, GPT_NOT_READY is an answer, and errors are negative. Values are never reused. */
typedef int32_t gpt_status;

enum {
  GPT_OK = 0,
  GPT_NOT_READY = 1,                  /* the device has not got there yet */
  GPT_ERROR_INVALID_ARGUMENT = -1,    /* a null pointer, or a value out of range */
  GPT_ERROR_INVALID_HANDLE = -2,      /* null, made up, or a handle of another kind */
  GPT_ERROR_STALE_HANDLE = -3,        /* it, or its timer, has been destroyed */
  GPT_ERROR_UNKNOWN_DEVICE = -4,      /* not a device name */
  GPT_ERROR_BACKEND_UNAVAILABLE = -5, /* the module or the vendor's runtime is not installed */
  GPT_ERROR_BAD_MODULE = -6,          /* the module is damaged, or from another release */
  GPT_ERROR_NO_DEVICE = -7,           /* the runtime works, but has no such device */
  GPT_ERROR_NO_PROFILING = -8,        /* the queue or event takes no timestamps */
  GPT_ERROR_UNRELIABLE_DEVICE = -9,   /* the driver's timestamps failed the probe */
  GPT_ERROR_NOT_RECORDED = -10,       /* the point was never recorded, or was cleared */
  GPT_ERROR_DEVICE_MISMATCH = -11,    /* a point, stream or event of another device context */
  GPT_ERROR_CAPTURING = -12,          /* the stream is being captured into a graph */
  GPT_ERROR_WORK_FAILED = -13,        /* a command before the point failed */
  GPT_ERROR_DEVICE_LOST = -14,        /* the device faulted, or its context was reset */
  GPT_ERROR_BAD_TIMESTAMP = -15,      /* the driver gave a time that cannot be true */
  GPT_ERROR_FORKED = -16,             /* the driver was started before this process forked */
  GPT_ERROR_SHUT_DOWN = -17,          /* the process is exiting and the driver may be gone */
  GPT_ERROR_UNSUPPORTED = -18,        /* this backend or device cannot do that */
  GPT_ERROR_OUT_OF_MEMORY = -19,      /* on the host or on the device */
  GPT_ERROR_LIMIT = -20,              /* past a documented limit */
  GPT_ERROR_IO = -21,                 /* a file could not be read or written */
  GPT_ERROR_RUNTIME = -22,            /* any other failure of a vendor call */
  GPT_ERROR_INVALID_STATE = -23,      /* calls made in the wrong order */
  GPT_ERROR_INTERNAL = -24            /* a bug in gputimer */
};

/* The GPT_VERSION of the library that is loaded, which may be newer than this header's. */
GPT_API int32_t gpt_version(void);

/* The same as text, such as "0.1.0". The string is static. */
GPT_API const char* gpt_version_string(void);

/* The constant's name, such as "GPT_NOT_READY". The string is static. */
GPT_API const char* gpt_status_name(gpt_status status);

/* The message of this thread's last failure, or "". It is valid until the thread fails again. */
GPT_API const char* gpt_last_error(void);

/* The host clock in nanoseconds: CLOCK_MONOTONIC, or the performance counter on Windows. */
GPT_API int64_t gpt_now_ns(void);

#ifdef __cplusplus
}
#endif

#endif
