#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "tests/regions/fixture.hpp"
#include "tests/support/child_process.hpp"

using namespace test;

// It runs alone, since the child of a process that has started the driver cannot use it.
TEST_CASE("a trace counts the regions that a hung device still holds at exit", "[.exit]") {
  const std::string path =
      std::filesystem::temp_directory_path() / ("hung" + std::to_string(getpid()) + ".json");
  const std::string failure = in_child([&]() -> std::string {
    scripted::Context context;
    scripted::Stream stream(context);
    gpt_timer timer{};
    if (gpt_timer_create("scripted", &stream, &timer) != GPT_OK ||
        gpt_trace_start(path.c_str()) != GPT_OK || !empty_region(timer, "kernel")) {
      return gpt_last_error();
    }
    stream.hold();
    empty_region(timer, "kernel");
    std::exit(0);
  });
  REQUIRE_THAT(failure, Catch::Matchers::Equals(""));
  const Report report = Report::load(path);
  std::filesystem::remove(path);
  CHECK(report.row({"kernel"}).count == 1);
  CHECK(report.row({"kernel"}).dropped_by[GPT_DROP_UNFINISHED] == 1);
}
