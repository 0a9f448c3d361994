#include "core/io/files.hpp"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <system_error>

#include "core/format/text.hpp"
#include "core/platform/os.hpp"

namespace gpt {
namespace {

// The file, present or not, that writing to `path` would reach. A link under /proc, where
// /dev/stdout leads, is not followed: it stands for an open file, which a rename would cut off.
std::filesystem::path behind_links(std::filesystem::path path) {
  namespace fs = std::filesystem;
  std::error_code error;
  // The system may refuse to follow a link, such as another user's in /tmp. Opening it says why.
  if (!fs::status_known(fs::status(path, error))) return path;
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
    if (error || folder.generic_u8string().starts_with(u8"/proc/")) break;
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = folder / next;
  }
  return path;
}

}  // namespace

int32_t launcher_rank() noexcept {
  // Innermost launcher first: torchrun under srun leaves SLURM_PROCID equal on a whole node.
  for (const char* variable : {"RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK",
                               "PMIX_RANK", "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    const char* text = os::environment(variable);
    if (!text) continue;
    int32_t rank = -1;
    const char* end = text + std::strlen(text);
    if (std::from_chars(text, end, rank).ptr == end && rank >= 0) return rank;
  }
  return -1;
}

std::string expand_path(std::string_view pattern) {
  std::string path(pattern);
  const auto fill_in = [&](std::string_view placeholder, const std::string& value) {
    for (size_t at = 0; (at = path.find(placeholder, at)) != std::string::npos;
         at += value.size()) {
      path.replace(at, placeholder.size(), value);
    }
  };
  fill_in("{rank}", std::to_string(std::max(0, launcher_rank())));
  fill_in("{pid}", std::to_string(os::process_id()));
  fill_in("{host}", os::host_name());
  return path;
}

std::filesystem::path native_path(std::string_view utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

void fail_file(const char* action, std::string_view path, int error) {
  const bool no_room = error == ENOSPC || error == EFBIG;
  fail(GPT_ERROR_IO, "cannot %s %s: %s; %s", action, format::printable(path).c_str(),
       std::generic_category().message(error).c_str(),
       no_room ? "free some space, or choose another disk" : "check the path and its permissions");
}

Replacement::Replacement(std::string path)
    : path_(std::move(path)), target_(behind_links(native_path(path_))) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::file_status status = fs::symlink_status(target_, unknown);
  if (fs::is_regular_file(status) || status.type() == fs::file_type::not_found) {
    // Renaming would get round a file's protection against writing.
    if (fs::exists(status) && !File(os::open_file(target_, "ab"))) fail_file("write", path_, errno);
    draft_ = target_.parent_path() /
             (".gputimer-" + std::to_string(os::thread_id()) + "-" + std::to_string(os::now_ns()));
  }
  file_.reset(draft_.empty() ? os::open_file(target_, "wb") : os::open_file(draft_, "wbx"));
  if (!file_) fail_file("write", path_, errno);
  if (fs::is_regular_file(status)) fs::permissions(draft_, status.permissions(), unknown);
}

Replacement::~Replacement() {
  file_.reset();
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void Replacement::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
    fail_file("write", path_, errno);
  }
}

void Replacement::commit() {
  if (std::fclose(file_.release()) != 0) fail_file("write", path_, errno);
  if (draft_.empty()) return;
  std::error_code error;
  std::filesystem::rename(draft_, target_, error);
  if (error) fail_file("write", path_, error.default_error_condition().value());
  draft_.clear();
}

}  // namespace gpt
