#pragma once

#include <functional>
#include <string>

namespace test {

// Runs `body` in a forked child and returns the text that it returned, or how the child died.
// Catch2's assertions do not work there. A child that hangs is killed after a minute.
std::string in_child(const std::function<std::string()>& body);

}  // namespace test
