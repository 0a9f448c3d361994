// Scoped regions. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_REGIONS_HPP
#define GPUTIMER_REGIONS_HPP

#include <optional>
#include <string_view>

#include "base.hpp"

namespace gputimer {

struct RegionOptions {
  std::optional<void*> stream;  // another stream of the device context, or a command buffer
  gpt_region parent{};          // an open region of the same timer, from any thread
  bool at_top = false;          // nest under nothing, unless `parent` is given
  uint64_t task = 0;            // not 0: nest within this coroutine, not within the thread
  Work work;
};

// A named, nested timer that ends with its scope and never waits. It may move between threads.
class [[nodiscard]] Region : public detail::Owner<gpt_region> {
 public:
  Region() noexcept = default;

  Region(gpt_timer timer, std::string_view name) {
    detail::must(gpt_region_begin_n(timer, name.data(), name.size(), &handle_));
  }

  Region(gpt_timer timer, std::string_view name, const RegionOptions& options) {
    auto raw = detail::sized<gpt_region_options>();
    raw.flags =
        (options.stream ? GPT_REGION_ON_STREAM : 0) | (options.at_top ? GPT_REGION_AT_TOP : 0);
    raw.stream = options.stream.value_or(nullptr);
    raw.parent = options.parent;
    raw.task = options.task;
    raw.bytes = options.work.bytes;
    raw.flops = options.work.flops;
    detail::must(gpt_region_begin_with(timer, name.data(), name.size(), &raw, &handle_));
  }

  // Ends it early. Unlike the destructor these report a failure, and the region then stays open.
  void end() {
    detail::must(gpt_region_end(handle_));
    handle_ = {};
  }
  void end_on(void* stream) {
    detail::must(gpt_region_end_on(handle_, stream));
    handle_ = {};
  }

  // Closes it without a mark, as when its Vulkan command buffer is no longer being recorded.
  void abandon() noexcept { gpt_region_abandon(disown()); }

  // Ends this region and becomes the next, with no time between the two.
  void lap(std::string_view name) {
    detail::must(gpt_region_lap_n(handle_, name.data(), name.size(), &handle_));
  }

  void add_work(Work work) { detail::must(gpt_region_add_work(handle_, work.bytes, work.flops)); }
};

}  // namespace gputimer

#endif
