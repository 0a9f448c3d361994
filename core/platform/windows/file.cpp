#include "core/platform/file.hpp"

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

namespace gpt::os {
namespace {

HANDLE handle_of(int descriptor) noexcept {
  return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

unsigned one_call_of(size_t size) noexcept {
  return static_cast<unsigned>(std::min<size_t>(size, INT_MAX));
}

uint64_t joined(DWORD high, DWORD low) noexcept { return uint64_t{high} << 32 | low; }

}  // namespace

File::File(const std::filesystem::path& path, Access access) noexcept {
  constexpr DWORD rights[] = {GENERIC_READ, GENERIC_WRITE, GENERIC_READ | GENERIC_WRITE,
                              GENERIC_WRITE};
  constexpr DWORD dispositions[] = {OPEN_EXISTING, OPEN_EXISTING, OPEN_ALWAYS, CREATE_NEW};
  // The C library's own open would forbid renaming the file while it is open.
  const HANDLE handle =
      CreateFileW(path.c_str(), rights[static_cast<int>(access)],
                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                  dispositions[static_cast<int>(access)], FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    const DWORD error = GetLastError();
    errno = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
    return;
  }
  descriptor_ = _open_osfhandle(reinterpret_cast<intptr_t>(handle), _O_NOINHERIT);
  if (descriptor_ < 0) CloseHandle(handle);
}

File File::unnamed_in(const std::filesystem::path& /*folder*/) noexcept { return {}; }

int64_t File::read(char* into, size_t size) const noexcept {
  return _read(descriptor_, into, one_call_of(size));
}

bool File::write(std::string_view bytes) const noexcept {
  while (!bytes.empty()) {
    const int written = _write(descriptor_, bytes.data(), one_call_of(bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool File::seek(uint64_t offset) const noexcept {
  return _lseeki64(descriptor_, static_cast<int64_t>(offset), SEEK_SET) >= 0;
}

bool File::truncate(uint64_t size) const noexcept {
  return seek(size) && SetEndOfFile(handle_of(descriptor_));
}

bool File::give_name(const std::filesystem::path& /*path*/) const noexcept { return false; }

bool File::try_lock() const noexcept {
  // A lock here also stops reads and writes, so it is on a byte far past the end.
  return LockFile(handle_of(descriptor_), 0, 0x7FFFFFFF, 1, 0) ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

File::Facts File::facts() const noexcept {
  constexpr uint64_t ticks_before_1970 = 116'444'736'000'000'000;
  BY_HANDLE_FILE_INFORMATION found{};
  GetFileInformationByHandle(handle_of(descriptor_), &found);
  const FILETIME& modified = found.ftLastWriteTime;
  const uint64_t ticks = joined(modified.dwHighDateTime, modified.dwLowDateTime);
  return {joined(found.nFileSizeHigh, found.nFileSizeLow),
          joined(found.nFileIndexHigh, found.nFileIndexLow),
          static_cast<int64_t>((ticks - ticks_before_1970) * 100)};
}

bool File::close() noexcept {
  return descriptor_ < 0 || _close(std::exchange(descriptor_, -1)) == 0;
}

}  // namespace gpt::os
