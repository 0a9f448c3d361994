// The "sycl" module. SYCL has no common ABI: code for one libsycl crashes on another's queue, and
// may crash merely by being loaded beside it. So this part, which links no SYCL, looks at what the
// process has, and only then passes each call on to the module that is built against DPC++.
#include <dlfcn.h>
#include <link.h>

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/backends/support.hpp"

namespace gpt::backend::dpcpp {
namespace {

constexpr const char* own_runtime = GPT_LIBSYCL;
constexpr const char* own_module = "gputimer_sycl_dpcpp.so";

std::string_view file_name(std::string_view path) noexcept {
  return path.substr(path.rfind('/') + 1);
}

bool is_sycl_runtime(std::string_view path) noexcept {
  const std::string_view file = file_name(path);
  return file.starts_with("libsycl.so") || file.starts_with("libsycl-preview.so") ||
         file.starts_with("libacpp-rt.so");
}

std::vector<std::string> loaded_runtimes() {
  struct Search {
    std::vector<std::string> paths;
    Result result;
  } search;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* data) {
        Search& found = *static_cast<Search*>(data);
        found.result = contained([&] {
          if (is_sycl_runtime(library->dlpi_name)) found.paths.emplace_back(library->dlpi_name);
          return ok;
        });
        return found.result.status;
      },
      &search);
  if (search.result.status != GPT_OK) throw std::bad_alloc();
  return std::move(search.paths);
}

// Only for comparing: a library has one handle, by whichever of its names it is asked for.
const void* handle_if_loaded(const char* name) noexcept {
  void* const handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle) dlclose(handle);
  return handle;
}

Result require_own_runtime(bool has_queue) {
  const std::vector<std::string> loaded = loaded_runtimes();
  for (const std::string& path : loaded) {
    if (file_name(path) == own_runtime && loaded.size() == 1) return ok;
    if (handle_if_loaded(path.c_str()) == handle_if_loaded(own_runtime)) continue;
    return error(GPT_ERROR_BACKEND_UNAVAILABLE,
                 "this process uses %s, but gputimer was built for DPC++'s %s, and SYCL runtimes "
                 "do not mix; build gputimer with -DGPUTIMER_SYCL_ROOT set to the DPC++ that your "
                 "program uses",
                 path.c_str(), own_runtime);
  }
  if (!has_queue || !loaded.empty()) return ok;
  return error(GPT_ERROR_INVALID_ARGUMENT,
               "the stream is no queue of DPC++, since this process has not loaded %s; pass a "
               "sycl::queue* from a program that is built with DPC++",
               own_runtime);
}

Result load_module(Backend** out) {
  Dl_info self{};
  dladdr(own_module, &self);
  std::string path = self.dli_fname;
  path.replace(path.rfind('/') + 1, std::string::npos, own_module);
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    return error(GPT_ERROR_BACKEND_UNAVAILABLE,
                 "the SYCL runtime cannot be loaded (%s); install DPC++'s %s (conda-forge or PyPI: "
                 "intel-sycl-rt) and put its folder in LD_LIBRARY_PATH",
                 dlerror(), own_runtime);
  }
  const auto entry = reinterpret_cast<const Module* (*)()>(dlsym(library, module_entry_name));
  if (!entry || entry()->interface_version != interface_version ||
      entry()->library_version != GPT_VERSION) {
    return error(GPT_ERROR_BAD_MODULE,
                 "%s is from another version of gputimer; install gputimer again", path.c_str());
  }
  *out = entry()->backend();
  if (!*out) throw std::bad_alloc();
  return ok;
}

class Guard final : public Backend {
 public:
  Result list_devices(DeviceSink& sink) noexcept override {
    GPT_TRY(admit({}));
    return real_->list_devices(sink);
  }

  Result identify(const Target& target, DeviceKey* key) noexcept override {
    if (!target.stream && !target.own_stream) {
      return {GPT_ERROR_INVALID_ARGUMENT,
              "a SYCL timer needs a queue; pass a sycl::queue* that was made with "
              "sycl::property::queue::enable_profiling"};
    }
    GPT_TRY(admit(target));
    return real_->identify(target, key);
  }

  // Core has just identified the target.
  Result open(const Target& target, Device** out) noexcept override {
    return real_->open(target, out);
  }

  // Few, because each keeps alive a context that the application may have let go of.
  [[nodiscard]] uint32_t idle_device_limit() const noexcept override { return 2; }

 private:
  // Every time, since another runtime can be loaded at any point.
  Result admit(const Target& target) noexcept {
    return contained([&] {
      GPT_TRY(require_own_runtime(target.stream != nullptr));
      const std::lock_guard guard(loading_);
      return real_ ? ok : load_module(&real_);
    });
  }

  std::mutex loading_;
  Backend* real_ = nullptr;
};

}  // namespace
}  // namespace gpt::backend::dpcpp

GPT_DEFINE_MODULE(gpt::backend::dpcpp::Guard)
