#pragma once

#include <exception>

#include "core/base/text.hpp"
#include "gputimer.h"

namespace gpt {

// The one exception of core. It holds its own text, so that it can report a lack of memory.
class Failure : public std::exception {
 public:
  Failure(gpt_status status, std::string_view message) noexcept : status_(status) {
    copy_text(message_, message);
  }
  [[nodiscard]] gpt_status status() const noexcept { return status_; }
  [[nodiscard]] const char* what() const noexcept override { return message_; }

 private:
  gpt_status status_;
  char message_[message_capacity];
};

// The message names the cause and then the cure.
[[noreturn]] GPT_PRINTF(2, 3) void fail(gpt_status status, const char* format, ...);

}  // namespace gpt
