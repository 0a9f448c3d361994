// Runs each case in a process of its own, so that a driver that crashes or hangs costs only that
// one.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <cstdio>
#include <cstring>
#include <vector>

namespace small_catch {
namespace {

enum Ending : uint8_t { passed, failed, skipped };

struct Case {
  const char* name;
  void (*run)();
};

struct Stopped {};

std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

std::atomic<bool> has_failed{false};
thread_local std::string latest_note;

Ending run_here(const Case& one) {
  constexpr unsigned limit_seconds = 40;
  alarm(limit_seconds);
  try {
    one.run();
  } catch (const Skipped& skip) {
    std::printf("  %s\n", skip.reason.c_str());
    return has_failed ? failed : skipped;
  } catch (const Stopped&) {
    return failed;
  } catch (const std::exception& exception) {
    std::printf("  %s\n", exception.what());
    return failed;
  }
  return has_failed ? failed : passed;
}

Ending run_apart(const Case& one) {
  std::printf("%s\n", one.name);
  const pid_t child = fork();
  if (child == 0) _exit(run_here(one));
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return failed;
  if (WIFSIGNALED(status)) std::printf("  FAILED: %s\n", strsignal(WTERMSIG(status)));
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : +failed;
  return code == passed || code == skipped ? static_cast<Ending>(code) : failed;
}

}  // namespace

bool add_case(const char* name, void (*run)()) {
  cases().push_back({name, run});
  return true;
}

void judge(const Verdict& verdict, bool required, const char* expression, const char* file,
           int line) {
  if (verdict.held) return;
  has_failed = true;
  std::printf("  FAILED at %s:%d: %s\n    %s\n    %s\n", file, line, expression,
              verdict.values.c_str(), latest_note.c_str());
  if (required) throw Stopped{};
}

void note(const std::string& text) { latest_note = text; }

}  // namespace small_catch

int main() {
  using namespace small_catch;
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  int counts[3] = {};
  for (const Case& one : cases()) ++counts[run_apart(one)];
  std::printf("%d passed, %d failed, %d skipped\n", counts[passed], counts[failed],
              counts[skipped]);
  return counts[failed] > 0 || counts[passed] == 0 ? 1 : 0;
}
