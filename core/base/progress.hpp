#pragma once

#include "gputimer.h"

namespace gpt {

// Thrown when a caller's progress function asks to stop.
struct Cancelled {};

struct Progress {
  gpt_progress function = nullptr;
  void* context = nullptr;

  void operator()(double done) const {
    if (function && function(context, done) != 0) throw Cancelled{};
  }
};

}  // namespace gpt
