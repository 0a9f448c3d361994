#include "core/backends/vendor_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <climits>

#include "core/backends/support.hpp"

namespace gpt::backend {
namespace {

constexpr int load_flags = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;

void* open_loaded_copy(std::string_view stem) noexcept {
  struct Search {
    std::string_view stem;
    char path[PATH_MAX];
  } search{stem, ""};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) -> int {
    Search& wanted = *static_cast<Search*>(data);
    const std::string_view path = object->dlpi_name;
    if (!path.substr(path.rfind('/') + 1).starts_with(wanted.stem)) return 0;
    copy_text(wanted.path, path);
    return 1;
  };
  return dl_iterate_phdr(visit, &search) ? dlopen(search.path, load_flags | RTLD_NOLOAD) : nullptr;
}

}  // namespace

Result VendorLibrary::load(const char* stem, std::initializer_list<const char*> names,
                           const char* cure) noexcept {
  handle_ = open_loaded_copy(stem);
  char first_reason[message_capacity / 2] = "";
  for (const char* name : names) {
    if (!handle_) handle_ = dlopen(name, load_flags);
    if (!handle_ && first_reason[0] == '\0') copy_text(first_reason, dlerror());
  }
  if (handle_) return ok;
  return error(GPT_ERROR_BACKEND_UNAVAILABLE, "the runtime cannot be loaded (%s); %s", first_reason,
               cure);
}

bool VendorLibrary::use_global_scope(const char* symbol) noexcept {
  handle_ = dlopen(nullptr, RTLD_NOW);
  return address_of(symbol) != nullptr;
}

void* VendorLibrary::address_of(const char* name) const noexcept { return dlsym(handle_, name); }

}  // namespace gpt::backend
