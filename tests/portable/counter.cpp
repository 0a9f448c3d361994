#include "core/platform/counter.hpp"

#include <chrono>
#include <cstdio>

int main() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
  const uint64_t first = gpt::counter::read();
  uint64_t latest = first;
  while (std::chrono::steady_clock::now() < end || latest == first) {
    const uint64_t next = gpt::counter::read();
    if (next < latest || next == 0) return std::puts("the counter is absent or went backwards"), 1;
    latest = next;
  }
  std::printf("%s advanced by %llu\n", gpt::counter::name,
              static_cast<unsigned long long>(latest - first));
}
