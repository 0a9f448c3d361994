#include "core/backends/events/backend.hpp"
#include "core/backends/hip/context.hpp"

using HipBackend =
    gpt::backend::events::EventBackend<gpt::backend::hip::Runtime, gpt::backend::hip::Context>;

GPT_DEFINE_MODULE(HipBackend)
