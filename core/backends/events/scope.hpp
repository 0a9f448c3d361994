#pragma once

#include "core/backends/events/vendor.hpp"

namespace gpt::backend::events {

// By default a capture on any thread forbids queries and allocations on all the others, and is
// ruined by one. A thread that is `relaxed` may make them, and harms nothing.
// Reading events needs that, and the context current, only where the vendor says so.
enum class Capture : uint8_t { as_caller, relaxed, reading };

// What a thread must have put back after calls on a context. It has no destructor, so that a read
// batch can keep one in thread-local storage.
template <class Context>
class Visit {
 public:
  // After an error there is nothing to end.
  Result begin(Context& context, Capture capture) noexcept {
    if constexpr (Context::reads_from_anywhere) {
      if (capture == Capture::reading) {
        relaxed_ = false;
        return context.enter_to_read(&callers_context_);
      }
    }
    GPT_TRY(context.enter(&callers_context_));
    relaxed_ = capture != Capture::as_caller;
    if (!relaxed_) return ok;
    const Result result = context.relax_capture(&callers_mode_);
    if (result.status != GPT_OK) context.leave(callers_context_);
    return result;
  }

  void end(Context& context) noexcept {
    if (relaxed_) context.restore_capture(callers_mode_);
    context.leave(callers_context_);
  }

  [[nodiscard]] typename Context::Saved callers_context() const noexcept {
    return callers_context_;
  }

 private:
  typename Context::Saved callers_context_{};
  typename Context::CaptureMode callers_mode_{};
  bool relaxed_ = false;
};

// Runs `body` with the context current. If the context is gone it does not run, since the driver
// may crash on the handles that went with it.
template <class Context, class Body>
Result within(Context& context, Capture capture, Body body) noexcept {
  Visit<Context> visit;
  GPT_TRY(visit.begin(context, capture));
  const Result result = body();
  visit.end(context);
  return result;
}

// The same for releasing things, which went with the context if that is gone.
template <class Context, class Body>
void clean_up(Context& context, Body body) noexcept {
  const auto attempt = [&] {
    return within(context, Capture::relaxed, [&] {
      body();
      return ok;
    });
  };
  // Nobody hears of a failure here, so one that passes would leak without a second try.
  if (attempt().status != GPT_OK) static_cast<void>(attempt());
}

}  // namespace gpt::backend::events
