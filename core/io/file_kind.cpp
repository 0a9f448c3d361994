// A file is told by its ends and not parsed whole, since one that is damaged, or from a later
// release, must be spared too.
#include "core/io/file_kind.hpp"

#include <algorithm>

#include "core/io/input.hpp"
#include "core/io/path.hpp"

namespace gpt::io {
namespace {

constexpr size_t end_bytes = 4096;

// A merged trace of version 1 says so only at its end.
bool ends_as_merged_trace(const std::string& path) {
  const os::File file(native_path(path), os::File::Access::read);
  char tail[end_bytes];
  const uint64_t size = file.facts().size;
  if (!file.seek(size - std::min<uint64_t>(size, end_bytes))) return false;
  const auto count = static_cast<size_t>(std::max<int64_t>(0, file.read(tail, end_bytes)));
  return std::string_view(tail, count).find(R"({"ph":"M","name":"gputimer_alignment")") !=
         std::string_view::npos;
}

FileKind kind_of(std::string_view head, const std::string& path) {
  for (const char* start :
       {"device,path,name,", "<table class=\"gputimer\">", "region ", "no regions\n"}) {
    if (head.starts_with(start)) return FileKind::report;
  }
  // A region may have a marker for its name, but the file's own comes before any name.
  static constexpr std::pair<std::string_view, FileKind> markers[] = {
      {R"("gputimer-report")", FileKind::report},
      {R"("gputimer_merged")", FileKind::merged_trace},
      // Either of these two will do, as the other's line may be the damaged one.
      {R"("gputimer_trace")", FileKind::recorded_trace},
      {R"("gputimer_path")", FileKind::recorded_trace},
      {R"("gputimer_format_version")", FileKind::bench_results}};
  const auto& [marker, kind] = *std::ranges::min_element(
      markers, {}, [&](const auto& candidate) { return head.find(candidate.first); });
  if (head.find(marker) == head.npos) return FileKind::unknown;
  return kind == FileKind::recorded_trace && ends_as_merged_trace(path) ? FileKind::merged_trace
                                                                        : kind;
}

// It is at the top of a report, and in the arguments of a trace's first event.
void find_job(format::JsonReader& json, Job& job) {
  json.object([&](std::string_view key) {
    if (key == "rank") return void(job.rank = static_cast<int32_t>(json.integer(-1, INT32_MAX)));
    if (key == "job_size") return void(job.size = static_cast<int32_t>(json.integer(0, INT32_MAX)));
    if (key == "job") return void(job.id = json.text());
    key == "args" ? find_job(json, job) : json.skip();
  });
}

}  // namespace

const char* describe(FileKind kind) noexcept {
  constexpr const char* words[] = {"another program's file", "a saved report",
                                   "a trace that a program recorded", "a merged trace",
                                   "a bench's results"};
  return words[static_cast<size_t>(kind)];
}

Contents contents_of(const std::string& path) {
  std::string head(end_bytes, '\0');
  Input input(path);
  Contents found;
  try {
    head.resize(input.read(head.data(), head.size()));
    found.kind = kind_of(head, path);
    found.is_json = head.starts_with('{') || head.starts_with('[');
    format::JsonReader json(std::string_view(head).substr(head.starts_with('[')), path);
    if (found.kind != FileKind::unknown) find_job(json, found.job);
  } catch (const Failure&) {
    // The head nearly always ends in the middle of a value.
  }
  return found;
}

}  // namespace gpt::io
