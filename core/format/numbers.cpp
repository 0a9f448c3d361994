#include "core/format/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

namespace gpt::format {
namespace {

// The least value that rounds up to `power`, a power of ten, at that many digits.
double rounds_to(double power, int digits) { return power * (1 - 0.5 * std::pow(10, -digits)); }

// Each prefix stands for 1000 times the one before it.
std::string scaled(double value, int digits, std::initializer_list<const char*> prefixes,
                   const char* unit) {
  const char* const* prefix = prefixes.begin();
  for (; prefix + 1 != prefixes.end() && std::abs(value) >= rounds_to(1000, digits); ++prefix) {
    value /= 1000;
  }
  return significant(value, digits) + " " + *prefix + unit;
}

}  // namespace

std::string fixed(double value, int decimals) {
  char text[384];  // the largest double has 309 digits
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::fixed, decimals).ptr};
}

std::string significant(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return fixed(value, 0);
  const auto exponent =
      static_cast<int>(std::floor(std::log10(std::abs(value) / rounds_to(1, digits))));
  return fixed(value, std::clamp(digits - 1 - exponent, 0, 12));
}

std::string duration(double ns, int digits) { return scaled(ns, digits, {"n", "u", "m", ""}, "s"); }

std::string rate(double per_second, const char* unit) {
  return scaled(per_second, 3, {"", "k", "M", "G", "T", "P"}, unit);
}

}  // namespace gpt::format
