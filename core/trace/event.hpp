// Writes one event of the Chrome trace format. Each starts with a comma and a new line, so the
// first in a file has its comma replaced by a bracket.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "core/format/json.hpp"

namespace gpt::trace {

// Raised only when an older reader would misread the file; new fields need no new version.
inline constexpr int format_version = 2;

inline constexpr const char* array_end = "\n]\n";

// Each of these two writes at most 24 characters, and returns their end.

// The format counts in microseconds; three decimals keep every nanosecond.
inline char* write_microseconds(char* out, int64_t ns) noexcept {
  if (ns < 0) *out++ = '-';
  const uint64_t magnitude = ns < 0 ? 0 - static_cast<uint64_t>(ns) : static_cast<uint64_t>(ns);
  out = std::to_chars(out, out + 19, magnitude / 1000).ptr;
  const auto rest = static_cast<uint32_t>(magnitude % 1000);
  *out++ = '.';
  for (const uint32_t unit : {100U, 10U, 1U}) *out++ = static_cast<char>('0' + rest / unit % 10);
  return out;
}

inline char* write_id(char* out, uint64_t id) noexcept {
  out = std::copy_n("\"0x", 3, out);
  out = std::to_chars(out, out + 16, id, 16).ptr;
  *out++ = '"';
  return out;
}

// A member's name with its punctuation, so that writing it is one copy.
class Key {
 public:
  template <size_t Size>
  consteval Key(const char (&name)[Size]) : size_(Size + 3) {
    std::copy_n(name, Size - 1, text_ + 2);
    std::copy_n("\":", 2, text_ + Size + 1);
  }

  char* write(char* out) const noexcept {
    // After an opening brace the comma is left out.
    const bool is_first = out[-1] == '{';
    std::memcpy(out, text_ + is_first, sizeof text_ - 1);
    return out + size_ - is_first;
  }

 private:
  char text_[25] = {',', '"'};
  size_t size_;
};

// Numbers are gathered on the stack, since appending each to the string would double the time.
class Event {
 public:
  // A name that is already in quotes, and escaped.
  struct Quoted {
    std::string_view name;
  };

  Event(std::string& out, char phase, Quoted quoted, uint32_t process, uint32_t thread)
      : out_(out) {
    start(phase);
    spill().append(quoted.name);
    number("pid", process).number("tid", thread);
  }
  Event(std::string& out, char phase, std::string_view name, uint32_t process, uint32_t thread)
      : out_(out) {
    start(phase);
    format::append_json_string(spill(), name);
    number("pid", process).number("tid", thread);
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  // A double must be finite.
  template <class Number>
  Event& number(const Key& name, Number value) {
    key(name);
    end_ = std::to_chars(end_, end_ + longest_value, value).ptr;
    return *this;
  }

  Event& text(const Key& name, std::string_view value) {
    key(name);
    format::append_json_string(spill(), value);
    return *this;
  }

  // For a few characters of the writer's own JSON.
  template <size_t Size>
  Event& literal(const Key& name, const char (&value)[Size]) {
    static_assert(Size <= longest_value);
    key(name);
    end_ = std::copy_n(value, Size - 1, end_);
    return *this;
  }

  Event& json(const Key& name, std::string_view value) {
    key(name);
    spill().append(value);
    return *this;
  }

  Event& time(const Key& name, int64_t ns) {
    key(name);
    end_ = write_microseconds(end_, ns);
    return *this;
  }

  // Pairs two asynchronous events of one process.
  Event& local_id(uint64_t id) {
    literal("id2", R"({"local":)");
    end_ = write_id(end_, id);
    *end_++ = '}';
    return *this;
  }

  // An arrow between the two events with this id.
  Event& flow(bool arrives, uint64_t id) {
    key("bind_id");
    end_ = write_id(end_, id);
    return arrives ? literal("flow_in", "true") : literal("flow_out", "true");
  }

  // What follows goes into the event's "args".
  Event& open_arguments() {
    in_arguments_ = true;
    return literal("args", "{");
  }

  void close() {
    if (in_arguments_) *end_++ = '}';
    *end_++ = '}';
    spill();
  }

 private:
  static constexpr size_t longest_value = 32;
  // Room for a key, a value and the closing braces.
  static constexpr ptrdiff_t longest_member = 80;

  void start(char phase) noexcept {
    end_ = std::copy_n(",\n{\"ph\":\"?\",\"name\":", 19, end_);
    end_[-10] = phase;
  }

  void key(const Key& name) {
    if (std::end(buffer_) - end_ < longest_member) [[unlikely]] {
      const char last = end_[-1];
      spill();
      buffer_[0] = last;
    }
    end_ = name.write(end_);
  }

  std::string& spill() {
    buffer_[0] = ' ';
    return out_.append(buffer_ + 1,
                       static_cast<size_t>(std::exchange(end_, buffer_ + 1) - (buffer_ + 1)));
  }

  std::string& out_;
  // The first byte stands for whatever the string ends with.
  char buffer_[512];
  char* end_ = buffer_ + 1;
  bool in_arguments_ = false;
};

}  // namespace gpt::trace
