#include "core/device/stamps.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/failure.hpp"

namespace gpt {
namespace {

// What the host saw: each mark was reached after it was placed, and before it was seen done.
struct HostView {
  double placed_apart_ns;
  double least_ns;
  double most_ns;
};

HostView host_view(const Mark& start, const Mark& stop) noexcept {
  return {static_cast<double>(stop.placed_ns - start.placed_ns),
          static_cast<double>(stop.placed_ns - start.seen_ns.load(std::memory_order_relaxed)),
          static_cast<double>(stop.seen_ns.load(std::memory_order_relaxed) - start.placed_ns)};
}

// The stamps give the interval only up to whole turns of the counter; the host supplies the turns.
int64_t unwrap(int64_t ticks, const backend::Traits& traits, const HostView& host) noexcept {
  const int64_t turn = int64_t{1} << traits.valid_bits;
  const double turn_ns = static_cast<double>(turn) * traits.tick_ns;
  const auto to_ns = [&](int64_t count) { return static_cast<double>(count) * traits.tick_ns; };
  ticks += std::llround((host.placed_apart_ns - to_ns(ticks)) / turn_ns) * turn;

  // Work of over half a turn lies between marks that were placed together, and would read as far
  // below zero. Believe the order of placing, if the host waited long enough for that to be true.
  const int64_t order = host.placed_apart_ns >= 0 ? 1 : -1;
  const double turned_ns = to_ns(ticks + order * turn);
  const bool far_out_of_order = to_ns(ticks * order) < -turn_ns / 64;
  if (far_out_of_order && turned_ns >= host.least_ns && turned_ns <= host.most_ns) {
    ticks += order * turn;
  }
  if (!traits.has_command_buffers()) return ticks;

  // Marks that waited in command buffers were placed further apart than they were reached.
  const double slack_ns = turn_ns / 64;
  if (const double over_ns = to_ns(ticks) - host.most_ns - slack_ns; over_ns > 0) {
    ticks -= std::llround(std::ceil(over_ns / turn_ns)) * turn;
  } else if (const double under_ns = host.least_ns - slack_ns - to_ns(ticks); under_ns > 0) {
    ticks += std::llround(std::ceil(under_ns / turn_ns)) * turn;
  }
  return ticks;
}

void require_possible(double ns, const backend::Traits& traits, const HostView& host) {
  // Generous, so that slightly reversed stamps keep their sign and only nonsense is refused.
  const double slack_ns = 10e6 + std::abs(ns) / 100;
  if (ns >= host.least_ns - slack_ns && ns <= host.most_ns + slack_ns) return;
  fail(GPT_ERROR_BAD_TIMESTAMP,
       "the driver of %s reports %.6g ms for an interval that the host clock puts between %.6g and "
       "%.6g ms, so its clock wrapped or jumped; discard this measurement",
       traits.name, ns / 1e6, host.least_ns / 1e6, host.most_ns / 1e6);
}

double stamp_ns(const backend::Traits& traits, const Mark& mark) noexcept {
  return static_cast<double>(mark.ticks.load(std::memory_order_relaxed)) * traits.tick_ns;
}

// The host sees only that an interval lies between placing and reading, so it cannot supply turns
// of an unknown length, but it can tell when there was no time for one.
void require_no_hidden_turn(double ns, const backend::Traits& traits, const HostView& host,
                            double latest_stamp_ns) {
  // A large stamp shows a wider counter. The runtime may have added one turn to it.
  const double turn_ns = std::max(traits.shortest_turn_ns, latest_stamp_ns / 2);
  if (ns + turn_ns > host.most_ns && ns - turn_ns < host.least_ns) return;
  fail(GPT_ERROR_BAD_TIMESTAMP,
       "the counter of %s may wrap every %.0f s, and the points were read too long after their "
       "records to tell how often it did; time shorter spans, and read them sooner",
       traits.name, turn_ns / 1e9);
}

}  // namespace

double step_ns(const backend::Traits& traits, const Mark& mark) noexcept {
  if (!traits.stamps_were_floats) return traits.resolution_ns;
  const auto ms = static_cast<float>(stamp_ns(traits, mark) / 1e6 + 1);
  return std::max(traits.resolution_ns, 1e6 * (std::nextafter(ms, 2 * ms) - ms));
}

int64_t ns_between_stamps(const backend::Traits& traits, const Mark& start, const Mark& stop) {
  // Subtract as integers first: a stamp is too large for a double to hold exactly.
  const uint64_t difference =
      stop.ticks.load(std::memory_order_relaxed) - start.ticks.load(std::memory_order_relaxed);
  const unsigned unused_bits = 64 - traits.valid_bits;
  int64_t ticks = static_cast<int64_t>(difference << unused_bits) >> unused_bits;

  if (start.placed_ns != 0 && stop.placed_ns != 0) {
    const HostView host = host_view(start, stop);
    if (traits.valid_bits < 62) ticks = unwrap(ticks, traits, host);
    const double ns = static_cast<double>(ticks) * traits.tick_ns;
    if (traits.distrusted) require_possible(ns, traits, host);
    if (traits.shortest_turn_ns > 0) {
      require_no_hidden_turn(ns, traits, host,
                             std::max(stamp_ns(traits, start), stamp_ns(traits, stop)));
    }
  }
  return traits.tick_ns == 1 ? ticks : std::llround(static_cast<double>(ticks) * traits.tick_ns);
}

void require_fine_enough(const backend::Traits& traits, const Mark& start, const Mark& stop,
                         int64_t ns) {
  const double step = std::max(step_ns(traits, start), step_ns(traits, stop));
  if (step <= traits.resolution_ns || &start == &stop) return;
  if (static_cast<double>(std::abs(ns)) >= 50 * step) return;
  fail(GPT_ERROR_BAD_TIMESTAMP,
       "the runtime keeps the stamps of %s as floats, whose step has grown to %.0f us, too coarse "
       "for this interval; use a \"cuda\" or \"hip\" timer on the queue's native stream",
       traits.name, step / 1e3);
}

}  // namespace gpt
