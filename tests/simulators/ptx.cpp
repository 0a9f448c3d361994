#include "tests/simulators/ptx.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>
#include <utility>

namespace sim::ptx {
namespace {

using Arithmetic = uint64_t (*)(uint64_t, uint64_t);

// Never destroyed, since exit handlers still call the driver.
const auto& arithmetic = *new std::map<std::string, Arithmetic>{
    {"add.u64", [](uint64_t a, uint64_t b) { return a + b; }},
    {"sub.u64", [](uint64_t a, uint64_t b) { return a - b; }},
    {"mul.lo.u64", [](uint64_t a, uint64_t b) { return a * b; }},
    {"and.b64", [](uint64_t a, uint64_t b) { return a & b; }},
    {"or.b64", [](uint64_t a, uint64_t b) { return a | b; }},
    {"shl.b64", [](uint64_t a, uint64_t b) { return a << b; }},
    {"shr.u64", [](uint64_t a, uint64_t b) { return a >> b; }},
    {"min.u64", [](uint64_t a, uint64_t b) { return std::min(a, b); }},
    {"setp.lt.u64", [](uint64_t a, uint64_t b) -> uint64_t { return a < b; }},
    {"setp.ne.u64", [](uint64_t a, uint64_t b) -> uint64_t { return a != b; }}};

const auto& operand_counts = *new std::map<std::string, size_t>{
    {"mov.u64", 2}, {"ld.param.u64", 2},  {"ld.u64", 2},
    {"st.u64", 2},  {"bra", 1},           {"ret", 0},
    {"trap", 0},    {"st.global.u64", 2}, {"atom.global.add.u64", 3}};

// Comments and brackets are dropped, and a semicolon or a brace is a word of its own.
std::vector<std::string> words_of(const std::string& text) {
  std::string spaced;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); spaced += ' ') {
    for (const char letter : line.substr(0, line.find("//"))) {
      const auto is_one_of = [&](std::string_view set) { return set.find(letter) != set.npos; };
      spaced += is_one_of(";{}") ? std::string{' ', letter, ' '}
                                 : std::string{is_one_of(",()[]") ? ' ' : letter};
    }
  }
  std::istringstream stream(spaced);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool add_statement(Kernel& kernel, std::vector<std::string> words) {
  if (words.empty() || words[0] == ".reg") return true;
  const bool guarded = words[0][0] == '@' && words.size() > 1;
  const Instruction& added =
      kernel.code.emplace_back(Instruction{guarded ? words[0].substr(1) : "",
                                           words[guarded],
                                           {words.begin() + guarded + 1, words.end()}});
  kernel.has_atomics |= added.operation.starts_with("atom.");
  if (arithmetic.contains(added.operation)) return added.operands.size() == 3;
  const auto known = operand_counts.find(added.operation);
  return known != operand_counts.end() && known->second == added.operands.size();
}

class Thread {
 public:
  Thread(const Kernel& kernel, const std::vector<uint64_t>& arguments, int64_t start_ns,
         const Surroundings& surroundings)
      : kernel_(&kernel), surroundings_(&surroundings) {
    outcome.end_ns = start_ns;
    for (size_t index = 0; index < arguments.size(); ++index)
      values_[kernel.parameters[index]] = arguments[index];
  }

  // Runs to the kernel's end, or until it branches backwards.
  void pass() {
    read_the_clock = false;
    for (bool looped = false; !looped && !ended;) {
      const size_t at = next_++;
      if (at == kernel_->code.size()) {
        ended = true;
      } else if (kernel_->code[at].guard.empty() || value(kernel_->code[at].guard) != 0) {
        execute(kernel_->code[at]);
      }
      looped = next_ <= at;
    }
  }

  Outcome outcome;
  bool ended = false;
  bool read_the_clock = false;

 private:
  // A register, a parameter or a number, or a sum of them as in an address.
  uint64_t value(const std::string& operand) {
    if (const size_t plus = operand.find('+'); plus != std::string::npos)
      return value(operand.substr(0, plus)) + value(operand.substr(plus + 1));
    if (std::isdigit(operand[0])) return std::stoull(operand, nullptr, 0);
    if (operand != "%globaltimer") return values_[operand];
    read_the_clock = true;
    return surroundings_->globaltimer(outcome.end_ns);
  }

