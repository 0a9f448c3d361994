// The one way in which files are written. docs/files.md has the rule.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/io/file_kind.hpp"
#include "core/io/gzip.hpp"
#include "core/platform/file.hpp"

namespace gpt::io {

struct Destination {
  // As for expand_path. With ".gz" at its end, the file is compressed.
  std::string_view pattern;
  FileKind kind;
  // Whose measurements the file holds.
  Job job;
  // The name is from the environment, which other processes inherit, and no caller hears of errors.
  bool inherited = false;
};

// A file that has no name until it is published, so that a failure or a signal before then leaves
// nothing behind, and an older file whole. A pipe or a device is written directly.
class Output {
 public:
  explicit Output(Destination destination);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(std::string_view text);
  // The same, followed by an `ending` that makes the file complete for now, and that the next
  // write takes back. A pipe gets none.
  void write(std::string_view text, std::string_view ending);
  // Writes the last text, publishes the file if that is still to do, and closes it.
  void finish(std::string_view text = {});
  // Gives the file its name, or one beside it if that is another process's. Writes may follow.
  void publish();

  // For a forked child, which must not keep its parent's lock on the file.
  void disown() noexcept { file_.close(); }

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] bool is_stream() const noexcept { return is_stream_; }

 private:
  void put(std::string_view bytes, size_t provisional);
  bool try_publish(const std::string& path);

  std::string path_;
  const FileKind kind_;
  const Job job_;
  const bool inherited_;
  bool is_stream_ = false;
  bool published_ = false;
  os::File file_;
  // Empty while the file has no name, and once it has its own.
  std::filesystem::path draft_;
  std::optional<Compressor> compressor_;
  std::string joined_;
  uint64_t lasting_bytes_ = 0;
  size_t provisional_bytes_ = 0;
};

// Writes a whole file of this process's measurements.
void save(std::string_view pattern, FileKind kind, std::string_view text);

}  // namespace gpt::io
