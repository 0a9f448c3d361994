#include "core/base/failure.hpp"

#include <cstdarg>
#include <cstdio>

namespace gpt {

void fail(gpt_status status, const char* format, ...) {
  char message[message_capacity];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  throw Failure(status, message);
}

}  // namespace gpt
