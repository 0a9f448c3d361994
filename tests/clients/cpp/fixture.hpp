#pragma once

#include <catch2/catch_test_macros.hpp>
#include <sstream>

#include "gputimer.hpp"
#include "tests/scripted/script.hpp"

using namespace std::chrono_literals;

struct Scripted {
  // Something to call, which queues that much work.
  auto work(std::chrono::nanoseconds length) {
    return [this, length] { stream.advance(length.count()); };
  }

  scripted::Context context;
  scripted::Stream stream{context};
  gputimer::Timer timer{"scripted", &stream};
};

template <class Function>
gpt_status status_thrown_by(Function function) {
  try {
    static_cast<void>(function());
  } catch (const gputimer::Error& error) {
    return error.status();
  }
  return GPT_OK;
}

template <class Value>
bool prints(const Value& value, std::string_view words) {
  return (std::ostringstream() << value).str().find(words) != std::string::npos;
}
