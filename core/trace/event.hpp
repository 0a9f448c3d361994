// Writes one event of the Chrome trace format. Each starts with a comma and a new line, so the
// first in a file has its comma replaced by a bracket.
#pragma once

#include <algorithm>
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
  out[0] = '.';
  out[1] = static_cast<char>('0' + rest / 100);
  out[2] = static_cast<char>('0' + rest / 10 % 10);
  out[3] = static_cast<char>('0' + rest % 10);
  return out + 4;
}

inline char* write_id(char* out, uint64_t id) noexcept {
  out = std::copy_n("\"0x", 3, out);
  out = std::to_chars(out, out + 16, id, 16).ptr;
  *out++ = '"';
  return out;
}

// Numbers are gathered on the stack, since appending each to the string would double the time.
// A member's name is a literal of at most 24 characters.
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
  Event& number(std::string_view name, Number value) {
    key(name);
    end_ = std::to_chars(end_, end_ + longest_value, value).ptr;
    return *this;
  }

  Event& text(std::string_view name, std::string_view value) {
    key(name);
    format::append_json_string(spill(), value);
    return *this;
  }

  // For a few characters of the writer's own JSON.
  template <size_t Size>
  Event& literal(std::string_view name, const char (&value)[Size]) {
    static_assert(Size <= longest_value);
    key(name);
    end_ = std::copy_n(value, Size - 1, end_);
    return *this;
  }

  Event& json(std::string_view name, std::string_view value) {
    key(name);
    spill().append(value);
    return *this;
  }

  Event& time(std::string_view name, int64_t ns) {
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
    literal("args", "{");
    is_first_ = in_arguments_ = true;
    return *this;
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

  void key(std::string_view name) {
    if (std::end(buffer_) - end_ < longest_member) [[unlikely]]
      spill();
    char* out = end_;
    if (!std::exchange(is_first_, false)) *out++ = ',';
    *out++ = '"';
    out = std::copy(name.begin(), name.end(), out);
    end_ = std::copy_n("\":", 2, out);
  }

  std::string& spill() {
    return out_.append(buffer_, static_cast<size_t>(std::exchange(end_, buffer_) - buffer_));
  }

  std::string& out_;
  char buffer_[512];
  char* end_ = buffer_;
  bool is_first_ = false;
  bool in_arguments_ = false;
};

}  // namespace gpt::trace
