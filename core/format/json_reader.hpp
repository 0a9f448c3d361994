// Reads JSON as a stream, so that a file of any size needs little memory.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/failure.hpp"

namespace gpt::format {

// Each method reads one value. Anything unexpected throws GPT_ERROR_IO with the source and line.
class JsonReader {
 public:
  // The text ended in the middle of a value.
  struct CutShort : Failure {
    using Failure::Failure;
  };

  // `source` names the input in messages.
  JsonReader(std::string_view text, std::string source);
  // `read` fills a buffer and says how far, which is short only at the end.
  using Read = std::function<size_t(char*, size_t)>;
  JsonReader(Read read, std::string source);

  // The first character of what comes next, or 0 at the end.
  char peek() {
    while (at_ != end_ || refill()) {
      if (static_cast<unsigned char>(*at_) > ' ') return *at_;
      skip_blank();
    }
    return '\0';
  }

  // `member` gets each key, which lasts until the next key is read, and must read its value.
  template <class Member>
  void object(Member member) {
    expect('{');
    if (accept('}')) return;
    do {
      read_string(key_);
      expect(':');
      member(std::string_view(key_));
    } while (accept(','));
    expect('}');
  }

  template <class Element>
  void array(Element element) {
    expect('[');
    if (accept(']')) return;
    do element();
    while (accept(','));
    expect(']');
  }

  // Valid UTF-8 with no zero byte, which lasts until the next value is read.
  const std::string& text();
  double real();
  int64_t integer(int64_t least = 0, int64_t most = INT64_MAX);
  // Appends the next value to `out`, or with null skips it.
  void copy(std::string* out, int depth = 0);
  void skip() { copy(nullptr); }

  void expect_end();
  [[noreturn]] void refuse(const char* problem) const;
  [[nodiscard]] const std::string& source() const noexcept { return source_; }

 private:
  bool accept(char token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }
  void expect(char token) {
    if (!accept(token)) refuse_token(token);
  }
  [[noreturn]] void refuse_token(char expected);
  [[noreturn]] void refuse_end() const;

  void skip_byte_order_mark() noexcept;
  void skip_blank();
  bool refill();
  char next();
  template <class Belongs>
  void read_run(std::string& out, Belongs belongs);
  void read_string(std::string& out);
  void read_escape(std::string& out);
  char32_t read_hex();
  void read_word();

  const std::string source_;
  Read read_;
  std::vector<char> buffer_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  uint64_t line_ = 1;
  std::string key_;
  std::string value_;
};

}  // namespace gpt::format
