#include "core/regions/backlog.hpp"

#include <algorithm>
#include <array>

#include "core/format/text.hpp"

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

}  // namespace

std::optional<Drop> reason_for(gpt_status status) noexcept {
  switch (status) {
    case GPT_ERROR_CAPTURING:
      return Drop::capture;
    case GPT_ERROR_LIMIT:
      return Drop::backlog;
    case GPT_ERROR_WORK_FAILED:
    case GPT_ERROR_DEVICE_LOST:
    case GPT_ERROR_BAD_TIMESTAMP:
    case GPT_ERROR_OUT_OF_MEMORY:
    case GPT_ERROR_RUNTIME:
      return Drop::fault;
    case GPT_ERROR_SHUT_DOWN:
      return Drop::unfinished;
    default:
      return std::nullopt;
  }
}

bool Backlog::has_room() noexcept {
  if (pending_.size() < GPT_MAX_BACKLOG) return true;
  if (os::now_ns() - harvested_ns_ > harvest_period_ns) harvest();
  return pending_.size() < GPT_MAX_BACKLOG;
}

MarkRef Backlog::take_mark(const std::shared_ptr<Device>& device) {
  return spare_count_ > 0 ? std::move(spare_[--spare_count_]) : MarkRef(device);
}

void Backlog::release_spare_marks() noexcept {
  while (spare_count_ > 0) spare_[--spare_count_] = {};
}

void Backlog::list_awaited(std::vector<Awaited>& awaited) const {
  Streams covered;
  for (auto pending = pending_.rbegin(); pending != pending_.rend(); ++pending) {
    const Ended& region = pending->region;
    const bool in_order = region.nests && !pending->stop.device().traits().has_command_buffers();
    if (in_order && covered.has(region.stream)) continue;
    awaited.push_back({pending->stop, region.end_ns});
    if (in_order) {
      covered.add(region.stream);
    } else {
      awaited.push_back({pending->start, region.end_ns});
    }
  }
}

void Backlog::add(Pending pending) {
  const int64_t now_ns = pending_.emplace_back(std::move(pending)).region.end_ns;
  if (pending_.size() >= harvest_at_size_ || now_ns - harvested_ns_ > harvest_period_ns) harvest();
}

void Backlog::harvest() noexcept {
  if (pending_.empty()) return;
  const std::shared_ptr<Device> device = pending_.front().stop->keeps_open;
  backend::Device* module = device->module_if_usable();
  if (!module) return abandon();

  // A timestamp may place an anchor, which a batch of reads must not contain.
  const bool batched = std::none_of(pending_.begin(), pending_.end(), [](const Pending& pending) {
    return pending.region.trace != 0;
  });
  // Where the program submits the marks, they come in any order, and some never do.
  const backend::Traits& traits = device->traits();
  const int64_t now_ns = os::now_ns();
  // Those that have shown a pending mark: their later marks need no poll.
  Streams busy;
  if (batched) module->begin_reads();
  for (Pending& pending : pending_) {
    if (busy.has(pending.region.stream) || settle(pending, *device)) continue;
    if (!traits.has_command_buffers()) {
      busy.add(pending.region.stream);
    } else if (now_ns - pending.region.end_ns >= traits.longest_wait_ns) {
      drop(pending, Drop::unfinished);
    }
  }
  if (batched) module->end_reads();

  for (Pending& pending : pending_) {
    if (pending.region.node) break;
    for (MarkRef* mark : {&pending.start, &pending.stop}) {
      // A mark that two laps share is let go here, so that the second finds it unshared.
      MarkRef freed = std::move(*mark);
      if (spare_count_ == spare_.size() || !freed.is_only_reference()) continue;
      module->reset(freed->native);
      spare_[spare_count_++] = std::move(freed);
    }
  }
  std::erase_if(pending_, [](const Pending& pending) { return !pending.region.node; });
  // Each harvest passes over all that are left, so a long backlog gets fewer.
  harvest_at_size_ = pending_.size() + std::max(batch, pending_.size() / 2);
  harvested_ns_ = os::now_ns();
}

bool Backlog::settle(Pending& pending, Device& device) noexcept {
  Ended& region = pending.region;
  std::optional<int64_t> ns;
  try {
    ns = device.elapsed_ns(*pending.start, *pending.stop);
  } catch (const std::exception& failure) {
    const auto* known = dynamic_cast<const Failure*>(&failure);
    const bool discarded = known && known->status() == GPT_ERROR_NOT_RECORDED;
    if (!discarded) note_fault(failure.what());
    drop(pending, discarded ? Drop::unfinished : Drop::fault);
    return true;
  }
  if (!ns) return false;
  if (*ns < 0) {
    drop(pending, Drop::reversed);
    return true;
  }
  region.node->count(*ns, region.end_ns - region.begin_ns, region.work, pending.step.get());
  tracing_.on_device(region, *ns, pending.stop);
  region.node = nullptr;
  return true;
}

void Backlog::drop(Pending& pending, Drop reason) noexcept {
  pending.region.node->drop(reason, pending.step.get());
  tracing_.dropped(pending.region, reason);
  pending.region.node = nullptr;
}

void Backlog::abandon() noexcept {
  for (Pending& pending : pending_) drop(pending, Drop::unfinished);
  pending_.clear();
}

void Backlog::abandon_in_trace() noexcept {
  for (Pending& pending : pending_) {
    tracing_.dropped(pending.region, Drop::unfinished);
    pending.region.trace = 0;
  }
}

void Backlog::note_fault(const char* message) noexcept {
  try {
    fault = format::as_text(message);
  } catch (const std::bad_alloc&) {
    fault.clear();
  }
}

}  // namespace gpt::regions
