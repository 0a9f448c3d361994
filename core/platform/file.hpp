// An open file with no buffer, so that a forked child has nothing of ours to flush.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>

namespace gpt::os {

// A failure gives false, -1 or a closed file, and sets errno. Other programs never inherit a file.
class File {
 public:
  enum class Access : uint8_t {
    read,
    append,
    update,  // reads and writes, and makes the file if it is absent
    create,  // fails if the file exists
  };

  struct Facts {
    uint64_t size = 0;
    // Tells this file from any other that has had its name.
    uint64_t identity = 0;
    // By the file system's clock, which need not be this host's.
    int64_t modified_ns = 0;
  };

  File() = default;
  File(const std::filesystem::path& path, Access access) noexcept;
  // A file that vanishes with the process unless it is given a name. Not every file system has
  // them.
  static File unnamed_in(const std::filesystem::path& folder) noexcept;

  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() { close(); }

  explicit operator bool() const noexcept { return descriptor_ >= 0; }

  // Gives 0 at the end.
  int64_t read(char* into, size_t size) const noexcept;
  [[nodiscard]] bool write(std::string_view bytes) const noexcept;
  [[nodiscard]] bool seek(uint64_t offset) const noexcept;
  [[nodiscard]] bool truncate(uint64_t size) const noexcept;
  [[nodiscard]] bool give_name(const std::filesystem::path& path) const noexcept;
  // False if someone else has locked the file. A lock lasts until the file is closed.
  [[nodiscard]] bool try_lock() const noexcept;
  [[nodiscard]] Facts facts() const noexcept;
  // A network file system may report a failed write only here.
  bool close() noexcept;

 private:
  int descriptor_ = -1;
};

}  // namespace gpt::os
