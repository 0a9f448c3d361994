// Traces for Perfetto. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_TRACE_HPP
#define GPUTIMER_TRACE_HPP

#include <vector>

#include "base.hpp"

namespace gputimer {

// Streams the regions of every timer to a file while it lives. A process has one at a time.
class [[nodiscard]] Trace {
 public:
  // "{rank}", "{pid}" and "{host}" in the path are filled in.
  explicit Trace(const std::filesystem::path& path) {
    detail::must(gpt_trace_start(detail::utf8(path).c_str()));
  }
  Trace(Trace&& other) noexcept : running_(std::exchange(other.running_, false)) {}
  Trace& operator=(Trace&& other) noexcept {
    Trace taken(std::move(other));
    std::swap(running_, taken.running_);
    return *this;
  }
  ~Trace() {
    if (running_) gpt_trace_stop(nullptr, nullptr);
  }

  // Waits for the regions that have ended. Unlike the destructor, it reports a failed write.
  void stop() {
    if (std::exchange(running_, false)) detail::must(gpt_trace_stop(nullptr, nullptr));
  }

  // Lets `merge` align different hosts. It calls `barrier`, a barrier of all ranks, twice: to
  // gather them, and then to time it.
  template <class Barrier>
  static void sync(Barrier&& barrier) {
    barrier();
    const int64_t before_ns = gpt_now_ns();
    barrier();
    detail::must(gpt_trace_sync(before_ns, gpt_now_ns()));
  }

  // Joins traces into one timeline. `flags` may be GPT_MERGE_ANY_JOB.
  static gpt_trace_alignment merge(const std::vector<std::filesystem::path>& paths,
                                   const std::filesystem::path& output, uint64_t flags = 0) {
    std::vector<std::string> texts(paths.size());
    std::vector<const char*> pointers(paths.size());
    for (size_t index = 0; index < paths.size(); ++index) {
      texts[index] = detail::utf8(paths[index]);
      pointers[index] = texts[index].c_str();
    }
    auto alignment = detail::sized<gpt_trace_alignment>();
    detail::must(gpt_trace_merge_with(pointers.data(), pointers.size(),
                                      detail::utf8(output).c_str(), flags, nullptr, nullptr,
                                      &alignment));
    return alignment;
  }

 private:
  bool running_ = true;
};

}  // namespace gputimer

#endif
