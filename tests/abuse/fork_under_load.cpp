#include <atomic>
#include <thread>
#include <vector>

#include "tests/abuse/tour.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/child_process.hpp"

TEST_CASE("a child forked while other threads use every feature can use the CPU timer", "[fork]") {
  scripted::Context context;
  scripted::Stream inherited(context);
  REQUIRE_OK(test::take_tour(&inherited));

  std::atomic<bool> stop{false};
  std::atomic<int> failed_tours{0};
  std::vector<std::thread> threads;
  for (const bool on_device : {false, false, true}) {
    threads.emplace_back([&, on_device] {
      scripted::Stream stream(context);
      while (!stop) failed_tours += test::take_tour(on_device ? &stream : nullptr) != GPT_OK;
    });
  }
  for (int child = 0; child < 100; ++child) {
    const std::string outcome = test::in_child([&] {
      return test::describe(test::take_tour(nullptr)) + " " +
             gpt_status_name(test::take_tour(&inherited));
    });
    CHECK(outcome == "GPT_OK GPT_ERROR_FORKED");
    if (outcome != "GPT_OK GPT_ERROR_FORKED") break;
  }
  stop = true;
  for (std::thread& thread : threads) thread.join();
  CHECK(failed_tours == 0);
}
