// Opens and closes the library as a plug-in host would, with a thread that outlives each close.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>
#include <thread>

#include "gputimer.h"

#define CALL(function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", claim);
  std::exit(1);
}

ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

bool has_mapped(const char* name) {
  std::ostringstream mappings;
  mappings << std::ifstream("/proc/self/maps").rdbuf();
  return mappings.str().find(name) != std::string::npos;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const ptrdiff_t threads_before = thread_count();
  gpt_timer timer{};
  for (int round = 0; round < 20; ++round) {
    void* library = dlopen(arguments[1], RTLD_NOW);
    require(library != nullptr, "the library opens");
    if (round == 0) {
      require(CALL(gpt_timer_create)("cpu", nullptr, &timer) == GPT_OK, "a timer is made");
      require(thread_count() == threads_before, "no thread starts");
      require(!has_mapped("/gputimer_"), "no module is loaded");
    }

    std::promise<void> used;
    std::promise<void> closed;
    std::thread user([&] {
      gpt_region region{};
      require(CALL(gpt_region_begin)(timer, "work", &region) == GPT_OK,
              "the first timer still works");
      require(CALL(gpt_region_end)(region) == GPT_OK, "the region ends");
      require(CALL(gpt_record)({}) == GPT_ERROR_INVALID_HANDLE,
              "this thread gets an error message");
      used.set_value();
      closed.get_future().wait();
    });
    used.get_future().wait();
    require(dlclose(library) == 0, "the library closes");
    closed.set_value();
    user.join();
  }
}
