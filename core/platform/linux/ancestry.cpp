// Finds the program that a worker process belongs to.
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "core/platform/os.hpp"

namespace gpt::os {
namespace {

const int64_t loaded_ns = now_ns();

struct Process {
  explicit Process(long process) : id(process) {
    const std::string folder = "/proc/" + std::to_string(id);
    std::string line;
    std::getline(std::ifstream(folder + "/stat"), line);
    // The second field is the name in brackets, and may hold anything.
    std::istringstream rest(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
    constexpr size_t parent_at = 1, flags_at = 6, start_at = 19;
    if (fields.size() <= start_at) return;
    constexpr unsigned long long forked_without_exec = 0x40;
    parent = std::stol(fields[parent_at]);
    forked = (std::stoull(fields[flags_at]) & forked_without_exec) != 0;
    started_ticks = std::stoll(fields[start_at]);
    std::error_code hidden;
    program = std::filesystem::read_symlink(folder + "/exe", hidden);
    std::getline(std::ifstream(folder + "/cmdline"), line);
    spawned = line.find("from multiprocessing.") != std::string::npos;
  }

  long id;
  long parent = 0;
  bool forked = false;
  // Python starts some workers as new interpreters, with a command line of its own.
  bool spawned = false;
  int64_t started_ticks = 0;
  std::filesystem::path program;
};

}  // namespace

Ancestry ancestry() {
  Process founder(getpid());
  Ancestry found{founder.forked, "", loaded_ns};
  while (founder.forked || founder.spawned) {
    Process parent(founder.parent);
    if (parent.program.empty() || parent.program != founder.program) break;
    founder = std::move(parent);
    found.founder = std::to_string(founder.id) + "@" + std::to_string(founder.started_ticks);
  }
  if (founder.started_ticks == 0) return found;
  // Rounded up, or the run before this one could seem to overlap it.
  const int64_t since_boot_ns =
      (founder.started_ticks + 1) * (1'000'000'000 / sysconf(_SC_CLK_TCK));
  found.started_ns = std::min(loaded_ns, since_boot_ns - suspended_ns());
  return found;
}

}  // namespace gpt::os
