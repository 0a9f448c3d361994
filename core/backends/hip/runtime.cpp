#include "core/backends/hip/runtime.hpp"

#include "core/backends/vendor_library.hpp"

namespace gpt::backend::hip {

#define GPT_HIP_MATCH(Returned, entry, ...) \
  static_assert(requires { static_cast<Returned (*)(__VA_ARGS__)>(::hip##entry); });
GPT_HIP_ENTRIES(GPT_HIP_MATCH)
GPT_HIP_STAMP_ENTRIES(GPT_HIP_MATCH)
#undef GPT_HIP_MATCH

Result Runtime::load() noexcept {
  constexpr const char* cure = "install ROCm 5.2 or later, or import a ROCm build of PyTorch first";
  VendorLibrary library;
  GPT_TRY(library.load(
      "libamdhip64",
      {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"},
      cure));
#define GPT_HIP_FIND(Returned, entry, ...) \
  if (!library.find("hip" #entry, entry))  \
    return error(GPT_ERROR_BACKEND_UNAVAILABLE, "the HIP runtime lacks hip" #entry "; %s", cure);
  GPT_HIP_ENTRIES(GPT_HIP_FIND)
#undef GPT_HIP_FIND
  has_stamp_entries_ = true;
#define GPT_HIP_FIND(Returned, entry, ...) has_stamp_entries_ &= library.find("hip" #entry, entry);
  GPT_HIP_STAMP_ENTRIES(GPT_HIP_FIND)
#undef GPT_HIP_FIND
  return ok;
}

Result Runtime::start(int32_t* device_count) noexcept {
  GPT_TRY(load());
  GPT_TRY(GPT_HIP(*this, RuntimeGetVersion, &version_));
  errors_persist_ = major_version() >= 7;
  GPT_TRY(GPT_HIP(*this, GetDeviceCount, device_count));
  started_ = true;
  return ok;
}

// From ROCm 7 on, a fault on any device becomes the answer to every call, under codes as plain as
// hipErrorInvalidValue. Nothing else makes hipGetDevice fail once the runtime has started.
bool Runtime::is_fault(hipError_t code) const noexcept {
  int ordinal = 0;
  return started_ && major_version() >= 7 && GPT_HIP_CODE(*this, GetDevice, &ordinal) == code;
}

Result Runtime::explain(hipError_t code, const char* called) const noexcept {
  return is_fault(code) ? events::explain_fault(code, GetErrorName(code), called)
                        : events::explain(code, GetErrorName(code), called);
}

void Runtime::describe(char* text, size_t capacity) const noexcept {
  std::snprintf(text, capacity, "HIP runtime %d.%d", major_version(), minor_version());
}

Result Runtime::name_device(int32_t ordinal, char* text, size_t capacity) const noexcept {
  hipDevice_t device = 0;
  GPT_TRY(GPT_HIP(*this, DeviceGet, &device, ordinal));
  return GPT_HIP(*this, DeviceGetName, text, static_cast<int>(capacity), device);
}

Result Runtime::default_place(int32_t ordinal, events::Place* out) const noexcept {
  *out = {nullptr, ordinal};
  return ordinal < 0 ? GPT_HIP(*this, GetDevice, &out->ordinal) : ok;
}

Result Runtime::place_of(void* stream, events::Place* out) const noexcept {
  *out = {nullptr, GetStreamDeviceId(static_cast<hipStream_t>(stream))};
  return out->ordinal >= 0 ? ok : check(hipErrorInvalidHandle, "hipGetStreamDeviceId");
}

}  // namespace gpt::backend::hip
