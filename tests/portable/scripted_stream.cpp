#include "tests/portable/scripted_stream.h"

#include <thread>

#include "tests/scripted/script.hpp"

namespace {

scripted::Context context;
scripted::Stream stream(context);

}  // namespace

void* scripted_stream() { return &stream; }
void scripted_advance(int64_t ns) { stream.advance(ns); }
void run_on_another_thread(void (*function)()) { std::thread(function).join(); }
