#include "core/device/loader.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "core/base/failure.hpp"
#include "core/platform/os.hpp"

namespace gpt {
namespace {

namespace fs = std::filesystem;

constexpr KnownBackend shipped[] = {
    {"cuda", "the CUDA Toolkit's headers"},
    {"hip", "ROCm's HIP headers (Debian: libamdhip64-dev)"},
    {"opencl", "the OpenCL headers (Debian: ocl-icd-opencl-dev)"},
    {"sycl", "the DPC++ that your program uses (CMake: -DGPUTIMER_SYCL_ROOT=its prefix)"},
    {"vulkan", "the Vulkan headers (Debian: libvulkan-dev)"},
};

std::vector<fs::path> module_folders() {
  std::vector<fs::path> folders;
  const char* setting = os::environment("GPUTIMER_BACKEND_PATH");
  for (std::string_view rest = setting ? setting : ""; !rest.empty();) {
    const size_t end = std::min(rest.find(os::path_list_separator), rest.size());
    // An empty entry would mean the current folder, where anyone may have left a library.
    if (end > 0) folders.push_back(fs::absolute(rest.substr(0, end)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (const fs::path own = os::library_folder(); !own.empty()) folders.push_back(own / "gputimer");
  return folders;
}

fs::path find_module(const std::string& name) {
  const std::string file = "gputimer_" + name + os::module_suffix;
  std::string searched;
  for (const fs::path& folder : module_folders()) {
    if (std::error_code ignored; fs::exists(folder / file, ignored)) return folder / file;
    searched.append(searched.empty() ? "" : ", ").append(folder.string());
  }
  const auto* known = std::find_if(std::begin(shipped), std::end(shipped),
                                   [&](const KnownBackend& entry) { return entry.name == name; });
  if (known == std::end(shipped)) fail_unknown_device(name);
  fail(GPT_ERROR_BACKEND_UNAVAILABLE,
       "this build of gputimer has no %s module; install %s and build it again, or add the "
       "module's folder to GPUTIMER_BACKEND_PATH (looked for %s in %s)",
       name.c_str(), known->build_needs, file.c_str(), searched.c_str());
}

}  // namespace

std::span<const KnownBackend> known_backends() noexcept { return shipped; }

void fail_unknown_device(std::string_view device) {
  std::string names = "cpu";
  for (const KnownBackend& entry : shipped) names.append(", ").append(entry.name);
  fail(GPT_ERROR_UNKNOWN_DEVICE,
       "\"%s\" is not a device; use one of %s, where a GPU may have a number, as in \"cuda:1\"",
       std::string(device.substr(0, 64)).c_str(), names.c_str());
}

backend::Backend& load_backend(const std::string& name) {
  const fs::path path = find_module(name);
  std::string reason;
  void* library = os::load_library(path, reason);
  if (!library) {
    fail(GPT_ERROR_BAD_MODULE,
         "the module %s cannot be loaded (%s); install the library that it lacks, or install "
         "gputimer again",
         path.string().c_str(), reason.c_str());
  }
  using Entry = const backend::Module* (*)() noexcept;
  const auto entry = reinterpret_cast<Entry>(os::find_symbol(library, backend::module_entry_name));
  const backend::Module* module = entry ? entry() : nullptr;
  if (!module) {
    fail(GPT_ERROR_BAD_MODULE, "%s is not a gputimer module; remove it, or install gputimer again",
         path.string().c_str());
  }
  if (module->interface_version != backend::interface_version ||
      module->library_version != GPT_VERSION) {
    fail(GPT_ERROR_BAD_MODULE,
         "the module %s is from another version of gputimer (release %d, interface %u, where the "
         "library has %d and %u); install both from one build, and check GPUTIMER_BACKEND_PATH",
         path.string().c_str(), module->library_version, module->interface_version, GPT_VERSION,
         backend::interface_version);
  }
  backend::Backend* loaded = module->backend();
  if (!loaded) throw std::bad_alloc();
  return *loaded;
}

}  // namespace gpt
