#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#if defined(__MINGW32__)
#define GPT_PRINTF(format_at, arguments_at) [[gnu::format(gnu_printf, format_at, arguments_at)]]
#elif defined(__GNUC__)
#define GPT_PRINTF(format_at, arguments_at) [[gnu::format(printf, format_at, arguments_at)]]
#else
#define GPT_PRINTF(format_at, arguments_at)
#endif

namespace gpt {

inline constexpr size_t message_capacity = 1024;

// Fills a fixed field of a C struct, cutting the text short if it must.
template <size_t Capacity>
void copy_text(char (&field)[Capacity], std::string_view text) noexcept {
  field[text.copy(field, Capacity - 1)] = '\0';
}

}  // namespace gpt
