#include "core/format/text.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <utility>

namespace gpt::format {
namespace {

struct Character {
  char32_t code;
  std::string_view bytes;
  bool valid;
};

Character first_character(std::string_view text) noexcept {
  const auto lead = static_cast<uint8_t>(text[0]);
  const Character single{lead, text.substr(0, 1), lead < 0x80};
  const size_t length = lead < 0xC2 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 1;
  if (length == 1 || length > text.size()) return single;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return single;
    code = code << 6 | (byte & 0x3F);
  }
  const bool overlong = code < (length == 3 ? 0x800U : length == 4 ? 0x10000U : 0U);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return overlong || surrogate || code > 0x10FFFF ? single
                                                  : Character{code, text.substr(0, length), true};
}

template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

bool within(char32_t code, std::initializer_list<std::pair<char32_t, char32_t>> ranges) noexcept {
  return std::any_of(ranges.begin(), ranges.end(), [code](const auto& range) {
    return code >= range.first && code <= range.second;
  });
}

void append_escape(std::string& out, char32_t code, bool as_byte) {
  char escape[16];
  std::snprintf(escape, sizeof escape, as_byte ? "\\x%02x" : "\\u%04x", unsigned{code});
  out += escape;
}

}  // namespace

std::string as_text(std::string_view bytes) {
  std::string text;
  for_each_character(bytes, [&](const Character& character) {
    if (character.valid && character.code != 0) {
      text += character.bytes;
    } else {
      append_escape(text, character.code, true);
    }
  });
  return text;
}

std::string printable(std::string_view bytes) {
  std::string shown;
  for_each_character(bytes, [&](const Character& character) {
    const char32_t code = character.code;
    if (code == '\n') {
      shown += "\\n";
    } else if (!character.valid ||
               within(code, {{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}})) {
      append_escape(shown, code, character.bytes.size() == 1);
    } else {
      shown += character.bytes;
    }
  });
  return shown;
}

// wcwidth would answer by the process's locale, which is usually "C".
size_t display_width(std::string_view text) {
  size_t width = 0;
  for_each_character(text, [&](const Character& character) {
    const char32_t code = character.code;
    if (code < 0x300) {
      ++width;
    } else if (!within(code, {{0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}})) {
      const bool wide = within(code, {{0x1100, 0x115F},
                                      {0x2E80, 0xA4CF},
                                      {0xAC00, 0xD7A3},
                                      {0xF900, 0xFAFF},
                                      {0xFF00, 0xFF60},
                                      {0x1F300, 0x1FAFF},
                                      {0x20000, 0x3FFFD}});
      width += wide ? 2 : 1;
    }
  });
  return width;
}

void append_csv_field(std::string& out, std::string_view text) {
  const std::string shown = printable(text);
  out += '"';
  // A spreadsheet runs a field that starts like a formula, quoted or not.
  const size_t first = shown.find_first_not_of(' ');
  if (first != std::string::npos && shown.find_first_of("=+-@") == first) out += '\'';
  for (const char byte : shown) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

void append_html(std::string& out, std::string_view text) {
  for_each_character(text, [&](const Character& character) {
    // A notebook takes text between dollar signs for mathematics, unless a tag comes between.
    switch (character.code) {
      case '&':
        out += "&amp;";
        break;
      case '<':
        out += "&lt;";
        break;
      case '>':
        out += "&gt;";
        break;
      case '"':
        out += "&quot;";
        break;
      case '$':
        out += "<span>$</span>";
        break;
      default:
        // A fragment of a page cannot declare its encoding.
        if (character.code < 0x80) {
          out += character.bytes;
        } else {
          out.append("&#").append(std::to_string(character.code)) += ';';
        }
    }
  });
}

}  // namespace gpt::format
