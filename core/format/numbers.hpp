// Numbers as people read them. Nothing here depends on the program's locale.
#pragma once

#include <string>

namespace gpt::format {

// With exactly that many digits after the point.
std::string fixed(double value, int decimals);

// With about that many significant digits, and never an exponent: "0.0123", "12.3", "12346".
std::string significant(double value, int digits);

// In ns, us, ms or s, whichever keeps it below 1000: "12.3 us".
std::string duration(double ns, int digits = 3);

// With a decimal prefix on the unit: "12.3 GB/s".
std::string rate(double per_second, const char* unit);

}  // namespace gpt::format
