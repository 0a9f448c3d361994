#include "core/io/input.hpp"

#include <cerrno>
#include <cinttypes>
#include <utility>

#include "core/format/text.hpp"
#include "core/io/path.hpp"

namespace gpt::io {
namespace {

void require_text(std::string_view start, const std::string& path) {
  const char* problem = start.empty() ? "is empty; check that its program ran to the end"
                        : static_cast<unsigned char>(start[0]) >= 0xFE
                            ? "is not UTF-8; save it as UTF-8"
                            : nullptr;
  if (problem) fail(GPT_ERROR_IO, "%s %s", format::printable(path).c_str(), problem);
}

}  // namespace

Input::Input(std::string path, Progress progress)
    : path_(std::move(path)),
      progress_(progress),
      file_(native_path(path_), os::File::Access::read) {
  if (!file_) fail_file("read", path_, errno);
  size_ = file_.facts().size;
  buffer_.resize(1 << 16);
  if (refill() && unread_.starts_with("\x1F\x8B")) decompressor_.emplace();
}

size_t Input::read_stored(char* into, size_t size) {
  size_t filled = 0;
  for (int64_t count = 1; count != 0 && filled < size; filled += static_cast<size_t>(count)) {
    count = file_.read(into + filled, size - filled);
    if (count < 0) fail_file("read", path_, errno);
  }
  consumed_ += filled;
  if (filled != 0 && consumed_ <= size_) {
    progress_(static_cast<double>(consumed_) / static_cast<double>(size_));
  }
  return filled;
}

bool Input::refill() {
  unread_ = {buffer_.data(), read_stored(buffer_.data(), buffer_.size())};
  return !unread_.empty();
}

size_t Input::read(char* into, size_t size) {
  if (!decompressor_) {
    const size_t buffered = unread_.copy(into, size);
    unread_.remove_prefix(buffered);
    return buffered + read_stored(into + buffered, size - buffered);
  }
  size_t filled = 0;
  while (filled < size) {
    const int64_t count = decompressor_->decompress(unread_, into + filled, size - filled);
    if (count < 0) {
      fail(GPT_ERROR_IO, "%s is compressed, and damaged; copy it again",
           format::printable(path_).c_str());
    }
    filled += static_cast<size_t>(count);
    if (count == 0 && unread_.empty() && !refill()) break;
  }
  return filled;
}

JsonFile::JsonFile(std::string_view pattern, Progress progress)
    : input_(expand_path(pattern), progress),
      json(
          [this](char* into, size_t size) {
            const size_t count = input_.read(into, size);
            if (!std::exchange(started_, true)) require_text({into, count}, input_.path());
            return count;
          },
          format::printable(input_.path())) {}

void require_known_version(const format::JsonReader& json, int64_t version, int newest) {
  if (version == 0) json.refuse("it has no format version");
  if (version <= newest) return;
  fail(GPT_ERROR_IO,
       "%s has format version %" PRId64 ", and this release reads up to %d; upgrade gputimer",
       json.source().c_str(), version, newest);
}

}  // namespace gpt::io
