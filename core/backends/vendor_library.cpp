#include "core/backends/vendor_library.hpp"

#include "core/backends/support.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <link.h>

#include <climits>
#endif

namespace gpt::backend {

#ifdef _WIN32

Result VendorLibrary::load(const char* /*stem*/, std::initializer_list<const char*> names,
                           const char* cure) noexcept {
  HMODULE library = nullptr;
  for (const char* name : names) {
    if (!library) GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &library);
  }
  for (const char* name : names) {
    if (!library) library = LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  }
  handle_ = library;
  if (handle_) return ok;
  return error(GPT_ERROR_BACKEND_UNAVAILABLE, "%s cannot be loaded (error %lu); %s", *names.begin(),
               GetLastError(), cure);
}

bool VendorLibrary::use_global_scope(const char* /*symbol*/) noexcept { return false; }

void* VendorLibrary::address_of(const char* name) const noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

#else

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

#endif

}  // namespace gpt::backend
