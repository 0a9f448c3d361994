// These run alone, since the child of a process that has started the driver cannot use it.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "tests/regions/fixture.hpp"
#include "tests/support/child_process.hpp"

using namespace test;

namespace {

// Runs `program` on a scripted device in a child, which then exits, and gives the report in the
// file that `variable` names.
Report left_by(const char* variable, void (*program)(scripted::Stream&, gpt_timer)) {
  const auto folder = std::filesystem::temp_directory_path() / ("exit" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  const std::string failure = in_child([&]() -> std::string {
    setenv(variable, (folder / "file.json").c_str(), 1);
    scripted::Context context;
    scripted::Stream stream(context);
    gpt_timer timer{};
    if (gpt_timer_create("scripted", &stream, &timer) != GPT_OK) return gpt_last_error();
    program(stream, timer);
    std::exit(0);
  });
  REQUIRE_THAT(failure, Catch::Matchers::Equals(""));
  gpt_report report{};
  REQUIRE_OK(gpt_report_load(std::filesystem::directory_iterator(folder)->path().c_str(), nullptr,
                             nullptr, &report));
  std::filesystem::remove_all(folder);
  return Report(report);
}

}  // namespace

TEST_CASE("a trace counts the regions that a hung device still holds at exit", "[.exit]") {
  const Report report = left_by("GPUTIMER_TRACE", [](scripted::Stream& stream, gpt_timer timer) {
    empty_region(timer, "kernel");
    stream.hold();
    empty_region(timer, "kernel");
  });
  CHECK(report.row({"kernel"}).count == 1);
  CHECK(report.row({"kernel"}).dropped_by[GPT_DROP_UNFINISHED] == 1);
  CHECK(report.info().fault == std::string());
}

TEST_CASE("a driver that never returns does not keep the process from ending", "[.exit]") {
  const Report report = left_by("GPUTIMER_REPORT", [](scripted::Stream& stream, gpt_timer timer) {
    empty_region(timer, "kernel");
    stream.hold();
    empty_region(timer, "kernel");
    stream.context.hang_once(scripted::Call::poll);
  });
  CHECK(report.row({"kernel"}).count == 1);
  CHECK(report.info().pending == 1);
}

TEST_CASE("an exit handler that was registered first gets the finished work", "[.exit]") {
  const std::string failure = in_child([]() -> std::string {
    std::atexit([] {
      gpt_report report{};
      gpt_report_row row{};
      row.size = sizeof row;
      gpt_process_report(nullptr, &report);
      gpt_report_get_row(report, 0, &row);
      _exit(row.count == 5 ? 0 : 1);
    });
    scripted::Context context;
    scripted::Stream stream(context);
    gpt_timer timer{};
    if (gpt_timer_create("scripted", &stream, &timer) != GPT_OK) return gpt_last_error();
    stream.hold();
    for (int round = 0; round < 5; ++round) empty_region(timer, "kernel");
    stream.release();
    std::exit(2);
  });
  CHECK_THAT(failure, Catch::Matchers::Equals(""));
}
