// Times a CUDA kernel between two points, beside a host clock that sees only its launch.
//   nvcc saxpy.cu $(pkg-config --cflags --libs gputimer)
#include "checks.hpp"

__global__ void saxpy(int count, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

int main() {
  constexpr int count = 1 << 24;
  constexpr int block = 256;
  cudaStream_t stream;
  float* x;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check_cuda(cudaMalloc(&x, 2 * count * sizeof(float)));
  check_cuda(cudaMemsetAsync(x, 0, 2 * count * sizeof(float), stream));
  const auto launch = [&] { saxpy<<<count / block, block, 0, stream>>>(count, 2, x, x + count); };
  launch();  // The first launch loads the kernel.

  gpt_timer timer;
  gpt_stopwatch watch;
  int64_t ns;
  check(gpt_timer_create("cuda", stream, &timer));
  check(gpt_stopwatch_create(timer, &watch));

  const int64_t before_ns = gpt_now_ns();
  check(gpt_stopwatch_start(watch));
  launch();
  check(gpt_stopwatch_stop(watch));
  const int64_t host_ns = gpt_now_ns() - before_ns;
  check(gpt_stopwatch_ns(watch, &ns));  // The only call that waits.

  check_cuda(cudaGetLastError());
  std::printf("saxpy took %.1f us on the GPU, and %.1f us to queue\n", gpt_ns_to_us(ns),
              gpt_ns_to_us(host_ns));
  check(gpt_stopwatch_destroy(watch));
  check(gpt_timer_destroy(timer));
  check_cuda(cudaFree(x));
  check_cuda(cudaStreamDestroy(stream));
}
