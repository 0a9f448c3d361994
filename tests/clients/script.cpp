// The scripted backend behind plain C calls, for the Rust and Julia tests.
#include "tests/scripted/script.hpp"

using scripted::Stream;

#pragma GCC visibility push(default)
extern "C" {

// A stream on a new device, or on the device of `sibling`. It lasts as long as the process.
Stream* script_stream(Stream* sibling) {
  return new Stream(sibling ? sibling->context : *new scripted::Context);
}

void script_advance(Stream* stream, int64_t ns) { stream->advance(ns); }
void script_hold(Stream* stream) { stream->hold(); }
void script_release(Stream* stream) { stream->release(); }
bool script_is_held(Stream* stream) { return stream->end().held(); }

// Before the first timer: bounds a wait without a limit, as Vulkan does.
void script_limit_waits(Stream* stream, int64_t ns) { stream->context.traits.longest_wait_ns = ns; }

// Makes the next poll say that the work before its mark failed.
void script_fail_work(Stream* stream) {
  stream->context.fail(scripted::Call::poll, GPT_ERROR_WORK_FAILED);
}

// False once every timer, point and bench has let go of the stream's device.
bool script_is_in_use(Stream* stream) { return stream->context.open_devices != 0; }
}
#pragma GCC visibility pop
