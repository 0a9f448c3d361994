#include "core/backends/hip/compiler.hpp"

#include <dlfcn.h>

#include <memory>
#include <string>

#include "core/backends/vendor_library.hpp"
#include "stamp_source.hpp"

namespace gpt::backend::hip {

Result compile_stamp_kernels(const Runtime& runtime, int clock_khz, std::vector<char>& code) {
  // A wheel keeps its ROCm in one folder, off the search path.
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(runtime.GetDevice), &found);
  std::string beside = found.dli_fname ? found.dli_fname : "";
  beside.erase(beside.rfind('/') + 1).append("libhiprtc.so");
  const std::string major = std::string(".").append(std::to_string(runtime.major_version()));
  VendorLibrary library;
  GPT_TRY(library.load("libhiprtc.so",
                       {(beside + major).c_str(), beside.c_str(), ("libhiprtc.so" + major).c_str()},
                       "install ROCm's hiprtc, which regions inside graphs need"));

  int (*create)(void**, const char*, const char*, int, const char**, const char**) = nullptr;
  int (*compile)(void*, int, const char**) = nullptr;
  int (*get_size)(void*, size_t*) = nullptr;
  int (*get_code)(void*, char*) = nullptr;
  int (*destroy)(void**) = nullptr;
  void* program = nullptr;
  if (!library.find("hiprtcCreateProgram", create) ||
      !library.find("hiprtcCompileProgram", compile) ||
      !library.find("hiprtcGetCodeSize", get_size) || !library.find("hiprtcGetCode", get_code) ||
      !library.find("hiprtcDestroyProgram", destroy) ||
      create(&program, stamp_source, "gputimer_stamp.hip", 0, nullptr, nullptr) != 0) {
    return {GPT_ERROR_RUNTIME, "hiprtc does not work; install it again"};
  }
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, destroy);
  const std::string rate = "-DCLOCK_KHZ=" + std::to_string(clock_khz);
  const char* options[] = {"-O3", rate.c_str()};
  size_t size = 0;
  int failure = compile(program, 2, options);
  if (failure == 0) failure = get_size(program, &size);
  code.resize(size);
  if (failure == 0) failure = get_code(program, code.data());
  if (failure == 0) return ok;
  return error(GPT_ERROR_RUNTIME,
               "hiprtc gave error %d for the kernel that times replays; time the graph's launch "
               "instead",
               failure);
}

}  // namespace gpt::backend::hip
