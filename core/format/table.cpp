#include "core/format/table.hpp"

#include <algorithm>

namespace gpt::format {
namespace {

size_t characters_in(std::string_view utf8) {
  return static_cast<size_t>(
      std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean(text);
  std::ranges::replace_if(
      clean, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return clean;
}

std::string table(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  std::vector<bool> shown(alignment.size(), rows.size() == 1);
  for (const Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), characters_in(row[column]));
      if (&row != rows.data() && !row[column].empty()) shown[column] = true;
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (!shown[column]) continue;
      const std::string cell = printable(row[column]);
      const std::string padding(widths[column] - characters_in(cell), ' ');
      line.append(alignment[column] == 'r' ? padding + cell : cell + padding).append("  ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace gpt::format
