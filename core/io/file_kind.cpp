// A file is told by its ends and not parsed, since one that is damaged, or from a later release,
// must be spared too.
#include "core/io/file_kind.hpp"

#include <algorithm>
#include <cerrno>

#include "core/base/failure.hpp"
#include "core/format/text.hpp"
#include "core/io/files.hpp"
#include "core/platform/os.hpp"

namespace gpt {
namespace {

// Both are empty unless the path is a regular file.
struct Ends {
  std::string head;
  std::string tail;
};

Ends ends_of(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(native_path(path), absent)) return {};
  const File file(os::open_file(native_path(path), "rb"));
  if (!file) fail_file("read", path, errno);
  constexpr long end_bytes = 4096;
  const auto read_piece = [&] {
    std::string piece(end_bytes, '\0');
    piece.resize(std::fread(piece.data(), 1, piece.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail_file("read", path, errno);
    return piece;
  };
  const std::string head = read_piece();
  return {head, std::fseek(file.get(), -end_bytes, SEEK_END) == 0 ? read_piece() : head};
}

FileKind kind_at(const std::string& path) {
  const auto [head, tail] = ends_of(path);
  // A region may have a marker for its name, but the file's own comes before any name.
  const size_t report_marker = head.find(R"("gputimer-report")");
  // Either will do, as the other's line may be the damaged one.
  const size_t trace_marker =
      std::min(head.find(R"("gputimer_trace")"), head.find(R"("gputimer_path")"));
  if (report_marker < trace_marker) return FileKind::saved_report;
  const bool is_merged = tail.find(R"({"ph":"M","name":"gputimer_alignment")") != tail.npos;
  return trace_marker != head.npos && !is_merged ? FileKind::recorded_trace : FileKind::other;
}

}  // namespace

void require_replaceable(const std::string& path, FileKind by) {
  const FileKind found = kind_at(path);
  if (found == FileKind::other || found == by) return;
  fail(GPT_ERROR_INVALID_ARGUMENT, "the output %s is %s; choose another output, or remove it",
       format::printable(path).c_str(),
       found == FileKind::saved_report ? "a saved report" : "a trace that a program recorded");
}

}  // namespace gpt
