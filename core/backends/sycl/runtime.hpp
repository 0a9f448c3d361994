// SYCL's header, and the way from its exceptions to results.
#pragma once

#include <string_view>
#include <sycl/sycl.hpp>

#include "core/backends/support.hpp"

namespace gpt::backend::dpcpp {

inline Result as_result(const sycl::exception& failure) noexcept {
  if (failure.code() == sycl::errc::memory_allocation) {
    return error(GPT_ERROR_OUT_OF_MEMORY, "SYCL ran out of memory (%s); free some and try again",
                 failure.what());
  }
  // SYCL has no code for this, but DPC++ names the driver's.
  if (std::string_view(failure.what()).find("DEVICE_LOST") != std::string_view::npos) {
    return error(GPT_ERROR_DEVICE_LOST, "the SYCL device is lost (%s); make a new context",
                 failure.what());
  }
  return error(GPT_ERROR_RUNTIME,
               "a SYCL call failed (%s); run with SYCL_UR_TRACE=2 to see the driver's calls",
               failure.what());
}

// Runs code that calls SYCL.
template <class Body>
Result guarded(Body&& body) noexcept {
  return contained([&]() -> Result {
    try {
      return body();
    } catch (const sycl::exception& failure) {
      return as_result(failure);
    }
  });
}

inline Result require_profiling(const sycl::queue& queue) {
  if (queue.has_property<sycl::property::queue::enable_profiling>()) return ok;
  return {GPT_ERROR_NO_PROFILING,
          "the SYCL queue takes no timestamps; make it with "
          "sycl::property::queue::enable_profiling (in dpctl, property=\"enable_profiling\")"};
}

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

// An in-order queue with profiling. Its errors are dropped, since by default they end the process.
inline sycl::queue private_queue(const sycl::context& context, const sycl::device& device) {
  return {context,
          device,
          [](const sycl::exception_list&) {},
          {sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()}};
}

// `ordinal` is -1 for a device that was reached through the application's queue.
Device* open_device(const sycl::context& context, const sycl::device& device, int32_t ordinal);

}  // namespace gpt::backend::dpcpp
