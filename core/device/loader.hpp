// Finds and loads backend modules.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/backends/module.hpp"

namespace gpt {

struct KnownBackend {
  std::string_view name;
  // What the build needs in order to include the module.
  const char* build_needs;
};

// The backends that gputimer ships, whether or not this build has them.
std::span<const KnownBackend> known_backends() noexcept;

[[noreturn]] void fail_unknown_device(std::string_view device);

// Looks in GPUTIMER_BACKEND_PATH, then beside the library. `name` is lower-case letters and digits.
backend::Backend& load_backend(const std::string& name);

}  // namespace gpt
