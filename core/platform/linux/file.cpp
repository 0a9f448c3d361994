#include "core/platform/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace gpt::os {
namespace {

constexpr mode_t for_everyone = 0666;

}  // namespace

File::File(const std::filesystem::path& path, Access access) noexcept {
  constexpr int flags[] = {O_RDONLY, O_WRONLY | O_APPEND, O_RDWR | O_CREAT,
                           O_WRONLY | O_CREAT | O_EXCL};
  descriptor_ = open(path.c_str(), flags[static_cast<int>(access)] | O_CLOEXEC, for_everyone);
}

File File::unnamed_in(const std::filesystem::path& folder) noexcept {
  File file;
  // Naming it later goes through /proc.
  if (access("/proc/self/fd", X_OK) != 0) return file;
  file.descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, for_everyone);
  return file;
}

int64_t File::read(char* into, size_t size) const noexcept {
  return TEMP_FAILURE_RETRY(::read(descriptor_, into, size));
}

bool File::write(std::string_view bytes) const noexcept {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool File::seek(uint64_t offset) const noexcept {
  return lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0;
}

bool File::truncate(uint64_t size) const noexcept {
  return ftruncate(descriptor_, static_cast<off_t>(size)) == 0;
}

bool File::give_name(const std::filesystem::path& path) const noexcept {
  char own_path[32];
  std::snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", descriptor_);
  return linkat(AT_FDCWD, own_path, AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool File::try_lock() const noexcept {
  // Some cluster file systems have no locks, which is no reason to refuse the file.
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

File::Facts File::facts() const noexcept {
  struct stat status {};
  fstat(descriptor_, &status);
  return {static_cast<uint64_t>(status.st_size), status.st_ino,
          status.st_mtim.tv_sec * 1'000'000'000LL + status.st_mtim.tv_nsec};
}

bool File::close() noexcept {
  return descriptor_ < 0 || ::close(std::exchange(descriptor_, -1)) == 0;
}

}  // namespace gpt::os
