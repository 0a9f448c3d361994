#include "capi/boundary.hpp"
#include "core/regions/life_cycle.hpp"
#include "core/trace/merge.hpp"
#include "core/trace/recording.hpp"

using namespace gpt;
using namespace gpt::capi;

gpt_status gpt_trace_start(const char* path) {
  return guarded([&] { regions::start_trace(&required(path, "path")); });
}

gpt_status gpt_trace_stop(gpt_progress progress, void* context) {
  return guarded([&] { regions::stop_trace({progress, context}); });
}

gpt_status gpt_trace_sync(int64_t before_ns, int64_t after_ns) {
  return guarded([&] { trace::add_barrier(before_ns, after_ns); });
}

gpt_status gpt_trace_merge(const char* const* paths, size_t count, const char* output,
                           gpt_progress progress, void* context, gpt_trace_alignment* alignment) {
  return gpt_trace_merge_with(paths, count, output, 0, progress, context, alignment);
}

gpt_status gpt_trace_merge_with(const char* const* paths, size_t count, const char* output,
                                uint64_t flags, gpt_progress progress, void* context,
                                gpt_trace_alignment* alignment) {
  return guarded([&] {
    if (alignment) common_size(alignment, "alignment");
    std::vector<std::string> inputs;
    for (size_t index = 0; index < count; ++index) {
      inputs.emplace_back(&required((&required(paths, "paths"))[index], "a path"));
    }
    const gpt_trace_alignment found = trace::merge(inputs, &required(output, "output"),
                                                   merges_any_job(flags), {progress, context});
    if (alignment) write_sized(alignment, "alignment", found);
  });
}
