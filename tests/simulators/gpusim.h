/* Controls a simulated libcuda or libamdhip64. Both export these names.
 *
 * In CMake, link sim_cuda or sim_hip. From Python, load $GPUTIMER_BUILD_DIR/simulators/libcuda.so.1
 * or libamdhip64.so.6 with ctypes before the first timer. The module then finds it in the process.
 *
 * Work takes real time but no processor: its stamps are computed from the scripted durations. An
 * idle stream starts a command when it is queued, so an interval is exact only behind a hold or a
 * gate. Elapsed times pass through float milliseconds, as the vendors' do. A null stream is the
 * default stream of the thread's context, or with none, of device 0's primary one.
 *
 * Kernels that are loaded as PTX are executed: see ptx.hpp. The host
 * sees a store once it is due and some call has looked at its context.
 *
 * These are read from the environment, once:
 *   GPUSIM_VERSION   "13.0" for CUDA and "7.0" for HIP, unless set; for example "11.4" or "5.2"
 *   GPUSIM_DEVICES   2, unless set */
#ifndef GPUTIMER_TESTS_GPUSIM_H
#define GPUTIMER_TESTS_GPUSIM_H

#include <stdint.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* "cuda" or "hip". */
const char* gpusim_backend(void);
/* 1000 * major + 10 * minor. */
int gpusim_version(void);
/* Puts the settings back to their defaults, and zeroes the calls and violations. */
void gpusim_reset(void);

/* ---- Contexts. HIP has only primary ones, and its current context is the current device's. */

void* gpusim_primary_context(int device);
/* May take the address of a destroyed one. */
void* gpusim_context_create(int device);
/* As cuCtxFromGreenCtx gives it. */
void* gpusim_green_context_create(int device);
/* Destroys a context with all that it owns. For a primary one, this is a device reset. */
void gpusim_context_destroy(void* context);
/* Null leaves a CUDA thread with no context. */
void gpusim_set_current(void* context);
void* gpusim_current(void);

/* ---- Streams and events, as the application would make them. */

/* A non-blocking stream in the device's primary context. */
void* gpusim_stream_create(int device);
/* A blocking stream synchronizes with the legacy default stream. */
void* gpusim_stream_create_in(void* context, int blocking);
void gpusim_stream_destroy(void* stream);
/* An event in the stream's context. */
void* gpusim_event_create(void* stream, int timing);
void gpusim_event_record(void* event, void* stream);
void gpusim_event_destroy(void* event);
/* When the device reached a complete event, by gpusim_now_ns. */
int64_t gpusim_event_host_ns(void* event);
/* The runtime's own figure for two complete events. */
float gpusim_event_elapsed_ms(void* start, void* stop);

/* ---- Work. */

/* Queues a kernel. It waits while the stream's launch queue is full. */
void gpusim_launch(void* stream, int64_t ns);
/* A kernel that reads all `bytes` of buffer number `buffer`. It takes `warm_ns` if they are all in
 * the L2 cache, `cold_ns` if none is, and in proportion between. Reads and memsets evict. */
void gpusim_launch_reading(void* stream, int buffer, uint64_t bytes, int64_t warm_ns,
                           int64_t cold_ns);
/* The first launch of kernel number `kernel` in a context loads it, which synchronizes. */
void gpusim_launch_lazily(void* stream, int kernel, int64_t ns);
/* A kernel that makes an illegal access. The context gives an error from then until
 * gpusim_context_destroy, and from ROCm 7 on so does every call on every device. */
void gpusim_launch_fault(void* stream);
void gpusim_synchronize(void* stream);
/* The same, while every other thread's call into the driver blocks. */
void gpusim_synchronize_blocking_driver(void* stream);
/* Holds back whatever is queued on the stream from now on, until gpusim_release ends all holds. */
void gpusim_hold(void* stream);
void gpusim_release(void);

/* ---- Graph capture. */

