// The names of files, as users give them. They are UTF-8.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpt::io {

// Fills in "{rank}", "{pid}", "{host}" and a leading "~" or "~user".
std::string expand_path(std::string_view pattern);

// The same pattern, whatever the current folder is later, in forked children too.
std::string absolute_pattern(const std::string& pattern);

// For a pattern that every process of a job inherits: adds what it lacks to tell them apart.
std::string distinct_pattern(std::string pattern);

// "run.json.gz" and "7" give "run.7.json.gz".
std::string with_infix(std::string path, std::string_view infix);

bool names_gzip(std::string_view path) noexcept;
// Such as ".json", in lower case, and whether or not ".gz" follows.
std::string extension_of(std::string_view path);

std::filesystem::path native_path(std::string_view path);

// `action` is a verb such as "write", and `error` an errno.
[[noreturn]] void fail_file(const char* action, std::string_view path, int error);

}  // namespace gpt::io
