// Files, and the facts about this process that go into their names and headers.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/failure.hpp"

namespace gpt {

// From the launcher's environment; -1 if there is none.
int32_t launcher_rank() noexcept;

// Fills in "{rank}", "{pid}" and "{host}".
std::string expand_path(std::string_view pattern);

std::filesystem::path native_path(std::string_view utf8);

struct FileCloser {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// `action` is a verb such as "write", and `error` an errno.
[[noreturn]] void fail_file(const char* action, std::string_view path, int error);

// Output that takes the place of an older file only once all of it has been written.
class Replacement {
 public:
  explicit Replacement(std::string path);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void write(std::string_view text);
  void commit();

 private:
  const std::string path_;
  std::filesystem::path target_;
  // Empty where the target is a pipe or a device, which is written directly.
  std::filesystem::path draft_;
  File file_;
};

}  // namespace gpt
