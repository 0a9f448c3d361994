// Kernels that are loaded as PTX, and what they do to memory.
#include <algorithm>

#include "tests/simulators/machine.hpp"

namespace sim {

void Machine::launch(Stream& stream, const ptx::Kernel& kernel, void** arguments) {
  std::vector<uint64_t> values;
  for (size_t index = 0; index < kernel.parameters.size(); ++index)
    values.push_back(*static_cast<uint64_t*>(arguments[index]));
  Context& context = *stream.context;
  const auto execute = [this, &context, &kernel, values](int64_t start_ns) {
    const ptx::Outcome outcome =
        ptx::run(kernel, values, start_ns,
                 {[&](int64_t at_ns) { return static_cast<uint64_t>(clock_at(at_ns)); },
                  [&](uintptr_t address, int64_t at_ns) { return load(context, address, at_ns); }});
    for (const ptx::Store& store : outcome.stores) context.stores.emplace(store.at_ns, store);
    if (outcome.faulted) context.faults_at_ns = std::min(context.faults_at_ns, outcome.end_ns);
    return outcome.end_ns;
  };
  // Streams get their times in any order, but atomics must happen in the order of time. So such a
  // kernel takes none, and runs when its moment has come.
  const auto defer = [&context, execute](int64_t start_ns) {
    context.deferred_kernels.emplace(start_ns, execute);
    return start_ns;
  };
  wait_for_room(stream);
  kernel.has_atomics ? enqueue(stream, {.kernel = true, .ends_at = defer})
                     : enqueue(stream, {.kernel = true, .ends_at = execute});
}

std::optional<uint64_t> Machine::load(Context& context, uintptr_t address, int64_t at_ns) {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin() || address % sizeof(uint64_t) != 0) return std::nullopt;
  const auto& [base, allocation] = *std::prev(after);
  if (!allocation.alive() || address - base >= allocation.bytes) return std::nullopt;
  uint64_t value = std::atomic_ref(*reinterpret_cast<uint64_t*>(address)).load();
  for (const auto& [stored_ns, store] : context.stores) {
    if (stored_ns <= at_ns && store.address == address) value = store.value;
  }
  return value;
}

void Machine::make_stores_visible(Context& context) {
  if (context.stores.empty() && context.deferred_kernels.empty()) return;
  const auto is_due = [at_ns = now_ns()](const auto& by_time) {
    return !by_time.empty() && by_time.begin()->first <= at_ns;
  };
  for (;;) {
    while (is_due(context.stores)) {
      const ptx::Store store = context.stores.extract(context.stores.begin()).mapped();
      std::atomic_ref(*reinterpret_cast<uint64_t*>(store.address)).store(store.value);
    }
    if (!is_due(context.deferred_kernels)) return;
    const auto kernel = context.deferred_kernels.extract(context.deferred_kernels.begin());
    kernel.mapped()(kernel.key());
  }
}

}  // namespace sim
