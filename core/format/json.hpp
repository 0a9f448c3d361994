// The two kinds of JSON value that take care to write.
#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

namespace gpt::format {

// In quotes, escaped. `text` is UTF-8.
void append_json_string(std::string& out, std::string_view text);

// The shortest text that reads back the same, in any locale; null if it is not finite.
void append_json_number(std::string& out, double value);

template <std::integral Integer>
void append_json_number(std::string& out, Integer value) {
  char text[24];
  out.append(text, std::to_chars(text, std::end(text), value).ptr - text);
}

}  // namespace gpt::format
