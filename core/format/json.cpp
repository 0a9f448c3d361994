#include "core/format/json.hpp"

#include <charconv>
#include <cmath>

namespace gpt::format {

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < 0x20) {
      out.append(letter < 0x10 ? "\\u000" : "\\u001") += "0123456789abcdef"[letter & 0xF];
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
