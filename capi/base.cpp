#include <new>

#include "capi/boundary.hpp"
#include "core/base/progress.hpp"
#include "core/platform/os.hpp"

namespace gpt::capi {
namespace {

// The text is on the heap, because a library that is opened late gets little thread-local space.
struct Message {
  char text[message_capacity];
};

constexpr const char* out_of_memory = "the host is out of memory; free some and try again";

thread_local Message* message = nullptr;
thread_local const char* last_error = "";

const os::ThreadExitHook frees_message([](void* ended) {
  delete static_cast<Message*>(ended);
  message = nullptr;
  last_error = "";
});

gpt_status report(gpt_status status, const char* text) noexcept {
  if (!message) {
    message = new (std::nothrow) Message;
    frees_message.arm(message);
  }
  if (message) copy_text(message->text, text);
  last_error = message ? message->text : out_of_memory;
  return status;
}

}  // namespace

gpt_status report_current_exception() noexcept {
  try {
    throw;
  } catch (const Cancelled&) {
    return GPT_NOT_READY;
  } catch (const Failure& failure) {
    return report(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return report(GPT_ERROR_OUT_OF_MEMORY, out_of_memory);
  } catch (const std::exception& exception) {
    return report(GPT_ERROR_INTERNAL, exception.what());
  } catch (...) {
    return report(GPT_ERROR_INTERNAL, "an unknown exception reached the C interface");
  }
}

}  // namespace gpt::capi

int32_t gpt_version() { return GPT_VERSION; }

const char* gpt_version_string() { return GPT_VERSION_STRING; }

const char* gpt_last_error() { return gpt::capi::last_error; }

int64_t gpt_now_ns() { return gpt::os::now_ns(); }

const char* gpt_status_name(gpt_status status) {
#define GPT_NAME(constant) \
  case constant:           \
    return #constant
  switch (status) {
    GPT_NAME(GPT_OK);
    GPT_NAME(GPT_NOT_READY);
    GPT_NAME(GPT_ERROR_INVALID_ARGUMENT);
    GPT_NAME(GPT_ERROR_INVALID_HANDLE);
    GPT_NAME(GPT_ERROR_STALE_HANDLE);
    GPT_NAME(GPT_ERROR_UNKNOWN_DEVICE);
    GPT_NAME(GPT_ERROR_BACKEND_UNAVAILABLE);
    GPT_NAME(GPT_ERROR_BAD_MODULE);
    GPT_NAME(GPT_ERROR_NO_DEVICE);
    GPT_NAME(GPT_ERROR_NO_PROFILING);
    GPT_NAME(GPT_ERROR_UNRELIABLE_DEVICE);
    GPT_NAME(GPT_ERROR_NOT_RECORDED);
    GPT_NAME(GPT_ERROR_DEVICE_MISMATCH);
    GPT_NAME(GPT_ERROR_CAPTURING);
    GPT_NAME(GPT_ERROR_WORK_FAILED);
    GPT_NAME(GPT_ERROR_DEVICE_LOST);
    GPT_NAME(GPT_ERROR_BAD_TIMESTAMP);
    GPT_NAME(GPT_ERROR_FORKED);
    GPT_NAME(GPT_ERROR_SHUT_DOWN);
    GPT_NAME(GPT_ERROR_UNSUPPORTED);
    GPT_NAME(GPT_ERROR_OUT_OF_MEMORY);
    GPT_NAME(GPT_ERROR_LIMIT);
    GPT_NAME(GPT_ERROR_IO);
    GPT_NAME(GPT_ERROR_RUNTIME);
    GPT_NAME(GPT_ERROR_INVALID_STATE);
    GPT_NAME(GPT_ERROR_INTERNAL);
    default:
      return "an unknown status";
  }
#undef GPT_NAME
}
