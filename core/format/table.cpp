#include "core/format/table.hpp"

#include <algorithm>

namespace gpt::format {

std::string table(const std::vector<Row>& rows, std::string_view alignment) {
  // A longer cell pushes its own line out, so that it cannot widen every other.
  constexpr size_t widest = 100;
  std::vector<size_t> widths(alignment.size());
  std::vector<bool> shown(alignment.size(), rows.size() == 1);
  for (const Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      const size_t width = display_width(printable(row[column]));
      if (width <= widest) widths.at(column) = std::max(widths.at(column), width);
      if (&row != rows.data() && !row[column].empty()) shown[column] = true;
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (!shown[column]) continue;
      const std::string cell = printable(row[column]);
      const std::string padding(widths[column] - std::min(widths[column], display_width(cell)),
                                ' ');
      line.append(alignment[column] == 'r' ? padding + cell : cell + padding).append("  ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace gpt::format
