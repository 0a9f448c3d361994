#include "core/format/json.hpp"

#include <charconv>
#include <cmath>

namespace gpt::format {

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    // U+0080 to U+009F are valid JSON, but a terminal obeys them.
    const bool ends_control = byte >= 0x80 && byte < 0xA0 && out.back() == '\xC2';
    if (byte < 0x20 || ends_control) {
      constexpr std::string_view digits = "0123456789abcdef";
      if (ends_control) out.pop_back();
      (out.append("\\u00") += digits[byte >> 4]) += digits[byte & 0xF];
    } else {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
    }
  }
  out += '"';
}

void append_json_number(std::string& out, double value) {
  char text[32];
  if (std::isfinite(value)) {
    out.append(text, std::to_chars(text, std::end(text), value).ptr);
  } else {
    out += "null";
  }
}

}  // namespace gpt::format
