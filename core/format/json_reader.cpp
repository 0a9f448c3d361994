#include "core/format/json_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cmath>

#include "core/format/json.hpp"
#include "core/format/text.hpp"

namespace gpt::format {
namespace {

void append_utf8(std::string& out, char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(tail == 0 ? code : (0xFF80U >> tail) | code >> 6 * tail);
  for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | (code >> shift & 0x3F));
  }
}

template <class Number>
bool parse_whole(std::string_view word, Number& number) noexcept {
  const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
  return parsed.ec == std::errc() && parsed.ptr == word.data() + word.size();
}

}  // namespace

JsonReader::JsonReader(std::string_view text, std::string source)
    : source_(std::move(source)), at_(text.data()), end_(at_ + text.size()) {
  skip_byte_order_mark();
}

JsonReader::JsonReader(Read read, std::string source)
    : source_(std::move(source)), read_(std::move(read)), buffer_(1 << 18) {
  refill();
  skip_byte_order_mark();
}

void JsonReader::skip_byte_order_mark() noexcept {
  if (std::string_view(at_, end_ - at_).starts_with("\xEF\xBB\xBF")) at_ += 3;
}

void JsonReader::skip_blank() {
  if (*at_ == '\n') {
    ++line_;
  } else if (*at_ != ' ' && *at_ != '\r' && *at_ != '\t') {
    refuse("it holds binary data");
  }
  ++at_;
}

bool JsonReader::refill() {
  if (!read_) return false;
  const size_t count = read_(buffer_.data(), buffer_.size());
  at_ = buffer_.data();
  end_ = at_ + count;
  return count != 0;
}

char JsonReader::next() {
  if (at_ == end_ && !refill()) refuse_end();
  return *at_++;
}

template <class Belongs>
void JsonReader::read_run(std::string& out, Belongs belongs) {
  constexpr size_t longest = 1 << 20;
  do {
    const char* const from = at_;
    at_ = std::find_if_not(at_, end_, belongs);
    out.append(from, at_ - from);
    if (out.size() > longest) refuse("a value is over a megabyte long");
  } while (at_ == end_ && refill());
  if (at_ == end_) refuse_end();
}

void JsonReader::read_string(std::string& out) {
  expect('"');
  out.clear();
  for (;;) {
    read_run(out, [](unsigned char byte) { return byte != '"' && byte != '\\' && byte >= ' '; });
    const char stop = next();
    if (stop == '"') return;
    if (stop != '\\') refuse("a string has no closing quote");
    read_escape(out);
  }
}

void JsonReader::read_escape(std::string& out) {
  const char letter = next();
  if (letter != 'u') {
    const size_t known = std::string_view("\"\\/bfnrt").find(letter);
    if (known == std::string_view::npos) refuse("a string has an unknown escape");
    out += "\"\\/\b\f\n\r\t"[known];
    return;
  }
  char32_t code = read_hex();
  if (code >= 0xD800 && code < 0xDC00) {
    const char32_t low = next() == '\\' && next() == 'u' ? read_hex() : 0;
    if (low < 0xDC00 || low > 0xDFFF) refuse("a string has half of a surrogate pair");
    code = 0x10000 + ((code - 0xD800) << 10 | (low - 0xDC00));
  }
  append_utf8(out, code);
}

char32_t JsonReader::read_hex() {
  const char digits[] = {next(), next(), next(), next()};
  uint16_t code = 0;
  if (std::from_chars(digits, std::end(digits), code, 16).ptr != std::end(digits)) {
    refuse("a string has a bad \\u escape");
  }
  return code;
}

void JsonReader::read_word() {
  peek();
  value_.clear();
  read_run(value_, [](char byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') || byte == '.' ||
           byte == '-' || byte == '+' || byte == 'E';
  });
}

const std::string& JsonReader::text() {
  read_string(value_);
  if (std::any_of(value_.begin(), value_.end(), [](signed char byte) { return byte <= 0; })) {
    value_ = as_text(value_);
  }
  return value_;
}

double JsonReader::real() {
  read_word();
  double number = 0;
  if (!parse_whole(value_, number) || !std::isfinite(number)) refuse("a number was expected");
  return number;
}

int64_t JsonReader::integer(int64_t least, int64_t most) {
  read_word();
  int64_t number = 0;
  if (!parse_whole(value_, number)) {
    // Tools that hold every number as a double write 1000000 as 1e+06.
    double real = 0;
    if (!parse_whole(value_, real) || real != std::trunc(real) || !(std::abs(real) < 0x1p63)) {
      refuse("a whole number was expected");
    }
    number = static_cast<int64_t>(real);
  }
  if (number < least || number > most) refuse("a number is out of range");
  return number;
}

void JsonReader::copy(std::string* out, int depth) {
  constexpr int deepest = 100;
  if (depth > deepest) refuse("values are nested too deeply");
  const char first = peek();
  if (first == '"') {
    read_string(value_);
    if (out) append_json_string(*out, value_);
  } else if (first == '{' || first == '[') {
    const auto separate = [out, first] {
      if (out && out->back() != first) *out += ',';
    };
    if (out) *out += first;
    if (first == '[') {
      array([&] {
        separate();
        copy(out, depth + 1);
      });
    } else {
      object([&](std::string_view key) {
        separate();
        if (out) {
          append_json_string(*out, key);
          *out += ':';
        }
        copy(out, depth + 1);
      });
    }
    if (out) *out += first == '[' ? ']' : '}';
  } else {
    if (first == 't' || first == 'f' || first == 'n') {
      read_word();
      if (value_ != "true" && value_ != "false" && value_ != "null") refuse("a value was expected");
    } else {
      real();
    }
    if (out) *out += value_;
  }
}

void JsonReader::expect_end() {
  if (peek() != '\0') refuse("more follows the end, as if two files had been joined");
}

void JsonReader::refuse(const char* problem) const {
  fail(GPT_ERROR_IO, "%s is damaged at line %" PRIu64 ": %s; use the file as gputimer wrote it",
       source_.c_str(), line_, problem);
}

void JsonReader::refuse_token(char expected) {
  if (peek() == '\0') refuse_end();
  refuse((std::string("'") + expected + "' was expected").c_str());
}

void JsonReader::refuse_end() const {
  throw CutShort(GPT_ERROR_IO, source_ + " is cut short at line " + std::to_string(line_) +
                                   "; copy it again, or check that its disk was not full");
}

}  // namespace gpt::format
