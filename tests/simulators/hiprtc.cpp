// A libhiprtc for the simulated machine, which runs only PTX. Whatever it is given, it hands back
// the CUDA twins of the HIP module's kernels. tests/real_hip compiles and runs the module's own.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#pragma GCC visibility push(default)
extern "C" {

int hiprtcCreateProgram(void** program, const char* /*source*/, const char* /*name*/,
                        int /*header_count*/, const char** /*headers*/, const char** /*names*/) {
  *program = program;
  return 0;
}

int hiprtcCompileProgram(void* /*program*/, int /*count*/, const char** /*options*/) { return 0; }
int hiprtcDestroyProgram(void** /*program*/) { return 0; }

int hiprtcGetCodeSize(void* /*program*/, size_t* size) {
  *size = std::filesystem::file_size(STAMP_PTX) + 1;
  return 0;
}

int hiprtcGetCode(void* /*program*/, char* code) {
  std::ifstream file(STAMP_PTX);
  *std::copy(std::istreambuf_iterator<char>(file), {}, code) = '\0';
  return 0;
}
}
#pragma GCC visibility pop
