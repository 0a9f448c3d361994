#include "core/bench/origin.hpp"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "core/base/spin_lock.hpp"
#include "core/device/loader.hpp"
#include "core/platform/os.hpp"

namespace gpt::bench {
namespace {

namespace fs = std::filesystem;

std::string date_now() {
  using namespace std::chrono;
  const auto now = floor<seconds>(sys_time<nanoseconds>(nanoseconds(os::wall_clock_ns())));
  const year_month_day day(floor<days>(now));
  const hh_mm_ss time(now - floor<days>(now));
  char text[96];
  std::snprintf(text, sizeof text, "%04d-%02u-%02uT%02d:%02d:%02d+00:00",
                static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                static_cast<unsigned>(day.day()), static_cast<int>(time.hours().count()),
                static_cast<int>(time.minutes().count()), static_cast<int>(time.seconds().count()));
  return text;
}

// Each load makes a backend that lasts as long as the process, so there must be only one.
backend::Backend& backend_named(const std::string& name) {
  static constinit SpinLock lock;
  static constinit std::map<std::string, backend::Backend*>* loaded = nullptr;
  const std::lock_guard guard(lock);
  if (!loaded) loaded = new std::remove_pointer_t<decltype(loaded)>;
  backend::Backend*& found = (*loaded)[name];
  if (!found) found = &load_backend(name);
  return *found;
}

std::string driver_of(const gpt_timer_info& timer) {
  if (std::string_view(timer.backend) == "cpu") return "";
  struct Sink final : backend::DeviceSink {
    void add(const gpt_device_info& info) noexcept override {
      if (found.name[0] == '\0' && name == info.name) found = info;
    }
    std::string_view name;
    gpt_device_info found{};
  } sink;
  sink.name = timer.device_name;
  return backend_named(timer.backend).list_devices(sink).status == GPT_OK ? sink.found.runtime : "";
}

// Empty unless the path is a file that can be read.
std::string first_line_of(const fs::path& path) {
  std::error_code absent;
  std::string line;
  if (fs::is_regular_file(path, absent)) std::getline(std::ifstream(path), line);
  return line.substr(0, line.find('\r'));
}

// From Git's files, since a library must not start programs.
std::string commit_in(fs::path git) {
  // A worktree has a file that names its own folder, which names the one that has the branches.
  if (const std::string link = first_line_of(git); link.starts_with("gitdir: ")) {
    git = git.parent_path() / link.substr(8);
  }
  std::string head = first_line_of(git / "HEAD");
  if (!head.starts_with("ref: ")) return head;
  const std::string branch = head.substr(5);
  git /= first_line_of(git / "commondir");
  if (std::string loose = first_line_of(git / branch); !loose.empty()) return loose;
  std::ifstream packed(git / "packed-refs");
  for (std::string line; std::getline(packed, line);) {
    if (line.ends_with(" " + branch)) return line.substr(0, line.find(' '));
  }
  return "";
}

std::string commit_now() {
  if (const char* given = os::environment("GPUTIMER_COMMIT")) return given;
  std::error_code absent;
  for (fs::path folder = fs::current_path(absent);; folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", absent)) {
      const std::string commit = commit_in(folder / ".git");
      return commit.find_first_not_of("0123456789abcdef") == commit.npos ? commit : "";
    }
    if (!folder.has_relative_path()) return "";
  }
}

// A number alone may be another machine's, or come round again.
std::string process_now() {
  static constinit std::atomic<int64_t> first_bench_ns = 0;
  int64_t none = 0;
  first_bench_ns.compare_exchange_strong(none, os::wall_clock_ns());
  return std::to_string(first_bench_ns) + "-" + std::to_string(os::process_id());
}

constinit std::atomic<uint64_t> benches_done = 0;

}  // namespace

Origin::Origin(const gpt_timer_info& timer)
    : date(date_now()),
      host(os::host_name()),
      driver(driver_of(timer)),
      commit(commit_now()),
      process(process_now()),
      serial(++benches_done) {}

}  // namespace gpt::bench
