// The module itself, for what core uses only inside a bench, a check or a harvest.
#pragma once

#include <dlfcn.h>

#include "core/backends/module.hpp"
#include "tests/cuda_hip/fixture.hpp"

namespace test {

inline gpt::backend::Backend& module_under_test() {
  static gpt::backend::Backend& loaded = []() -> gpt::backend::Backend& {
    const std::string path = MODULE_FOLDER "/gputimer_" + std::string(gpusim_backend()) + ".so";
    void* const entry = dlsym(dlopen(path.c_str(), RTLD_NOW), gpt::backend::module_entry_name);
    return *reinterpret_cast<const gpt::backend::Module* (*)()>(entry)()->backend();
  }();
  return loaded;
}

}  // namespace test
