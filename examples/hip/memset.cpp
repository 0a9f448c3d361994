// Times work on a HIP stream at several sizes. Kernels are timed in the same way.
//   hipcc memset.cpp $(pkg-config --cflags --libs gputimer)
#include <gputimer.h>
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

static void check(gpt_status status) {
  if (status == GPT_OK) return;
  std::fprintf(stderr, "%s\n", gpt_last_error());
  std::exit(1);
}

static void check_hip(hipError_t code) {
  if (code == hipSuccess) return;
  std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorName(code));
  std::exit(1);
}

int main() {
  constexpr size_t most_bytes = size_t{256} << 20;
  hipStream_t stream;
  void* memory;
  check_hip(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  check_hip(hipMalloc(&memory, most_bytes));

  gpt_timer timer;
  gpt_stopwatch watch;
  gpt_timer_info info{};
  info.size = sizeof info;
  check(gpt_timer_create("hip", stream, &timer));
  check(gpt_timer_get_info(timer, &info));
  check(gpt_stopwatch_create(timer, &watch));
  check_hip(hipMemsetAsync(memory, 0, most_bytes, stream));  // The first one loads its kernel.

  std::printf("hipMemsetAsync on %s\n", info.device_name);
  for (size_t bytes = most_bytes / 16; bytes <= most_bytes; bytes *= 4) {
    int64_t ns;
    check(gpt_stopwatch_start(watch));
    check_hip(hipMemsetAsync(memory, 0, bytes, stream));
    check(gpt_stopwatch_stop(watch));
    check(gpt_stopwatch_ns(watch, &ns));
    std::printf("%4zu MiB %9.1f us\n", bytes >> 20, gpt_ns_to_us(ns));
  }

  check(gpt_stopwatch_destroy(watch));
  check(gpt_timer_destroy(timer));
  check_hip(hipFree(memory));
  check_hip(hipStreamDestroy(stream));
}
