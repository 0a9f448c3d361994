// What passes between the policy, which has no device and no clock, and a sampler, which has both.
//
// What a sampler reports is made of doubles, each defined so that the greater is the worse. The
// ranks of a collective take the maximum of each, and their policies then cannot disagree.
#pragma once

#include <cstdint>

namespace gpt::bench {

struct Instrument {
  double resolution_ns = 1;
  // These four are 0 or 1.
  double asynchronous = 0;
  double lacks_gate = 0;
  double lacks_drain = 0;
  double cold = 0;
  double seed = 0;
};

struct Order {
  uint32_t candidate = 0;
  uint32_t calls = 1;
  // A candidate's first call may compile or load it. It is not held, and its time is not used.
  bool first_call = false;
  bool gated = false;
  // Look for work that the calls leave running on other streams.
  bool probe = false;
  int64_t gate_timeout_ns = 0;
  // The least time for which the gate stays closed after the start.
  int64_t hold_ns = 0;
  // Spent on the host before the sample.
  int64_t pause_ns = 0;
};

namespace outcome {
inline constexpr double good = 0;
inline constexpr double bad_timestamp = 1;
inline constexpr double gate_refused = 2;
inline constexpr double gate_opened = 3;
inline constexpr double failed = 4;
}  // namespace outcome

// What a probe found on other streams.
namespace elsewhere {
inline constexpr double nothing = 0;
// The host was away at the moment that mattered.
inline constexpr double unsure = 1;
inline constexpr double work = 2;
}  // namespace elsewhere

struct Reading {
  double outcome = outcome::good;
  // Between the marks around all the calls, and between two with nothing in between.
  double ns = 0;
  double empty_ns = 0;
  // What the host took to make the calls.
  double host_ns = 0;
  // The host's time since the bench began.
  double clock_ns = 0;
  double elsewhere = elsewhere::nothing;
  // The device's latest readings; 0 if it has no sensors. `throttle` is a set of bits.
  double clock_mhz = 0;
  double power_watts = 0;
  double throttle = 0;
};

}  // namespace gpt::bench
