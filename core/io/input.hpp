// Reads files, plain or in gzip, whatever their names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/progress.hpp"
#include "core/format/json_reader.hpp"
#include "core/io/gzip.hpp"
#include "core/platform/file.hpp"

namespace gpt::io {

class Input {
 public:
  // `progress` is told the share of the file that has been read.
  explicit Input(std::string path, Progress progress = {});

  // Gives fewer than `size` only at the end. A compressed file that is cut short ends there.
  size_t read(char* into, size_t size);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }

 private:
  size_t read_stored(char* into, size_t size);
  bool refill();

  const std::string path_;
  const Progress progress_;
  os::File file_;
  uint64_t size_ = 0;
  uint64_t consumed_ = 0;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::optional<Decompressor> decompressor_;
};

// An open file that starts as JSON does. The pattern is as for expand_path.
class JsonFile {
 public:
  explicit JsonFile(std::string_view pattern, Progress progress = {});

 private:
  Input input_;
  bool started_ = false;

 public:
  format::JsonReader json;
};

// Refuses a file with no version, or with one from a later release.
void require_known_version(const format::JsonReader& json, int64_t version, int newest);

}  // namespace gpt::io
