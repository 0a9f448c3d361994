#include "tests/support/child_process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

namespace test {

std::string in_child(const std::function<std::string()>& body) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return "no pipe";
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    // Catch2's handlers would report the child's crash as if it were the parent's.
    for (const int fatal : {SIGSEGV, SIGABRT, SIGILL, SIGFPE}) std::signal(fatal, SIG_DFL);
    alarm(60);
    try {
      const std::string text = body();
      _exit(write(ends[1], text.data(), text.size()) < 0 ? 1 : 0);
    } catch (...) {
      _exit(2);
    }
  }
  close(ends[1]);
  std::string text;
  std::array<char, 256> chunk{};
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), static_cast<size_t>(count));
  }
  close(ends[0]);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return "no child";
  if (WIFSIGNALED(status)) return "killed by signal " + std::to_string(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? text : "exit code " + std::to_string(WEXITSTATUS(status));
}

}  // namespace test
