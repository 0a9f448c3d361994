#include "core/report/saved.hpp"

#include <cerrno>
#include <cinttypes>

#include "core/format/text.hpp"
#include "core/platform/os.hpp"

namespace gpt {
namespace {

using format::JsonReader;

File open_to_read(const std::string& path) {
  File file(os::open_file(native_path(path), "rb"));
  if (!file) fail_file("read", path, errno);
  const int first = std::ungetc(std::getc(file.get()), file.get());
  if (std::ferror(file.get())) fail_file("read", path, errno);
  const char* problem = first == EOF    ? "is empty; check that its program ran to the end"
                        : first == 0x1F ? "is compressed; unpack it first"
                        : first >= 0xFE ? "is not UTF-8; save it as UTF-8"
                                        : nullptr;
  if (problem) fail(GPT_ERROR_IO, "%s %s", format::printable(path).c_str(), problem);
  return file;
}

uint64_t size_if_known(const std::string& path) {
  std::error_code unknown;
  const uint64_t size = std::filesystem::file_size(native_path(path), unknown);
  return unknown ? 0 : size;
}

}  // namespace

JsonFile::JsonFile(const std::string& path, Progress progress)
    : file_(open_to_read(path)),
      json(file_.get(), size_if_known(path), format::printable(path), progress) {}

void require_known_version(const JsonReader& json, int64_t version, int newest) {
  if (version == 0) json.refuse("it has no format version");
  if (version <= newest) return;
  fail(GPT_ERROR_IO,
       "%s has format version %" PRId64 ", and this release reads up to %d; upgrade gputimer",
       json.source().c_str(), version, newest);
}

Report::Index add_saved_entry(Report& report, Report::Index parent, std::string_view name,
                              const JsonReader& json) {
  if (name.empty()) json.refuse("a name is missing");
  if (report[parent].depth + 1 >= GPT_MAX_DEPTH) json.refuse("paths are nested too deeply");
  return report.child(parent, name);
}

Drop drop_named(std::string_view name) noexcept {
  const auto* const found = std::find(drop_names.begin(), drop_names.end(), name);
  return found == drop_names.end() ? Drop::fault : static_cast<Drop>(found - drop_names.begin());
}

}  // namespace gpt
