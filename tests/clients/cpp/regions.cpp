#include <unistd.h>

#include <thread>

#include "tests/clients/cpp/fixture.hpp"

using namespace gputimer;

namespace {

struct Folder {
  Folder() { std::filesystem::create_directory(path); }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("gputimer é " + std::to_string(getpid()));
};

void run_step(Scripted& device) {
  const Region step = device.timer.region("step");
  device.stream.advance(100);
  Region phase = device.timer.region(std::string_view("forward pass").substr(0, 7));
  phase.add_work({.bytes = 4000});
  device.stream.advance(2000);
  phase.lap("backward");
  device.stream.advance(3000);
}

}  // namespace

TEST_CASE_METHOD(Scripted, "regions nest by scope") {
  run_step(*this);
  run_step(*this);
  const Report report = timer.report();
  const Row step = report.find({"step"}).value();
  CHECK(step.count == 2);
  CHECK(step.total() == 10200ns);
  CHECK(step.self() == 200ns);
  const Row backward = report.find({"step", "backward"}).value();
  CHECK(backward.mean() == 3us);
  CHECK(std::chrono::abs(report.percentile(backward, 75) - 3us) <= 30ns);
  CHECK(report.find({"step", "forward"}).value().gb_per_s == 2);
  CHECK_FALSE(report.find({"forward"}));
  CHECK(report.rows().size() == 3);
  CHECK(prints(report, "backward"));
}

TEST_CASE_METHOD(Scripted, "a row of a temporary report keeps its name") {
  const std::string name(100, 'n');
  timer.region(name).end();
  const Row found = timer.report().find({name}).value();
  const std::vector<Row> rows = timer.report().rows();
  const ReportInfo info = timer.report().info();
  CHECK(found.name == name);
  CHECK(rows.at(0).name == name);
  CHECK(std::string_view(found.device).starts_with("scripted"));
  const Report living = timer.report();
  CHECK(std::string_view(info.host) == living.info().host);
}

TEST_CASE_METHOD(Scripted, "an exception ends a region, and an early end is the only one") {
  CHECK_THROWS([&] {
    const Region thrown = timer.region("thrown");
    stream.advance(10);
    throw std::runtime_error("stop");
  }());
  {
    Region early = timer.region("early");
    stream.advance(20);
    early.end();
    stream.advance(500);
  }
  timer.region("abandoned").abandon();
  const Report report = timer.report();
  CHECK(report.info().dropped_by[GPT_DROP_UNFINISHED] == 1);
  CHECK(report.find({"thrown"}).value().total() == 10ns);
  CHECK(report.find({"early"}).value().total() == 20ns);
  CHECK(status_thrown_by([&] { return timer.region(""); }) == GPT_ERROR_INVALID_ARGUMENT);
}

TEST_CASE_METHOD(Scripted, "options choose a region's stream and parent, on any thread") {
  scripted::Stream other(context);
  Region outer = timer.region("outer");
  RegionOptions at_top;
  at_top.at_top = true;
  timer.region("top", at_top).end();
  std::thread([&, moved = std::move(outer)] {
    RegionOptions options;
    options.stream = &other;
    options.parent = moved;
    options.work.flops = 8;
    const Region inner = timer.region("inner", options);
    other.advance(60);
  }).join();
  const Report report = timer.report();
  CHECK(report.find({"outer", "inner"}).value().total() == 60ns);
  CHECK(report.find({"outer", "inner"}).value().flops == 8);
  CHECK(report.find({"top"}));
  CHECK(report.info().open == 0);
}

TEST_CASE_METHOD(Scripted, "a report can go without waiting, and reset") {
  stream.hold();
  run_step(*this);
  CHECK(timer.report({.timeout = 0s}).info().pending == 3);
  CHECK(timer.report({.timeout = 1ms}).info().pending == 3);
  stream.release();
  CHECK(timer.report({.timeout = {}, .reset = true}).find({"step"}).value().count == 1);
  run_step(*this);
  CHECK(timer.report().find({"step"}).value().count == 1);
}

TEST_CASE_METHOD(Scripted, "a timer that is off counts nothing, and steps have their own reports") {
  timer.set_enabled(false);
  CHECK_FALSE(timer.enabled());
  run_step(*this);
  CHECK(timer.report().info().rows == 0);

  timer.set_enabled(true);
  timer.begin_step(7);
  run_step(*this);
  CHECK_FALSE(timer.collect_step());
  timer.end_step();
  CHECK(timer.collect_step().value().info().step == 7);
}

TEST_CASE_METHOD(Scripted, "reports are saved, parsed and merged") {
  const Folder folder;
  run_step(*this);
  timer.report().save(folder.path / "report.json", GPT_FORMAT_JSON);
  std::vector<Report> ranks;
  ranks.push_back(Report::load(folder.path / "report.json"));
  ranks.push_back(Report::parse(timer.report().format(GPT_FORMAT_JSON)));
  CHECK(Report::merge(ranks).find({"step"}).value().total() == 10200ns);
  CHECK(status_thrown_by([] { return Report::parse("{"); }) == GPT_ERROR_IO);
}

TEST_CASE("a trace holds the regions of its scope, even when moved") {
  const Folder folder;
  const Timer timer("cpu");
  {
    const Trace trace = [&] {
      Trace first(folder.path / "run.json");
      return Trace(std::move(first));
    }();
    int barriers = 0;
    Trace::sync([&] { ++barriers; });
    CHECK(barriers == 2);
    timer.region("traced").end();
  }
  timer.region("not traced").end();
  Trace::merge({folder.path / "run.json"}, folder.path / "merged.json");
  const Report report = Report::load(folder.path / "merged.json");
  CHECK(report.find({"traced"}).value().count == 1);
  CHECK_FALSE(report.find({"not traced"}));
  CHECK(process_report().find({"not traced"}, "cpu"));
}
