#include "core/spans/sink.hpp"

#include <cstdlib>

#include "core/platform/os.hpp"

namespace gpt::spans {
namespace {

// A set that only grows, and has no lock. It is filled by core alone, so it cannot overflow.
template <class Member>
class Roster {
 public:
  // Returns the member's place.
  size_t add(Member member) noexcept {
    for (size_t place = 0; place < std::size(members_); ++place) {
      Member held = members_[place].load(std::memory_order_acquire);
      if (held ? held == member
               : members_[place].compare_exchange_strong(held, member) || held == member) {
        return place;
      }
    }
    std::abort();
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const std::atomic<Member>& place : members_) {
      const Member member = place.load(std::memory_order_acquire);
      if (!member) return;
      visit(member);
    }
  }

 private:
  std::atomic<Member> members_[16]{};
};

constinit Roster<Sink*> sinks;
constinit Roster<Source> sources;

[[maybe_unused]] const bool follows_forks = os::on_fork(nullptr, nullptr, [] {
  for (std::atomic<uint32_t>& need : detail::needs) need = 0;
});

}  // namespace

void subscribe(Sink& sink) noexcept { sinks.add(&sink); }

void deliver(Sink& own, std::span<const Span> spans) noexcept {
  own.take(spans);
  sinks.for_each([&](Sink* sink) { sink->take(spans); });
}

void set_need(Sink& sink, Need need, bool needed) noexcept {
  const uint32_t bit = 1U << sinks.add(&sink);
  std::atomic<uint32_t>& needed_by = detail::needs[static_cast<size_t>(need)];
  needed ? needed_by |= bit : needed_by &= ~bit;
}

void catch_up_if_needed() noexcept {
  if (is_needed(Need::promptness)) sinks.for_each([](Sink* sink) { sink->catch_up(); });
}

void OpenSpans::add(const Path& path, const Path* first_path, uint64_t host_begin,
                    uint32_t thread) {
  if (tables.empty() || tables.back().get() != path.table) {
    tables.push_back(path.table->shared_from_this());
  }
  if (first_path) first_paths.push_back(first_path);
  Group& group = by_path[&path];
  if (group.count++ == 0 || host_begin < group.host_begin) {
    group.host_begin = host_begin;
    group.thread = thread;
  }
  ++count;
}

void add_source(Source source) noexcept { sources.add(source); }

OpenSpans flush_sources() {
  OpenSpans open;
  sources.for_each([&](Source source) { source(open); });
  return open;
}

}  // namespace gpt::spans
