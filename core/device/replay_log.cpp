#include "core/device/replay_log.hpp"

#include <algorithm>
#include <cmath>

#include "core/device/device.hpp"

namespace gpt {
namespace {

using backend::StampRing;

// The device writes this memory at any time.
uint64_t load_word(uint64_t& word) noexcept {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}

uint32_t count_of(StampRing& ring, size_t counter) noexcept {
  return static_cast<uint32_t>(load_word(ring.counts[counter]));
}

// How far one count is ahead of another, though they wrap.
int32_t lead(uint32_t ahead, uint32_t behind) noexcept {
  return static_cast<int32_t>(ahead - behind);
}

uint32_t counter_of(uint64_t tag) noexcept { return tag % StampRing::counters; }

}  // namespace

StampRing& ReplayLog::ring() {
  StampRing* ring = nullptr;
  check(device_.module().open_ring(&ring));
  return *ring;
}

uint32_t ReplayLog::add_site(Reader& reader, uint32_t name) {
  if (step_ns_ == 0) {
    ring();
    refresh_anchor();
  }
  const std::lock_guard guard(mutex_);
  if (sites_.empty()) sites_.emplace_back();
  if (sites_.size() == StampRing::counters / 2) {
    fail(GPT_ERROR_CAPTURING, "too many different regions have been captured on this device");
  }
  sites_.push_back({&reader, name});
  return static_cast<uint32_t>(sites_.size() - 1);
}

void ReplayLog::forget(const Reader& reader) noexcept {
  const std::lock_guard guard(mutex_);
  for (Site& site : sites_) {
    if (site.reader == &reader) site.reader = nullptr;
  }
}

void ReplayLog::stamp_begin(const backend::Stream& stream, uint32_t site) {
  check(device_.module().stamp(stream, uint64_t{site} * 2));
}

void ReplayLog::stamp_end(const backend::Stream& stream, uint32_t site, uint32_t label) {
  check(device_.module().stamp(
      stream, uint64_t{label} << StampRing::counter_bits | (uint64_t{site} * 2 + 1)));
}

void ReplayLog::refresh_anchor() {
  // The first try often wakes the driver, and has a wide bracket.
  for (int attempt = 0; attempt < 3; ++attempt) {
    backend::StampClock clock;
    const int64_t before_ns = anchored_ns_ = os::now_ns();
    const backend::Result result = device_.module().read_stamp_clock(&clock);
    Timestamp host = Timestamp::between(before_ns, os::now_ns());
    if (clock.step_ns > 0) step_ns_ = clock.step_ns;
    if (result.status != GPT_OK) return;
    host.error_ns += std::llround(clock.step_ns);
    const std::lock_guard guard(mutex_);
    if (!anchor_ || anchor_->host.shifted(host.ns - anchor_->host.ns).error_ns > host.error_ns)
      anchor_ = {clock.ticks, host};
  }
}

void ReplayLog::read(bool locates) {
  StampRing& memory = ring();
  // A narrow counter may have turned any number of times since the run.
  locates &= device_.traits().valid_bits >= StampRing::value_bits;
  if (locates && os::now_ns() - anchored_ns_ > anchor_lifetime_ns) refresh_anchor();

  const std::lock_guard guard(mutex_);
  bool has_lost = false;
  // One turn of the ring holds all that was there at the call, however fast the device adds more.
  for (uint32_t left = StampRing::places; left > 0; --left) {
    Stamp stamp{};
    const bool is_there = load(memory, next_place_, stamp);
    // Laps repeat, so even a stamp that fits may be from a later one.
    if (!is_there || left % 1024 == 0) {
      const uint32_t taken = count_of(memory, 0);
      if (lead(taken, next_place_) > static_cast<int32_t>(StampRing::places)) {
        skip_overwritten(memory, taken);
        has_lost = true;
        continue;
      }
    }
    if (!is_there) break;
    ++next_place_;
    take(stamp, locates);
  }
  if (has_lost) count_unseen(memory, false);
  if (held_) std::exchange(held_, nullptr)->flush();
}

ReplayLog::Reader& ReplayLog::reader_of(const Site& site) noexcept {
  if (held_ != site.reader) [[unlikely]] {
    if (held_) held_->flush();
    (held_ = site.reader)->hold();
  }
  return *held_;
}

bool ReplayLog::load(StampRing& ring, uint32_t place, Stamp& stamp) noexcept {
  constexpr uint64_t lap_bytes = 0xFF000000000000FF;
  const uint64_t lap = ((place >> StampRing::place_bits) + 1) & 0xFF;
  uint64_t values[3];
  uint64_t* word = ring.words[place % StampRing::places];
  for (uint64_t& value : values) {
    value = load_word(*word++);
    if ((value & lap_bytes) != (lap << 56 | lap)) return false;
    value = (value & ~lap_bytes) >> 8;
  }
  stamp = {values[0], values[1], static_cast<uint32_t>(values[2])};
  return true;
}

// Goes on a little after the oldest stamp, which a running device is about to overwrite too.
void ReplayLog::skip_overwritten(StampRing& ring, uint32_t taken) noexcept {
  next_place_ = taken - StampRing::places + StampRing::places / 16;
  for (Site& site : sites_) site.is_open = false;
  count_unseen(ring, true);
}

// Accounts for the ends that the device has counted, and that are not among the stamps still to be
// read. For boundaries this comes first, so that the runs after a loss are on their right side.
void ReplayLog::count_unseen(StampRing& ring, bool boundaries) noexcept {
  const auto is_chosen = [&](const Site& site) {
    return site.reader && (site.name == boundary) == boundaries;
  };
  // No chosen site is in a run that could still be measured, so `began` is free to hold the count.
  for (size_t index = 1; index < sites_.size(); ++index) {
    Site& site = sites_[index];
    if (is_chosen(site) && !site.is_open) site.began = count_of(ring, 2 * index + 1);
  }
  Stamp stamp{};
  for (uint32_t place = next_place_; load(ring, place, stamp); ++place) {
    const uint32_t counter = counter_of(stamp.tag);
    if (counter % 2 == 0 || counter / 2 >= sites_.size()) continue;
    Site& site = sites_[counter / 2];
    if (is_chosen(site) && !site.is_open &&
        lead(static_cast<uint32_t>(site.began), stamp.number) > 0)
      site.began = stamp.number;
  }
  for (Site& site : sites_) {
    if (is_chosen(site) && !site.is_open) account(site, static_cast<uint32_t>(site.began));
  }
}

void ReplayLog::account(Site& site, uint32_t ends) noexcept {
  const int32_t more = lead(ends, site.ends);
  if (more <= 0) return;
  site.ends = ends;
  site.name == boundary ? reader_of(site).pass(ends)
                        : reader_of(site).miss(site.name, Miss::overwritten, more);
}

void ReplayLog::take(const Stamp& stamp, bool locates) noexcept {
  const uint32_t counter = counter_of(stamp.tag);
  if (counter / 2 >= sites_.size() || !sites_[counter / 2].reader) return;
  Site& site = sites_[counter / 2];
  if (counter % 2 == 0) {
    site.is_open = stamp.number == site.ends;
    site.began = stamp.ticks;
    site.children_ns = 0;
    return;
  }
  if (site.name == boundary) return account(site, stamp.number + 1);

  const bool is_paired = std::exchange(site.is_open, false) && stamp.number == site.ends;
  if (!is_paired) {
    if (lead(stamp.number, site.ends) < 0) return;
    const bool follows_loss = stamp.number != site.ends;
    account(site, stamp.number + follows_loss);
    if (follows_loss) return;
  }
  ++site.ends;
  const int64_t ns = ns_between(site.began, stamp.ticks);
  if (!is_paired || ns < 0)
    return reader_of(site).miss(site.name, is_paired ? Miss::reversed : Miss::overlapped, 1);

  const auto label = static_cast<uint32_t>(stamp.tag >> StampRing::counter_bits);
  Site& parent = sites_[reader_of(site).parent_of(label)];
  if (parent.is_open) parent.children_ns += ns;
  Run run{counter / 2, label, ns, std::min(ns, site.children_ns), {0, -1}};
  if (locates && anchor_) run.begin = anchor_->host.shifted(ns_between(anchor_->ticks, site.began));
  reader_of(site).take(run);
}

int64_t ReplayLog::ns_between(uint64_t from, uint64_t to) const noexcept {
  const backend::Traits& traits = device_.traits();
  const unsigned unused_bits = 64 - std::min(traits.valid_bits, StampRing::value_bits);
  const int64_t ticks = static_cast<int64_t>((to - from) << unused_bits) >> unused_bits;
  return traits.tick_ns == 0 ? ticks : std::llround(static_cast<double>(ticks) * traits.tick_ns);
}

}  // namespace gpt
