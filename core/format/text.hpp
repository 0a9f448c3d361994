// Users' text, which must stay text wherever it is written.
#pragma once

#include <string>
#include <string_view>

namespace gpt::format {

// Valid UTF-8 with no zero byte: whatever else `bytes` holds becomes \xNN.
std::string as_text(std::string_view bytes);

// The same, and spells out the characters that would move a terminal's cursor or reorder its line.
std::string printable(std::string_view bytes);

// The columns that printable text fills in a terminal.
size_t display_width(std::string_view text);

void append_csv_field(std::string& out, std::string_view text);
void append_html(std::string& out, std::string_view text);

}  // namespace gpt::format
