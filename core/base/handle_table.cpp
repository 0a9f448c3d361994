#include "core/base/handle_table.hpp"

#include <cinttypes>

namespace gpt {

void fail_handle(uint64_t id, const char* noun, bool was_issued) {
  if (id == 0) {
    fail(GPT_ERROR_INVALID_HANDLE,
         "the %s is null; check the status of the call that should have made it", noun);
  }
  if (was_issued) {
    fail(GPT_ERROR_STALE_HANDLE, "the %s has been destroyed; make a new one", noun);
  }
  fail(GPT_ERROR_INVALID_HANDLE,
       "0x%" PRIx64 " is not a %s; pass a handle of that kind that this library gave you", id,
       noun);
}

}  // namespace gpt
