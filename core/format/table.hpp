#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/format/text.hpp"

namespace gpt::format {

using Row = std::vector<std::string>;

// Lines up the cells in columns, a row to a line. `alignment` has an 'l' or an 'r' for each column.
// A column with nothing below its heading is left out.
std::string table(const std::vector<Row>& rows, std::string_view alignment);

}  // namespace gpt::format
