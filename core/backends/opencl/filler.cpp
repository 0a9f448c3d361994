#include "core/backends/opencl/filler.hpp"

#include <algorithm>
#include <cmath>

namespace gpt::opencl {
namespace {

// Not one repeated byte, which hardware may record as a clear instead of writing it.
constexpr cl_uint pattern[4] = {0x9e3779b9, 0x7f4a7c15, 0xf39cc060, 0x5cedc834};
constexpr size_t mebibyte = size_t{1} << 20;

size_t whole_patterns(uint64_t bytes) {
  return std::max<size_t>(bytes / sizeof pattern, 1) * sizeof pattern;
}

Result share_event(cl_event event, Owned<cl_event>& out) {
  GPT_TRY(GPT_CL(clRetainEvent, event));
  out.reset(event);
  return ok;
}

}  // namespace

Filler::Filler(cl_context context, const Description& device) noexcept
    : context_(context),
      largest_buffer_bytes_(device.largest_buffer_bytes),
      work_buffer_bytes_(whole_patterns(
          std::min<uint64_t>((device.is_gpu ? 64 : 16) * mebibyte, largest_buffer_bytes_))),
      bytes_per_ns_(device.is_gpu ? 200 : 5) {}

// On an out-of-order queue, barriers give the fill the place that it has on any other.
Result Filler::fill(Queue& queue, Scratch& scratch, size_t capacity, size_t bytes,
                    cl_event* event) noexcept {
  const std::lock_guard guard(queue.scratch_mutex);
  if (scratch.bytes < capacity) {
    GPT_TRY(GPT_CL_CREATE(scratch.buffer, clCreateBuffer, context_, CL_MEM_READ_WRITE, capacity,
                          nullptr));
    scratch.bytes = capacity;
  }
  if (queue.out_of_order) GPT_TRY(queue.barrier(nullptr));
  return GPT_CL(clEnqueueFillBuffer, queue.get(), scratch.buffer.get(), pattern, sizeof pattern, 0,
                bytes, 0, nullptr, event);
}

Result Filler::touch(Queue& queue, cl_event* event) noexcept {
  return fill(queue, queue.for_marks, sizeof pattern, sizeof pattern, event);
}

Result Filler::work(Queue& queue, int64_t ns, Owned<cl_event>& first,
                    Owned<cl_event>& last) noexcept {
  constexpr double most_fills = 4096;
  const auto capacity = static_cast<double>(work_buffer_bytes_);
  const double total =
      std::clamp(static_cast<double>(ns) * bytes_per_ns(), 1.0, most_fills * capacity);
  const double fills = std::ceil(total / capacity);
  const size_t bytes = whole_patterns(static_cast<uint64_t>(total / fills));

  for (int done = 0; done < static_cast<int>(fills); ++done) {
    cl_event event = nullptr;
    GPT_TRY(fill(queue, queue.for_work, work_buffer_bytes_, bytes, &event));
    last.reset(event);
    if (done == 0) GPT_TRY(share_event(event, first));
  }
  // A short fill is mostly overhead, and says little of the speed.
  if (bytes < mebibyte / 4) return ok;
  const std::lock_guard guard(speed_mutex_);
  sample_bytes_ = bytes;
  return share_event(last.get(), sample_);
}

double Filler::bytes_per_ns() noexcept {
  const std::lock_guard guard(speed_mutex_);
  const Owned<cl_event> sample = std::move(sample_);
  if (Span span; sample && read_span(sample.get(), &span).status == GPT_OK) {
    // In small steps, since a fill may have been interrupted, or its stamps may be false.
    const double seen =
        static_cast<double>(sample_bytes_) / static_cast<double>(span.end - span.start + 1);
    bytes_per_ns_ = std::clamp(std::clamp(seen, bytes_per_ns_ / 2, bytes_per_ns_ * 2), 2.0, 1e4);
  }
  return bytes_per_ns_;
}

Result Filler::flush_cache(Queue& queue, uint64_t bytes) noexcept {
  const size_t size = whole_patterns(std::min(bytes, largest_buffer_bytes_));
  return fill(queue, queue.for_cache, size, size, nullptr);
}

}  // namespace gpt::opencl
