#include <cmath>
#include <thread>

#include "core/backends/support.hpp"
#include "tests/scripted/script.hpp"

namespace scripted {
namespace {

namespace backend = gpt::backend;
using backend::ok;
using backend::Result;

struct Mark : backend::Mark {
  Position position;
};

struct Gate : backend::Gate {
  Stream* stream = nullptr;
  std::mutex mutex;
  bool opened = false;
};

Result enter(Context& context, Call call) {
  Context::Tally& tally = context.tally(call);
  ++tally.calls;
  if (tally.hangs_next && tally.hangs_next.exchange(false)) {
    tally.is_hanging = true;
    while (tally.is_hanging) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (tally.failures_left <= 0 || tally.failures_left-- <= 0) return ok;
  return {tally.status, "the script says so; change the script"};
}

Stream& script_of(const backend::Stream& stream) { return *static_cast<Stream*>(stream.handle); }
Position& position_of(backend::Mark* mark) { return static_cast<Mark*>(mark)->position; }

class Device final : public backend::Device {
 public:
  explicit Device(Context& context) : context_(context) {
    ++context_.open_devices;
    traits_.marks_in_command_buffers |= traits_.longest_wait_ns > 0;
  }
  ~Device() override { --context_.open_devices; }

  const backend::Traits& traits() const noexcept override { return traits_; }
  const char* method_name(uint32_t /*method*/) const noexcept override { return "script"; }
  Result health() noexcept override { return enter(context_, Call::health); }

  Result bind_stream(void* native, backend::Stream* out) noexcept override {
    GPT_TRY(enter(context_, Call::bind_stream));
    if (!native) return {GPT_ERROR_INVALID_ARGUMENT, "the stream is null"};
    if (&static_cast<Stream*>(native)->context != &context_) {
      return {GPT_ERROR_DEVICE_MISMATCH, "the stream is of another context"};
    }
    *out = {native, reinterpret_cast<uintptr_t>(native)};
    ++context_.bound_streams;
    return ok;
  }

  Result create_stream(backend::Stream* out) noexcept override {
    return bind_stream(&own_stream_, out);
  }
  void release_stream(const backend::Stream& /*stream*/) noexcept override {
    --context_.bound_streams;
  }

  Result create_mark(backend::Mark** out) noexcept override {
    GPT_TRY(enter(context_, Call::create_mark));
    return backend::contained([&] {
      *out = std::make_unique<Mark>().release();
      ++context_.live_marks;
      return ok;
    });
  }

  void destroy_mark(backend::Mark* mark) noexcept override {
    delete static_cast<Mark*>(mark);
    --context_.live_marks;
  }

  void reset(backend::Mark* mark) noexcept override { position_of(mark) = {}; }

  Result place(backend::Mark* mark, const backend::Stream& stream) noexcept override {
    GPT_TRY(enter(context_, Call::place));
    position_of(mark) = script_of(stream).end();
    return ok;
  }

  Result place_anchor(backend::Mark* mark) noexcept override {
    GPT_TRY(enter(context_, Call::place_anchor));
    position_of(mark) = {nullptr, context_.follows_host ? now_ns() : context_.latest_ns.load()};
    return ok;
  }

  Result poll(backend::Mark* mark, uint64_t* ticks) noexcept override {
    GPT_TRY(enter(context_, Call::poll));
    if (!reached(mark)) return backend::not_ready;
    if (traits().tick_ns != 0) {
      const uint64_t count = context_.first_tick + std::llround(clock_ns(mark) / traits().tick_ns);
      *ticks = count & (UINT64_MAX >> (64 - traits().valid_bits));
    }
    return ok;
  }

  Result elapsed(backend::Mark* start, backend::Mark* stop, int64_t* ns) noexcept override {
    GPT_TRY(enter(context_, Call::elapsed));
    if (!reached(start)) return backend::not_ready;
    *ns = std::llround(clock_ns(stop) - clock_ns(start));
    return ok;
  }

  Result submit_work(const backend::Stream& stream, int64_t ns, backend::Mark* own_start,
                     backend::Mark* own_end) noexcept override {
    GPT_TRY(enter(context_, Call::submit_work));
    if (own_start) position_of(own_start) = script_of(stream).end();
    script_of(stream).advance(ns);
    if (own_end) position_of(own_end) = script_of(stream).end();
    return ok;
  }

  Result flush_cache(const backend::Stream& /*stream*/, uint64_t /*bytes*/) noexcept override {
    return enter(context_, Call::flush_cache);
  }

  Result drain() noexcept override {
    if (!traits_.can_drain) return backend::unsupported;
    GPT_TRY(enter(context_, Call::drain));
    while (context_.follows_host && now_ns() < context_.busy_until_ns) std::this_thread::yield();
    return ok;
  }

  Result create_gate(const backend::Stream& stream, backend::Gate** out) noexcept override {
    GPT_TRY(enter(context_, Call::create_gate));
    return backend::contained([&] {
      auto gate = std::make_unique<Gate>();
      gate->stream = &script_of(stream);
      *out = gate.release();
      return ok;
    });
  }

  Result close_gate(const backend::Stream& /*stream*/, backend::Gate* native) noexcept override {
    GPT_TRY(enter(context_, Call::close_gate));
    Gate& gate = *static_cast<Gate*>(native);
    return backend::contained([&] {
      const std::lock_guard guard(gate.mutex);
      if (!gate.opened) gate.stream->hold();
      return ok;
    });
  }

  void open_gate(backend::Gate* native) noexcept override {
    Gate& gate = *static_cast<Gate*>(native);
    const std::lock_guard guard(gate.mutex);
    gate.opened = true;
    gate.stream->release();
  }
  void release_gate(backend::Gate* gate) noexcept override { delete static_cast<Gate*>(gate); }

 private:
  int64_t now_ns() const { return host_ns() - context_.created_ns; }

  bool reached(backend::Mark* mark) const {
    const Position& position = position_of(mark);
    return !position.held() && (!context_.follows_host || position.device_ns() <= now_ns());
  }

  double clock_ns(backend::Mark* mark) const {
    return static_cast<double>(position_of(mark).device_ns()) * (1 + context_.drift_ppm / 1e6);
  }

  Context& context_;
  backend::Traits traits_ = context_.traits;
  Stream own_stream_{context_};
};

class Backend final : public backend::Backend {
 public:
  Result list_devices(backend::DeviceSink& /*sink*/) noexcept override {
    return backend::unsupported;
  }

  Result identify(const backend::Target& target, backend::DeviceKey* key) noexcept override {
    if (!target.stream) return {GPT_ERROR_INVALID_ARGUMENT, "the stream is null"};
    const Context& context = static_cast<Stream*>(target.stream)->context;
    *key = {{reinterpret_cast<uintptr_t>(&context), static_cast<uint64_t>(context.created_ns)}};
    return ok;
  }

  Result open(const backend::Target& target, backend::Device** out) noexcept override {
    Context& context = static_cast<Stream*>(target.stream)->context;
    GPT_TRY(enter(context, Call::open));
    return backend::contained([&] {
      *out = std::make_unique<Device>(context).release();
      return ok;
    });
  }

  uint32_t idle_device_limit() const noexcept override { return 0; }
};

}  // namespace
}  // namespace scripted

GPT_DEFINE_MODULE(scripted::Backend)
