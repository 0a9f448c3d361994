// Finds a vendor's runtime. Its handles point into one copy's private state, so a copy that the
// process already has (PyTorch brings its own, off the search path) comes before any other.
#pragma once

#include <initializer_list>

#include "core/backends/module.hpp"

namespace gpt::backend {

class VendorLibrary {
 public:
  // Takes a loaded library whose file name starts with `stem`, or else loads the first of `names`
  // that is there. The error ends in `cure`. The library is never unloaded.
  Result load(const char* stem, std::initializer_list<const char*> names,
              const char* cure) noexcept;

  // In place of load, if the program or a preloaded layer over the runtime exports `symbol`.
  bool use_global_scope(const char* symbol) noexcept;

  template <class Function>
  bool find(const char* name, Function*& out) const noexcept {
    out = reinterpret_cast<Function*>(address_of(name));
    return out != nullptr;
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const noexcept;

  void* handle_ = nullptr;
};

}  // namespace gpt::backend
