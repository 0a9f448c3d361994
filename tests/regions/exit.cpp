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
    static scripted::Stream* held = &stream;
    static gpt_timer timer{};
    // It runs after the trace's handler, and the trace must not have cost it the region.
    const auto report_at_exit = [] {
      held->release();
      gpt_report report{};
      gpt_report_row row{};
      row.size = sizeof row;
      if (gpt_timer_report(timer, nullptr, &report) != GPT_OK ||
          gpt_report_get_row(report, 0, &row) != GPT_OK || row.count != 2) {
        _exit(1);
      }
    };
    if (gpt_timer_create("scripted", &stream, &timer) != GPT_OK ||
        std::atexit(report_at_exit) != 0 || gpt_trace_start(path.c_str()) != GPT_OK ||
        !empty_region(timer, "kernel")) {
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
