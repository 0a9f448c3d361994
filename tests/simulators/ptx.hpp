// Runs PTX on one thread. It knows the instructions that the project's own kernels use, on 64 bits.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sim::ptx {

struct Instruction {
  // A predicate that must hold, or "".
  std::string guard;
  std::string operation;
  // An address is here without its brackets.
  std::vector<std::string> operands;
};

struct Kernel {
  std::vector<std::string> parameters;
  std::vector<Instruction> code;
  std::map<std::string, size_t> labels;
  bool has_atomics = false;
};

// By name. Gives nothing for a text with an instruction that is not played.
std::optional<std::map<std::string, Kernel>> parse(const std::string& text);

struct Store {
  int64_t at_ns;
  uintptr_t address;
  uint64_t value;
};

struct Surroundings {
  std::function<uint64_t(int64_t at_ns)> globaltimer;
  // Gives nothing for an address that is not allocated.
  std::function<std::optional<uint64_t>(uintptr_t address, int64_t at_ns)> load;
};

struct Outcome {
  int64_t end_ns = 0;
  bool faulted = false;
  std::vector<Store> stores;
};

// Only loops take time: a nanosecond a pass, or for one that watches the clock, until it ends.
Outcome run(const Kernel& kernel, const std::vector<uint64_t>& arguments, int64_t start_ns,
            const Surroundings& surroundings);

}  // namespace sim::ptx
