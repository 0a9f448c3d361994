#include "core/points/timer.hpp"

#include <charconv>
#include <string>

#include "core/device/loader.hpp"
#include "core/device/registry.hpp"
#include "core/points/cpu_clock.hpp"
#include "core/points/device_point.hpp"

namespace gpt {
namespace {

struct DeviceName {
  std::string backend;
  int32_t ordinal = -1;
};

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

DeviceName parse_device_name(std::string_view device) {
  const size_t colon = device.find(':');
  const std::string_view word = trimmed(device.substr(0, colon));
  if (word.empty() || word.size() >= sizeof(gpt_timer_info::backend)) fail_unknown_device(device);

  // The word becomes part of a file name, so nothing but letters and digits may pass.
  DeviceName name{std::string(word)};
  for (char& letter : name.backend) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if ((letter < 'a' || letter > 'z') && (letter < '0' || letter > '9'))
      fail_unknown_device(device);
  }
  if (colon != std::string_view::npos) {
    const std::string_view number = trimmed(device.substr(colon + 1));
    const char* const end = number.data() + number.size();
    const auto parsed = std::from_chars(number.data(), end, name.ordinal);
    if (parsed.ec != std::errc() || parsed.ptr != end || name.ordinal < 0)
      fail_unknown_device(device);
  }
  return name;
}

}  // namespace

gpt_timer_info Timer::info() const { return device ? device->info() : cpu_clock.info(); }

void require_no_stream_on_cpu(const void* stream) {
  if (!stream) return;
  fail(GPT_ERROR_INVALID_ARGUMENT,
       "the \"cpu\" timer has no streams, and would not see the work on this one; pass NULL, or "
       "make the timer on the stream's own device");
}

std::shared_ptr<Timer> make_timer(std::string_view device, void* stream) {
  const DeviceName name = parse_device_name(device);
  auto timer = std::make_shared<Timer>();
  if (name.backend == "cpu") {
    if (name.ordinal > 0) fail(GPT_ERROR_NO_DEVICE, "there is one CPU timer; name it \"cpu\"");
    require_no_stream_on_cpu(stream);
    cpu_clock.start();
  } else {
    const backend::Target target{name.ordinal, stream};
    timer->device = open_device(name.backend, target);
    timer->stream = BoundStream::of_timer(*timer->device, target);
  }
  return timer;
}

uint64_t create_timer_on_own_stream(std::string_view device) {
  const DeviceName name = parse_device_name(device);
  if (name.backend == "cpu") return timers.add(make_timer(device, nullptr));
  auto timer = std::make_shared<Timer>();
  timer->device = open_device(name.backend, {name.ordinal, nullptr, true});
  if (timer->device->traits().work == backend::Work::none) {
    fail(GPT_ERROR_UNSUPPORTED,
         "gputimer cannot queue work of its own on %s; time your own instead",
         timer->device->traits().name);
  }
  timer->stream = BoundStream::create(*timer->device);
  return timers.add(std::move(timer));
}

std::vector<gpt_device_info> list_devices() {
  cpu_clock.start();
  const gpt_timer_info clock = cpu_clock.info();
  gpt_device_info cpu{};
  copy_text(cpu.name, clock.device_name);
  copy_text(cpu.runtime, clock.method);
  return list_devices_after(cpu);
}

void destroy_timer(uint64_t id) {
  const std::shared_ptr<Timer> timer = timers.remove(id);
  device_point::orphan_all(*timer);
}

}  // namespace gpt
