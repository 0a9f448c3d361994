// Contexts, and what they own.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "tests/simulators/machine.hpp"

namespace sim {
namespace {

const char* setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value ? value : otherwise;
}

int parse_version(const char* text) {
  char* rest = nullptr;
  const auto major = static_cast<int>(std::strtol(text, &rest, 10));
  return 1000 * major + 10 * (*rest == '.' ? std::atoi(rest + 1) : 0);
}

bool counts(const Object& object) { return object.made_by_vendor_call && object.alive(); }

}  // namespace

Machine::Machine()
    : version(parse_version(setting("GPUSIM_VERSION", vendor.default_version))),
      device_count(std::atoi(setting("GPUSIM_DEVICES", "2"))) {
  for (int device = 0; device < device_count; ++device) {
    contexts_.emplace_back().device = device;
    contexts_.back().primary = true;
  }
}

Machine& Machine::get() {
  static Machine& machine = *new Machine;
  return machine;
}

// Without a destructor, since exit handlers call the driver after the main thread's have run.
ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

Context& Machine::primary(int device) {
  require(device >= 0 && device < device_count, invalid_device);
  return contexts_[device];
}

Context& Machine::activate_primary(int device) {
  Context& context = primary(device);
  if (context.id == 0) activate(context);
  return context;
}

Context& Machine::create_context(int device) {
  const auto dead = std::find_if(contexts_.rbegin(), contexts_.rend() - device_count,
                                 [](const Context& context) { return context.id == 0; });
  Context& context = dead != contexts_.rend() - device_count ? *dead : contexts_.emplace_back();
  context.device = primary(device).device;
  activate(context);
  return context;
}

void Machine::activate(Context& context) {
  context.id = ++last_id_;
  context.legacy = &create_stream(context, true, false);
  context.legacy->legacy = true;
}

void Machine::destroy_context(Context& context) {
  Context blank;
  blank.device = context.device;
  blank.primary = context.primary;
  context = std::move(blank);
  std::erase_if(captures_, [](const Stream* stream) { return !stream->alive(); });
}

Context* Machine::current_or_null() {
  const ThreadState& thread = this_thread();
  Context* context = thread.depth > 0 ? thread.contexts[thread.depth - 1] : nullptr;
  return vendor.has_contexts ? context : &activate_primary(context ? context->device : 0);
}

Context& Machine::current() {
  Context* context = current_or_null();
  require(context != nullptr, invalid_context);
  require_working(*context);
  return *context;
}

void Machine::require_working(Context& context) {
  require(context.id != 0, context_destroyed);
  require(!has_faulted(context), settings.fault_code);
}

bool Machine::has_faulted(Context& context) {
  advance(context);
  return context.faults_at_ns != never && now_ns() >= context.faults_at_ns;
}

void Machine::adopt(Object& object, Context& context, bool by_vendor_call) {
  object = {&context, context.id, false, by_vendor_call};
}

Stream& Machine::create_stream(Context& context, bool blocking, bool by_vendor_call) {
  Stream& stream = streams_.emplace_back();
  adopt(stream, context, by_vendor_call);
  stream.blocking = blocking;
  return stream;
}

Event& Machine::create_event(Context& context, bool timing, bool by_vendor_call) {
  Event& event = events_.emplace_back();
  adopt(event, context, by_vendor_call);
  event.timing = timing;
  return event;
}

// With lazy loading, the driver may wait for the whole context first.
Module& Machine::load_module(Context& context, const char* text) {
  unsafe_call();
  ++waits;
  synchronize(context);
  const auto kernels = ptx::parse(text);
  require(kernels.has_value(), invalid_ptx);
  Module& module = modules_.emplace_back();
  adopt(module, context, true);
  for (const auto& [name, kernel] : *kernels) module.functions[name] = {&module, kernel};
  return module;
}

Function& Machine::function(void* module, const char* name) {
  auto& functions = checked<Module>(module, "the module is unloaded").functions;
  require(functions.contains(name), not_found);
  return functions.at(name);
}

// A dead allocation's address is given out again.
void* Machine::allocate(Context& context, uint64_t bytes, bool mapped) {
  unsafe_call();
  require(bytes > 0, invalid_value);
  constexpr uint64_t page_bytes = 4096;
  const uint64_t pages = (bytes - 1) / page_bytes + 1;
  const auto dead = std::ranges::find_if(allocations_, [&](const auto& entry) {
    return !entry.second.alive() && entry.second.pages == pages;
  });
  // Only the pages that are touched take memory.
  const uintptr_t address =
      dead != allocations_.end()
          ? dead->first
          : reinterpret_cast<uintptr_t>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  require(address != reinterpret_cast<uintptr_t>(MAP_FAILED), out_of_memory);
  Allocation& allocation = allocations_[address];
  adopt(allocation, context, true);
  allocation.bytes = bytes;
  allocation.id = ++last_id_;
  allocation.mapped = mapped;
  allocation.pinned = false;
  allocation.pages = pages;
  constexpr uint64_t rubbish = 0x2a2a2a2a2a2a2a2a;
  *reinterpret_cast<uint64_t*>(address) = rubbish;
  return reinterpret_cast<void*>(address);
}

void Machine::free(uintptr_t address) {
  Allocation* allocation = allocation_at(address);
  if (!allocation) violate("the memory is not allocated", invalid_value);
  unsafe_call();
  ++waits;
  synchronize(*allocation->context);
  allocation->destroyed = true;
}

Allocation* Machine::allocation_at(uintptr_t address) {
  const auto found = allocations_.find(address);
  return found != allocations_.end() && found->second.alive() ? &found->second : nullptr;
}

Stream& Machine::stream(void* handle, Context* context) {
  const auto number = reinterpret_cast<uintptr_t>(handle);
  if (number > per_thread_handle) return checked<Stream>(handle, "the stream is destroyed");
  require(number != legacy_handle || vendor.has_contexts || version > 6020, context_destroyed);
  if (!context) context = &current();
  if (number != per_thread_handle) return *context->legacy;
  Stream*& own = context->per_thread[std::this_thread::get_id()];
  if (!own) own = &create_stream(*context, true, false);
  return *own;
}

Event& Machine::event(void* handle) { return checked<Event>(handle, "the event is destroyed"); }

int64_t Machine::live_events() const {
  return std::count_if(events_.begin(), events_.end(), counts);
}

int64_t Machine::live_objects() const {
  return live_events() + std::count_if(streams_.begin(), streams_.end(), counts) +
         std::count_if(modules_.begin(), modules_.end(), counts) +
         std::count_if(allocations_.begin(), allocations_.end(),
                       [](const auto& entry) { return counts(entry.second); });
}

}  // namespace sim
