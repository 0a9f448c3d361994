// Writes one event of the Chrome trace format.
#pragma once

#include <algorithm>
#include <string>

#include "core/format/json.hpp"

namespace gpt::trace {

// Raised only when an older reader would misread the file; new fields need no new version.
inline constexpr int format_version = 1;

// Every event starts with this, so the first in a file has its comma replaced by a bracket.
inline constexpr std::string_view separator = ",\n";

// The format counts in microseconds; three decimals keep every nanosecond.
inline void append_microseconds(std::string& out, int64_t ns) {
  if (ns < 0) out += '-';
  const uint64_t magnitude = ns < 0 ? 0 - static_cast<uint64_t>(ns) : static_cast<uint64_t>(ns);
  format::append_json_number(out, magnitude / 1000);
  const auto digit = [&](uint64_t unit) { return static_cast<char>('0' + magnitude / unit % 10); };
  const char decimals[] = {'.', digit(100), digit(10), digit(1)};
  out.append(decimals, sizeof decimals);
}

inline std::string& append_id(std::string& out, uint64_t id) {
  char digits[16];
  const char* end = std::to_chars(digits, std::end(digits), id, 16).ptr;
  return (out += "\"0x").append(digits, end - digits) += '"';
}

// A member's name with its punctuation, so that writing it is one copy.
class Key {
 public:
  template <size_t Size>
  consteval Key(const char (&name)[Size]) : size_(Size + 3) {
    std::copy_n(name, Size - 1, text_ + 2);
    std::copy_n("\":", 2, text_ + Size + 1);
  }

  [[nodiscard]] std::string_view text(bool is_first) const noexcept {
    return is_first ? std::string_view(text_ + 1, size_ - 1) : std::string_view(text_, size_);
  }

 private:
  char text_[24] = {',', '"'};
  size_t size_;
};

class Event {
 public:
  Event(std::string& out, char phase, std::string_view name, uint32_t process, uint32_t thread)
      : out_(out) {
    out_.append(separator).append(R"({"ph":")") += phase;
    format::append_json_string(out_ += R"(","name":)", name);
    number("pid", process).number("tid", thread);
  }

  template <class Number>
  Event& number(const Key& name, Number value) {
    format::append_json_number(key(name), value);
    return *this;
  }

  Event& text(const Key& name, std::string_view value) {
    format::append_json_string(key(name), value);
    return *this;
  }

  Event& time(const Key& name, int64_t ns) {
    append_microseconds(key(name), ns);
    return *this;
  }

  // Pairs two asynchronous events of one process.
  Event& local_id(uint64_t id) {
    append_id(key("id2") += R"({"local":)", id) += '}';
    return *this;
  }

  // An arrow between the two events with this id.
  Event& flow(bool arrives, uint64_t id) {
    append_id(key("bind_id"), id);
    (arrives ? key("flow_in") : key("flow_out")) += "true";
    return *this;
  }

  // What follows goes into the event's "args".
  Event& open_arguments() {
    key("args") += '{';
    in_arguments_ = true;
    return *this;
  }

  void close() { out_ += in_arguments_ ? "}}" : "}"; }

 private:
  std::string& key(const Key& name) { return out_ += name.text(out_.back() == '{'); }

  std::string& out_;
  bool in_arguments_ = false;
};

}  // namespace gpt::trace
