// Times the layers of a decode loop that is captured into a graph, at each of 60 replays.
//   nvcc decode.cu $(pkg-config --cflags --libs gputimer)
#include "checks.hpp"

__global__ void layer(float* state) {
  float& value = state[blockIdx.x * blockDim.x + threadIdx.x];
  value = tanhf(value + 1);
}

int main() {
  constexpr int blocks = 4096;
  constexpr int threads = 256;
  cudaStream_t stream;
  float* state;
  gpt_timer timer;
  check_cuda(cudaStreamCreate(&stream));
  check_cuda(cudaMalloc(&state, blocks * threads * sizeof(float)));
  check_cuda(cudaMemset(state, 0, blocks * threads * sizeof(float)));
  check(gpt_timer_create("cuda", stream, &timer));

  cudaGraph_t graph;
  gpt_region decode, part;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(gpt_region_begin(timer, "decode", &decode));
  for (int depth = 0; depth < 4; ++depth) {
    check(gpt_region_begin(timer, "layer", &part));
    layer<<<blocks, threads, 0, stream>>>(state);
    check(gpt_region_end(part));
  }
  check(gpt_region_end(decode));
  check_cuda(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t instance;
  check_cuda(cudaGraphInstantiateWithFlags(&instance, graph, 0));
  for (int token = 0; token < 60; ++token) check_cuda(cudaGraphLaunch(instance, stream));
  check_cuda(cudaStreamSynchronize(stream));

  gpt_report report;
  const char* table;
  check(gpt_timer_report(timer, nullptr, &report));
  check(gpt_report_format(report, GPT_FORMAT_TABLE, &table, nullptr));
  std::puts(table);
  check(gpt_report_destroy(report));
  check(gpt_timer_destroy(timer));
}
