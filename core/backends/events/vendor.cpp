#include "core/backends/events/vendor.hpp"

namespace gpt::backend::events {
namespace {

struct Meaning {
  int first_code;
  int last_code;
  gpt_status status;
  const char* text;
};

constexpr int invalid_value = 1;

constexpr const char* faulted =
    "earlier work has faulted and the device is lost; fix that work, and start the process again";
constexpr const char* mismatched =
    "the driver's library does not match its kernel module or this GPU; install the driver "
    "again, and restart the machine";
constexpr const char* no_compiler =
    "the driver cannot compile PTX; install its JIT library, and unset CUDA_DISABLE_PTX_JIT";

constexpr Meaning meanings[] = {
    {2, 2, GPT_ERROR_OUT_OF_MEMORY, "the device or the driver is out of memory; free some"},
    {3, 3, GPT_ERROR_FORKED,
     "the driver is not running here, as happens in a child forked after it started; start "
     "workers by spawning them"},
    {4, 4, GPT_ERROR_SHUT_DOWN, "the driver is shutting down; read results before main returns"},
    {34, 34, GPT_ERROR_BACKEND_UNAVAILABLE,
     "the library in use is the toolkit's stub; install the NVIDIA driver, and take the stubs "
     "folder off LD_LIBRARY_PATH"},
    {35, 35, GPT_ERROR_BACKEND_UNAVAILABLE, mismatched},
    {46, 46, GPT_ERROR_NO_DEVICE,
     "the GPU is busy or unavailable; check its compute mode, and who else is using it"},
    {100, 101, GPT_ERROR_NO_DEVICE,
     "the runtime finds no GPU; check that one is installed, that this user or container may use "
     "it, and that no *_VISIBLE_DEVICES variable hides it"},
    {214, 214, GPT_ERROR_DEVICE_LOST, faulted},
    {221, 221, GPT_ERROR_UNSUPPORTED, no_compiler},
    {223, 223, GPT_ERROR_UNSUPPORTED, no_compiler},
    {226, 226, GPT_ERROR_DEVICE_LOST, faulted},
    {400, 400, GPT_ERROR_INVALID_ARGUMENT,
     "a stream or an adopted event is not usable here; it must be alive and of the timer's "
     "context, and an event must have been recorded with timing enabled"},
    {700, 700, GPT_ERROR_DEVICE_LOST, faulted},
    {702, 702, GPT_ERROR_DEVICE_LOST, faulted},
    {709, 709, GPT_ERROR_DEVICE_LOST,
     "the context or the stream has been destroyed or reset; make a live context current, as "
     "cudaFree(0) does, and a new timer on a live stream"},
    {710, 710, GPT_ERROR_DEVICE_LOST, faulted},
    {714, 719, GPT_ERROR_DEVICE_LOST, faulted},
    {721, 721, GPT_ERROR_DEVICE_LOST, faulted},
    {801, 801, GPT_ERROR_UNSUPPORTED, "this device or driver cannot do that; update the driver"},
    {802, 802, GPT_ERROR_BACKEND_UNAVAILABLE,
     "the GPUs are not ready; on a machine with NVSwitch, start nvidia-fabricmanager"},
    {803, 804, GPT_ERROR_BACKEND_UNAVAILABLE, mismatched},
    {810, 810, GPT_ERROR_DEVICE_LOST, faulted},
    {900, 908, GPT_ERROR_CAPTURING,
     "a graph capture is under way, and captured work has no times; time the graph's launch "
     "instead"},
    {911, 911, GPT_ERROR_DEVICE_LOST, faulted},
};

Result worded(gpt_status status, const char* text, int code, const char* code_name,
              const char* call) noexcept {
  return error(status, "%s (%s gave %s %d)", text, call, code_name ? code_name : "error", code);
}

}  // namespace

Result explain(int code, const char* code_name, const char* call) noexcept {
  // On CUDA, an event that was recorded into a graph has no time, even after the graph has run.
  if (code == invalid_value && std::string_view(call).ends_with("EventElapsedTime"))
    return error(GPT_ERROR_CAPTURING,
                 "an adopted event was recorded into a graph, and captured work has no times; time "
                 "the graph's launch instead (%s gave %d)",
                 call, code);
  gpt_status status = GPT_ERROR_RUNTIME;
  const char* text = "the driver refused a call; look the code up in the vendor's manual";
  for (const Meaning& meaning : meanings) {
    if (code < meaning.first_code || code > meaning.last_code) continue;
    status = meaning.status;
    text = meaning.text;
  }
  return worded(status, text, code, code_name, call);
}

Result explain_fault(int code, const char* code_name, const char* call) noexcept {
  return worded(GPT_ERROR_DEVICE_LOST, faulted, code, code_name, call);
}

}  // namespace gpt::backend::events
