// Ends the example at the first call that fails.
#pragma once

#include <cuda_runtime.h>
#include <gputimer.h>

#include <cstdio>
#include <cstdlib>

inline void check(gpt_status status) {
  if (status == GPT_OK) return;
  std::fprintf(stderr, "%s\n", gpt_last_error());
  std::exit(1);
}

inline void check_cuda(cudaError_t code) {
  if (code == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorName(code));
  std::exit(1);
}