  uint64_t load(uintptr_t address) {
    std::optional<uint64_t> found = surroundings_->load(address, outcome.end_ns);
    if (!found) ended = outcome.faulted = true;
    for (const Store& store : outcome.stores) {
      if (store.address == address) found = store.value;
    }
    return found.value_or(0);
  }

  void execute(const Instruction& instruction) {
    const auto& [guard, operation, operands] = instruction;
    if (const auto found = arithmetic.find(operation); found != arithmetic.end()) {
      values_[operands[0]] = found->second(value(operands[1]), value(operands[2]));
    } else if (operation == "mov.u64" || operation == "ld.param.u64") {
      values_[operands[0]] = value(operands[1]);
    } else if (operation == "ld.u64") {
      values_[operands[0]] = load(value(operands[1]));
    } else if (operation == "atom.global.add.u64") {
      const uint64_t old = values_[operands[0]] = load(value(operands[1]));
      if (!ended)
        outcome.stores.push_back({outcome.end_ns, value(operands[1]), old + value(operands[2])});
    } else if (operation == "st.u64" || operation == "st.global.u64") {
      // A bad address faults just as it does in a load.
      load(value(operands[0]));
      if (!ended)
        outcome.stores.push_back({outcome.end_ns, value(operands[0]), value(operands[1])});
    } else if (operation == "bra") {
      next_ = kernel_->labels.at(operands[0]);
    } else {
      ended = true;
      outcome.faulted = operation == "trap";
    }
  }

  const Kernel* kernel_;
  const Surroundings* surroundings_;
  std::map<std::string, uint64_t> values_;
  size_t next_ = 0;
};

// Moves a thread that waits for the clock to its last pass that only waits. Its leaps double until
// one goes too far, and then halve.
void skip_waiting(Thread& thread) {
  constexpr int64_t longest_leap_ns = int64_t{1} << 50;
  bool too_far = false;
  for (int64_t leap_ns = 1; leap_ns > 0 && leap_ns < longest_leap_ns;) {
    Thread trial = thread;
    trial.outcome.end_ns += leap_ns;
    trial.pass();
    if (trial.ended || !trial.read_the_clock ||
        trial.outcome.stores.size() != thread.outcome.stores.size()) {
      too_far = true;
      leap_ns /= 2;
    } else {
      thread = std::move(trial);
      if (!too_far) leap_ns *= 2;
    }
  }
}

}  // namespace

std::optional<std::map<std::string, Kernel>> parse(const std::string& text) {
  const std::vector<std::string> words = words_of(text);
  if (words.empty() || words[0] != ".version") return std::nullopt;
  std::map<std::string, Kernel> kernels;
  for (auto word = words.begin(); (word = std::find(word, words.end(), ".entry")) != words.end();) {
    const auto body = std::find(word, words.end(), "{");
    const auto end = std::find(body, words.end(), "}");
    if (end == words.end() || (body - word) % 3 != 2) return std::nullopt;
    Kernel& kernel = kernels[word[1]];
    for (word += 2; word != body; word += 3) {
      if (word[0] != ".param" || word[1] != ".u64") return std::nullopt;
      kernel.parameters.push_back(word[2]);
    }
    for (std::vector<std::string> statement; ++word != end;) {
      if (word->ends_with(':')) {
        kernel.labels[word->substr(0, word->size() - 1)] = kernel.code.size();
      } else if (*word != ";") {
        statement.push_back(*word);
      } else if (!add_statement(kernel, std::exchange(statement, {}))) {
        return std::nullopt;
      }
    }
    const auto is_lost = [&](const Instruction& instruction) {
      return instruction.operation == "bra" && !kernel.labels.contains(instruction.operands[0]);
    };
    if (std::ranges::any_of(kernel.code, is_lost)) return std::nullopt;
  }
  return kernels;
}

Outcome run(const Kernel& kernel, const std::vector<uint64_t>& arguments, int64_t start_ns,
            const Surroundings& surroundings) {
  Thread thread(kernel, arguments, start_ns, surroundings);
  for (thread.pass(); !thread.ended; thread.pass()) {
    if (thread.read_the_clock) skip_waiting(thread);
    ++thread.outcome.end_ns;
  }
  return thread.outcome;
}

}  // namespace sim::ptx