enum { GPUSIM_CAPTURE_GLOBAL = 0, GPUSIM_CAPTURE_THREAD_LOCAL = 1, GPUSIM_CAPTURE_RELAXED = 2 };
void gpusim_begin_capture(void* stream, int mode);
/* The number of commands captured, records included; -1 if the capture was invalidated. */
int gpusim_end_capture(void* stream);
/* Makes `stream` wait for what `awaited` has captured so far, and so joins it to that capture. */
void gpusim_wait_in_capture(void* stream, void* awaited);
/* The graph of the stream's latest capture. It lasts for good. */
void* gpusim_captured_graph(void* stream);
/* Launches on different streams overlap, as those of two instances do. Under capture, this adds a
 * child graph. */
void gpusim_launch_graph(void* graph, void* stream);
/* This thread's mode. */
int gpusim_capture_mode(void);

/* ---- Settings. */

/* 4 MiB. gputimer reads it once per context, so set it before the first timer there. */
void gpusim_set_cache_bytes(uint64_t bytes);
/* 1024 kernels a stream. */
void gpusim_set_queue_depth(int launches);
/* 0. Host time that a launch spends before its kernel is queued. */
void gpusim_set_launch_cost_ns(int64_t ns);
/* 0. Stream time that each record takes, and so the reading of an empty pair. */
void gpusim_set_record_cost_ns(int64_t ns);
/* 1. The device's clock moves in steps of this, as an A100's does by 1024. gputimer measures the
 * step once per context, so set it before the first timer there. */
void gpusim_set_clock_step_ns(int64_t ns);
/* 0. Every event is stamped wrongly by up to this much, either way. */
void gpusim_set_stamp_noise_ns(int64_t ns);
/* 0. How much faster than the host's clock the device's runs from now on. */
void gpusim_set_drift_ppm(double ppm);
/* 0. The call that queues a wait for a word returns only once the stream has passed it, as on HIP
 * under AMD_SERIALIZE_COPY=3. */
void gpusim_set_stream_waits_block(int block);
/* 1. Whether CUDA tells the buffer id of pinned host memory. */
void gpusim_set_pinned_memory_has_ids(int has_ids);
/* 700. The error after a kernel's fault. ROCm 7 also has 719, 999, 1, 218 and 300. */
void gpusim_set_fault_code(int code);

/* ---- Clocks. */

/* CLOCK_MONOTONIC plus all the time skipped. */
int64_t gpusim_now_ns(void);
/* Skips time: queued work finishes, and the device's clock runs on. In a program that links
 * sim_host_clock, CLOCK_MONOTONIC skips too. Without it, only intervals keep their meaning. */
void gpusim_run_clock_forward(int64_t ns);

/* ---- Faults. */

/* The stream's next record is stamped wrongly by `ns`; a negative one can reverse a pair. */
void gpusim_shift_next_stamp(void* stream, int64_t ns);
/* The nth vendor call from now (1: the next; 0: none) gives `code`, such as 2 or 999. A call that
 * releases or restores something still does so, since its caller has no other way. */
void gpusim_fail_call(int64_t nth, int code);
/* The name of the call that was failed, or "" if it has not come yet. */
const char* gpusim_failed_call(void);

/* ---- Observations. */

/* Calls of one vendor function, such as "cuEventRecord"; with null, of all. None here counts. */
int64_t gpusim_calls(const char* name);
/* Vendor calls that waited, or could have waited, for the device. */
int64_t gpusim_waits(void);
/* Live events, and all live events, streams, allocations and modules, made by vendor calls. */
int64_t gpusim_live_events(void);
int64_t gpusim_live_objects(void);
/* Vendor calls that could crash a real driver, or that ruined a capture; and the latest, or "". */
int64_t gpusim_violations(void);
const char* gpusim_last_violation(void);
/* This thread's slot for hipGetLastError. */
int gpusim_last_error(void);
void gpusim_set_last_error(int code);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
