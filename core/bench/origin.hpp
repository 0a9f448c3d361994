// When, where and from which source a result was measured.
#pragma once

#include <string>

#include "gputimer.h"

namespace gpt::bench {

// Each is as in gpt_bench_result.
struct Origin {
  explicit Origin(const gpt_timer_info& timer);

  std::string date;
  std::string host;
  std::string driver;
  std::string commit;
  std::string process;
  uint64_t serial;
};

}  // namespace gpt::bench
