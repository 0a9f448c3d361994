// A file is told by its ends and not parsed, since one that is damaged, or from a later release,
// must be spared too.
#include "core/report/file_kind.hpp"

#include <algorithm>
#include <cerrno>

#include "core/failure.hpp"
#include "core/format/text.hpp"
#include "core/platform/os.hpp"
#include "core/report/files.hpp"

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

// A region may have a marker for its name, but the file's own comes before any name.
size_t report_marker_in(const std::string& head) { return head.find(R"("gputimer-report")"); }

size_t trace_marker_in(const std::string& head) {
  // Either will do, as the other's line may be the damaged one.
  return std::min(head.find(R"("gputimer_trace")"), head.find(R"("gputimer_path")"));
}

[[noreturn]] void refuse(const std::string& path, const char* what) {
  fail(GPT_ERROR_INVALID_ARGUMENT, "the output %s is %s; choose another output, or remove it",
       format::printable(path).c_str(), what);
}

}  // namespace

void spare_recorded_trace(const std::string& path) {
  const auto [head, tail] = ends_of(path);
  const bool is_trace = trace_marker_in(head) < report_marker_in(head);
  const bool is_merged = tail.find(R"({"ph":"M","name":"gputimer_alignment")") != tail.npos;
  if (is_trace && !is_merged) refuse(path, "a trace that a program recorded");
}

void spare_saved_report(const std::string& path) {
  const std::string head = ends_of(path).head;
  if (report_marker_in(head) < trace_marker_in(head)) refuse(path, "a saved report");
}

}  // namespace gpt
