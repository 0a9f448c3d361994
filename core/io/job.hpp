// Who this process is among the others that were started with it.
#pragma once

#include <cstdint>
#include <string>

#include "core/platform/os.hpp"

namespace gpt::io {

// Whatever is unknown keeps its default.
struct Job {
  std::string id;
  int32_t size = 0;
  int32_t rank = -1;

  // True only where both are known well enough to tell.
  [[nodiscard]] bool differs_from(const Job& other) const noexcept {
    return (!id.empty() && !other.id.empty() && id != other.id) ||
           (size != 0 && other.size != 0 && size != other.size);
  }
};

// From set_rank, or else from the launcher's environment.
Job job();
// `size` may be 0 for unknown. Forked children inherit both.
void set_rank(int32_t rank, int32_t size);

struct ThisProcess {
  std::string host;
  // As os::clock_identity.
  std::string clock;
  // Tells it from the other processes that have had that clock.
  std::string name;
  os::Ancestry ancestry;
};
const ThisProcess& this_process();

}  // namespace gpt::io
