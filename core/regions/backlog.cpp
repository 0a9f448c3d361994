#include "core/regions/backlog.hpp"

#include <algorithm>
#include <mutex>

#include "core/format/text.hpp"
#include "core/points/cpu_clock.hpp"

namespace gpt::regions {
namespace {

constexpr size_t batch = 32;
// A slow loop is harvested by the clock, which keeps its trace fresh and its timestamps tight.
constexpr int64_t harvest_period_ns = 20'000'000;

// A set that only saves work, so it may forget what does not fit.
class Streams {
 public:
  [[nodiscard]] bool has(uint64_t stream) const noexcept {
    return std::find(streams_.begin(), streams_.begin() + count_, stream) !=
           streams_.begin() + count_;
  }
  void add(uint64_t stream) noexcept {
    if (count_ < streams_.size()) streams_[count_++] = stream;
  }

 private:
  std::array<uint64_t, 64> streams_;
  size_t count_ = 0;
};

// A busy stream stamps two marks back to back. An idle one stamps each as it arrives, so its
// interval is the host's; but so is that of a host that waits for the work, which takes longer.
bool saw_no_work(const Span& span, const backend::Traits& traits) noexcept {
  constexpr int64_t cost_of_marks_ns = 2'500;
  constexpr int64_t longest_launch_ns = 25'000;
  const int64_t slack_ns = cost_of_marks_ns + static_cast<int64_t>(traits.resolution_ns);
  if (span.ns <= slack_ns) return true;
  return !traits.has_command_buffers() && span.host_ns <= longest_launch_ns &&
         std::abs(span.ns - span.host_ns) <= slack_ns;
}

// The end is the more recent mark, so its error is the smaller.
Timestamp locate_begin(Device& device, Mark& stop, int64_t ns) noexcept {
  constexpr Timestamp unknown{0, -1};
  try {
    if (device.traits().anchoring == backend::Anchoring::none) return unknown;
    const std::optional<Timestamp> end = device.timestamp(stop);
    return end ? end->shifted(-ns) : unknown;
  } catch (const std::exception&) {
    return unknown;
  }
}

// For a region that a later one has overtaken. If its command buffer has not even begun to run, it
// was probably thrown away, so a report shows it as pending and does not wait.
bool is_unsubmitted(const Pending& pending) noexcept {
  Device& device = pending.start.device();
  try {
    return device.traits().has_command_buffers() && !device.poll(*pending.start);
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

void Backlog::add(Pending& pending) noexcept {
  try {
    new_.emplace_back(std::move(pending)).span.was_launched = true;
    ++size_;
  } catch (const std::bad_alloc&) {
    if (pending.parent) pending.parent->add_child(0);
    pending.span.drop(Drop::fault);
    return spans::deliver(*sink_, {&pending.span, 1});
  }
  if (!spans::is_needed(spans::Need::timeline)) return;
  Span launched = new_.back().span;
  launched.outcome = Span::Outcome::launched;
  spans::deliver(*sink_, {&launched, 1});
}

bool Backlog::is_harvest_due(uint64_t now_ticks) const noexcept {
  return size_ >= harvest_at_size_ || harvested_ticks_ == 0 ||
         cpu_clock.elapsed_ns(harvested_ticks_, now_ticks) > harvest_period_ns;
}

bool Backlog::harvest(Outstanding* outstanding) noexcept {
  const std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn) {
    if (outstanding) outstanding->unlisted = true;
    return false;
  }
  take_new();
  read_finished();
  if (watched_.size() > review_at_size_) count_reruns();
  const size_t held = deliver_settled();
  if (outstanding) list(*outstanding);
  return held != 0;
}

void Backlog::review() noexcept {
  if (const std::unique_lock turn(turn_, std::try_to_lock); turn) count_reruns();
}

void Backlog::watch(const Pending& pending) noexcept {
  try {
    watched_.push_back({pending.span.path, pending.stop});
  } catch (const std::bad_alloc&) {
    // Its own time is right all the same.
  }
}

// Only the latest submission leaves a trace, so each review finds at most one for a region.
void Backlog::count_reruns() noexcept {
  if (watched_.empty()) return;
  const std::shared_ptr<Device> device = watched_.front().stop->keeps_open;
  backend::Device* const module = device->module_if_usable();
  if (!module) return;
  module->begin_reads();
  std::erase_if(watched_, [&](const Watched& watched) {
    const gpt_status status = module->poll_rerun(watched.stop->native).status;
    if (status != GPT_OK) return status != GPT_NOT_READY;
    Span span{.path = watched.path, .replayed = true};
    span.host_begin = span.host_end = cpu_clock.read();
    span.drop(Drop::capture);
    const std::lock_guard guard(lock_);
    spans::deliver(*sink_, {&span, 1});
    return false;
  });
  module->end_reads();
  review_at_size_ = 2 * watched_.size() + batch;
}

void Backlog::abandon() noexcept {
  const std::lock_guard turn(turn_);
  watched_.clear();
  take_new();
  for (Pending& pending : reading_) {
    if (pending.stop) settle(pending, Drop::unfinished);
  }
  deliver_settled();
}

void Backlog::close() noexcept {
  Spares released;
  const std::lock_guard guard(lock_);
  closed_ = true;
  released.swap(spare_);
  spare_count_ = 0;
}

void Backlog::take_new() noexcept {
  const std::lock_guard guard(lock_);
  if (reading_.empty() && reading_.capacity() >= new_.capacity()) return reading_.swap(new_);
  try {
    reading_.insert(reading_.end(), std::move_iterator(new_.begin()),
                    std::move_iterator(new_.end()));
    new_.clear();
  } catch (const std::bad_alloc&) {
    if (reading_.empty()) reading_.swap(new_);
  }
}

void Backlog::read_finished() noexcept {
  const auto unread =
      std::ranges::find_if(reading_, [](const Pending& pending) { return bool{pending.stop}; });
  if (unread == reading_.end()) return;
  const std::shared_ptr<Device> device = unread->stop->keeps_open;
  backend::Device* const module = device->module_if_usable();
  const backend::Traits& traits = device->traits();
  const uint64_t now_ticks = cpu_clock.read();
  // A timestamp may place an anchor, which a batch of reads must not contain.
  const bool locates = spans::is_needed(spans::Need::timeline);
  // Those that have shown a pending mark: their later marks need no poll.
  Streams busy;
  if (module && !locates) module->begin_reads();
  for (Pending& pending : reading_) {
    if (!pending.stop || busy.has(pending.span.stream)) continue;
    if (module && read(pending, *device, locates)) continue;
    if (module && !traits.has_command_buffers()) {
      busy.add(pending.span.stream);
    } else if (!module ||
               cpu_clock.elapsed_ns(pending.span.host_end, now_ticks) >= traits.longest_wait_ns) {
      // Where the program submits the marks, they come in any order, and some never do.
      settle(pending, Drop::unfinished);
    }
  }
  if (module && !locates) module->end_reads();
}

bool Backlog::read(Pending& pending, Device& device, bool locates) noexcept {
  std::optional<int64_t> ns;
  try {
    ns = device.elapsed_ns(*pending.start, *pending.stop);
  } catch (const std::exception& failure) {
    const auto* known = dynamic_cast<const Failure*>(&failure);
    const bool discarded = known && known->status() == GPT_ERROR_NOT_RECORDED;
    if (!discarded) note_fault(failure.what());
    settle(pending, discarded ? Drop::unfinished : Drop::fault);
    return true;
  }
  if (!ns) return false;
  Span& span = pending.span;
  span.ns = std::max<int64_t>(*ns, 0);
  reached_ticks_ = std::max(reached_ticks_, span.host_end);
  if (device.traits().has_command_buffers()) watch(pending);
  span.idle = saw_no_work(span, device.traits());
  if (locates && *ns >= 0) span.device_begin = locate_begin(device, *pending.stop, *ns);
  settle(pending, *ns < 0 ? std::optional(Drop::reversed) : std::nullopt);
  return true;
}

void Backlog::settle(Pending& pending, std::optional<Drop> drop) noexcept {
  if (drop) pending.span.drop(*drop);
  if (pending.parent) pending.parent->add_child(pending.span.ns);
  for (MarkRef* mark : {&pending.start, &pending.stop}) {
    // A mark that two laps share is let go here, so that the second finds it unshared.
    MarkRef freed = std::move(*mark);
    backend::Device* const module = freed.device().module_if_usable();
    if (!module || freed_count_ == freed_.size() || !freed.is_only_reference()) continue;
    module->reset(freed->native);
    freed_[freed_count_++] = std::move(freed);
  }
}

// Returns how many are held back for their children.
size_t Backlog::deliver_settled() noexcept {
  size_t held = 0;
  {
    const std::lock_guard guard(lock_);
    size_ -= std::erase_if(reading_, [&](Pending& pending) {
      if (pending.stop) return false;
      if (pending.family && pending.family->expects_children()) {
        ++held;
        return false;
      }
      Span& span = pending.span;
      if (pending.family) span.children_ns = std::min(span.ns, pending.family->children_ns());
      spans::deliver(*sink_, {&span, 1});
      return true;
    });
    while (!closed_ && freed_count_ > 0 && spare_count_ < spare_.size()) {
      spare_[spare_count_++] = std::move(freed_[--freed_count_]);
    }
    // Each harvest passes over all that are left, so a long backlog gets fewer.
    harvest_at_size_ = size_ + std::max(batch, size_ / 2);
    harvested_ticks_ = cpu_clock.read();
  }
  while (freed_count_ > 0) freed_[--freed_count_] = {};
  return held;
}

void Backlog::list(Outstanding& outstanding) const noexcept {
  Streams covered;
  const int64_t now_ns = os::now_ns();
  const uint64_t now_ticks = cpu_clock.read();
  try {
    for (auto pending = reading_.rbegin(); pending != reading_.rend(); ++pending) {
      const Span& span = pending->span;
      if (span.host_end > outstanding.until_ticks) continue;
      outstanding.unlisted |= !pending->stop;
      if (!pending->stop) continue;
      const bool in_order = span.nests && !pending->stop.device().traits().has_command_buffers();
      if (in_order && covered.has(span.stream)) continue;
      if (span.host_end < reached_ticks_ && is_unsubmitted(*pending)) continue;
      const int64_t end_ns = now_ns - cpu_clock.elapsed_ns(span.host_end, now_ticks);
      outstanding.marks.push_back({pending->stop, end_ns});
      if (in_order) {
        covered.add(span.stream);
      } else {
        outstanding.marks.push_back({pending->start, end_ns});
      }
    }
  } catch (const std::bad_alloc&) {
    outstanding.unlisted = true;
  }
}

void Backlog::note_fault(const char* message) noexcept {
  const std::lock_guard guard(lock_);
  try {
    fault = format::as_text(message);
  } catch (const std::bad_alloc&) {
    fault.clear();
  }
}

}  // namespace gpt::regions
