// A region's cost where the library is opened after the program has started threads.
#include <dlfcn.h>

#include <chrono>
#include <future>
#include <thread>

#include "tests/benchmarks/harness.hpp"

using namespace benchmark_harness;

namespace {

template <class Function>
Function* find(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

// The harness needs this, and this program does not link the library.
int64_t gpt_now_ns() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

int main() {
  std::promise<void> finished;
  const std::jthread bystander([&] { finished.get_future().wait(); });
  void* const library = dlopen(GPUTIMER_LIBRARY, RTLD_NOW);
  const auto begin = find<decltype(gpt_region_begin)>(library, "gpt_region_begin");
  const auto end = find<decltype(gpt_region_end)>(library, "gpt_region_end");
  gpt_timer timer{};
  find<decltype(gpt_timer_create)>(library, "gpt_timer_create")("cpu", nullptr, &timer);
  compare(
      "C: region, CPU, loaded after threads have started",
      [&] {
        gpt_region region{};
        begin(timer, "forward", &region);
        end(region);
      },
      "two steady_clock reads",
      [] {
        keep(std::chrono::steady_clock::now());
        keep(std::chrono::steady_clock::now());
      },
      25'000, "<= 1");
  finished.set_value();
}
