// What happens around every vendor call: counting, injected failures, fork and exit.
#pragma once

#include <type_traits>

#include "tests/simulators/machine.hpp"

namespace sim {

enum class Call : uint8_t {
  plain,
  before_start,  // works before the driver has been started
  infallible,    // the same, and is never made to fail
  undoing,       // takes effect even when it is made to fail
};

// Non-zero in a forked child and at exit, where the mutex may never be free.
int refuse_dead_driver(const char* name);
// Gives the code of an injected failure or zero.
int begin_call(Machine& machine, const char* name);

// `body` gets the locked machine. It returns nothing or a code, or throws a Refusal.
template <class Body>
int vendor_call(const char* name, Call kind, Body body) {
  if (const int code = refuse_dead_driver(name)) return code;
  Machine& machine = Machine::get();
  const std::lock_guard guard(machine.mutex);
  static int64_t& count = machine.calls[name];
  ++count;
  if (kind == Call::infallible) return success;
  const int injected = begin_call(machine, name);
  if (injected && kind != Call::undoing) return injected;
  if (!machine.started && kind != Call::before_start) return not_initialized;
  try {
    if constexpr (std::is_void_v<decltype(body(machine))>) {
      body(machine);
      return injected;
    } else {
      return body(machine);
    }
  } catch (const Refusal& refusal) {
    return refusal.code;
  }
}

}  // namespace sim
