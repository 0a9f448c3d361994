#include "core/io/path.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "core/base/failure.hpp"
#include "core/format/text.hpp"
#include "core/io/job.hpp"

namespace gpt::io {
namespace {

constexpr std::string_view gzip_suffix = ".gz";

// Where the extension starts, or where one would, ahead of any ".gz".
size_t extension_at(std::string_view path) noexcept {
  if (names_gzip(path)) path.remove_suffix(gzip_suffix.size());
  const size_t name_at = path.find_last_of("/\\") + 1;
  const size_t dot = path.rfind('.');
  return dot != path.npos && dot > name_at ? dot : path.size();
}

}  // namespace

std::string expand_path(std::string_view pattern) {
  std::string path(pattern);
  const auto fill_in = [&](std::string_view placeholder, const std::string& value) {
    for (size_t at = 0; (at = path.find(placeholder, at)) != path.npos; at += value.size()) {
      path.replace(at, placeholder.size(), value);
    }
  };
  fill_in("{rank}", std::to_string(std::max(0, job().rank)));
  fill_in("{pid}", std::to_string(os::process_id()));
  fill_in("{host}", this_process().host);
  if (!path.starts_with('~')) return path;
  const size_t rest_at = std::min(path.find_first_of("/\\"), path.size());
  const std::string home = os::home_folder(path.substr(1, rest_at - 1));
  return home.empty() ? path : home + path.substr(rest_at);
}

std::string absolute_pattern(const std::string& pattern) {
  static constinit std::atomic<const std::filesystem::path*> first_folder{nullptr};
  if (pattern.starts_with('~')) return pattern;
  if (!first_folder) {
    std::error_code unknown;
    auto folder = std::make_unique<std::filesystem::path>(std::filesystem::current_path(unknown));
    const std::filesystem::path* none = nullptr;
    if (first_folder.compare_exchange_strong(none, folder.get()))
      static_cast<void>(folder.release());
  }
  const std::u8string absolute = (*first_folder / native_path(pattern)).u8string();
  return {absolute.begin(), absolute.end()};
}

std::string distinct_pattern(std::string pattern) {
  std::error_code absent;
  const bool is_stream = std::filesystem::is_other(native_path(pattern), absent);
  if (is_stream || pattern.starts_with("/dev/std") || pattern.find("{pid}") != pattern.npos) {
    return pattern;
  }
  if (pattern.find("{rank}") == pattern.npos && job().rank >= 0) {
    pattern = with_infix(pattern, "{rank}");
  }
  return this_process().ancestry.founder.empty() ? pattern : with_infix(pattern, "{pid}");
}

std::string with_infix(std::string path, std::string_view infix) {
  return path.insert(extension_at(path), std::string(".").append(infix));
}

bool names_gzip(std::string_view path) noexcept {
  return path.ends_with(gzip_suffix) || path.ends_with(".GZ");
}

std::string extension_of(std::string_view path) {
  const size_t at = extension_at(path);
  if (names_gzip(path)) path.remove_suffix(gzip_suffix.size());
  std::string extension(path.substr(at));
  for (char& letter : extension) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return extension;
}

std::filesystem::path native_path(std::string_view path) {
  return std::u8string(path.begin(), path.end());
}

void fail_file(const char* action, std::string_view path, int error) {
  const bool no_room = error == ENOSPC || error == EFBIG;
  fail(GPT_ERROR_IO, "cannot %s %s: %s; %s", action, format::printable(path).c_str(),
       std::generic_category().message(error).c_str(),
       no_room ? "free some space, or choose another disk" : "check the path and its permissions");
}

}  // namespace gpt::io
