// The library allocates only through operator new, and PoCL, once its kernel is built, never does.
#include <cstdlib>
#include <new>

#include "tests/opencl/runtime.hpp"

namespace {

thread_local int64_t allocations = 0;

}  // namespace

#pragma GCC visibility push(default)
void* operator new(size_t bytes) {
  ++allocations;
  void* const memory = std::malloc(bytes);
  if (!memory) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
#pragma GCC visibility pop

using namespace test;
using namespace test::opencl;

TEST_CASE_METHOD(Timed, "the library allocates nothing in steady state") {
  const Queue second(context_under_test());
  const auto allocations_in = [&](int rounds) {
    bool fine = true;
    const int64_t before = allocations;
    for (int round = 0; round < rounds; ++round) {
      gpt_point point{};
      int64_t ns = 0;
      fine = fine && gpt_point_create(timer, &point) == GPT_OK && gpt_record(point) == GPT_OK &&
             gpt_record_on(stop, second.get()) == GPT_OK &&
             gpt_point_adopt(start, queue.marker().release(), GPT_EDGE_END, GPT_OWNED) == GPT_OK &&
             gpt_wait(start, 20 * seconds) == GPT_OK &&
             gpt_elapsed_ns(point, stop, &ns) == GPT_OK && gpt_point_clear(stop) == GPT_OK &&
             gpt_point_destroy(point) == GPT_OK;
    }
    const int64_t made = allocations - before;
    REQUIRE(fine);
    return made;
  };
  // The first round fills the pools, which shows that the library's allocations are counted.
  const Point others[] = {Point(timer), Point(timer), Point(timer), Point(timer)};
  for (const Point& other : others) REQUIRE_OK(gpt_record(other));
  CHECK(allocations_in(1) > 0);
  CHECK(allocations_in(200) == 0);
}
