#include "core/backends/cuda/context.hpp"
#include "core/backends/events/backend.hpp"

using CudaBackend =
    gpt::backend::events::EventBackend<gpt::backend::cuda::Driver, gpt::backend::cuda::Context>;

GPT_DEFINE_MODULE(CudaBackend)
