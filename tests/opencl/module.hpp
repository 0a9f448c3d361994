// The module itself, for what core uses only in a bench or a check.
#pragma once

#include <dlfcn.h>

#include "core/backends/module.hpp"

namespace test::opencl {

namespace backend = gpt::backend;

inline backend::Backend& module() {
  using Entry = const backend::Module* (*)();
  static backend::Backend& loaded =
      *reinterpret_cast<Entry>(dlsym(dlopen(OPENCL_MODULE, RTLD_NOW), backend::module_entry_name))()
           ->backend();
  return loaded;
}

}  // namespace test::opencl
