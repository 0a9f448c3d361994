#include "core/trace/writer.hpp"

#include <cerrno>
#include <cinttypes>
#include <cstdio>

#include "core/format/text.hpp"
#include "core/io/path.hpp"

namespace gpt::trace {
namespace {

using std::chrono::nanoseconds;

// Well within the 0.1 s that a killed program may lose.
constexpr int64_t period_ns = 25'000'000;
constexpr size_t write_bytes = 256 * 1024;

}  // namespace

std::shared_ptr<Writer> Writer::start(std::string_view pattern, bool inherited) {
  auto writer = std::make_shared<Writer>(pattern, inherited);
  // The thread keeps it alive, since one that is stuck on a disk is left behind.
  const std::lock_guard guard(writer->mutex_);
  writer->thread_ = os::start_thread([writer] { writer->run(); });
  return writer;
}

Writer::Writer(std::string_view pattern, bool inherited)
    : inherited_(inherited),
      writes_promptly_(inherited && io::this_process().ancestry.forked),
      output_({pattern, io::FileKind::recorded_trace, io::job(), inherited}),
      queue_(encoder_.scale.first_ticks()) {
  output_.write(header_events(io::job(), encoder_.scale.ns_at(queue_.since_ticks())), ending_);
  output_.publish();
}

Writer::~Writer() {
  if (thread_.joinable()) thread_.detach();
}

void Writer::add(std::span<const Span> spans) noexcept {
  std::unique_lock guard(queue_lock_);
  if (failed_ || !queue_.add(spans)) return;
  guard.unlock();
  has_full_chunk_ = true;
  // Without the mutex the call may be missed, which costs one period.
  changed_.notify_all();
}

void Writer::add_events(std::string_view events) {
  const std::lock_guard guard(queue_lock_);
  events_ += events;
}

void Writer::catch_up() noexcept {
  constexpr int64_t longest_wait_ns = 200'000'000;
  std::unique_lock guard(mutex_);
  // A disk that has kept one caller waiting keeps no other.
  if (served_ < overdue_) return;
  const uint64_t number = ask_for(Pass::prompt);
  if (!changed_.wait_for(guard, nanoseconds(longest_wait_ns), [&] { return served_ >= number; })) {
    overdue_ = number;
  }
}

uint64_t Writer::ask_for(Pass pass) noexcept {
  wanted_ = std::max(wanted_, pass);
  changed_.notify_all();
  return ++requests_;
}

void Writer::flush(Patience patience) { request(Pass::complete, patience); }

void Writer::stop(Patience patience) {
  request(Pass::last, patience);
  if (os::threads_run_at_exit || !patience.ns) thread_.join();
  if (failure_ && !inherited_) throw Failure(*failure_);
  const std::lock_guard guard(queue_lock_);
  if (queue_.lost() == 0) return;
  std::fprintf(stderr,
               "gputimer: %s lacks %" PRIu64
               " regions, which came faster than it could be written\n",
               format::printable(output_.path()).c_str(), queue_.lost());
}

void Writer::request(Pass pass, Patience patience) {
  if (!os::threads_run_at_exit && patience.ns && pass == Pass::last) {
    // The thread may have been ended in the middle of a write.
    if (const std::unique_lock turn(turn_, std::try_to_lock); turn) write(pass);
    return;
  }
  const int64_t began_ns = os::now_ns();
  std::unique_lock guard(mutex_);
  const uint64_t number = ask_for(pass);
  while (!changed_.wait_for(guard, nanoseconds(2 * period_ns), [&] { return served_ >= number; })) {
    guard.unlock();
    patience.progress(1);
    const int64_t now_ns = os::now_ns();
    if (patience.ns && (now_ns - std::max(began_ns, wrote_ns_.load()) > *patience.ns ||
                        now_ns - began_ns > 5 * *patience.ns)) {
      io::fail_file("write", output_.path(), ETIMEDOUT);
    }
    guard.lock();
  }
}

void Writer::run() noexcept {
  std::unique_lock guard(mutex_);
  for (Pass pass = Pass::routine; pass != Pass::last;) {
    changed_.wait_for(guard, nanoseconds(period_ns),
                      [&] { return served_ != requests_ || has_full_chunk_.exchange(false); });
    pass = std::exchange(wanted_, Pass::routine);
    const uint64_t number = requests_;
    guard.unlock();
    {
      const std::lock_guard turn(turn_);
      write(pass);
    }
    guard.lock();
    if (pass == Pass::last) served_ = UINT64_MAX;
    if (served_ < number) served_ = number;
    changed_.notify_all();
  }
}

void Writer::write(Pass pass) noexcept {
  if (is_closed_) return;
  is_closed_ = pass == Pass::last;
  try {
    return write_queued(pass);
  } catch (const Failure& failure) {
    failure_ = failure;
  } catch (const std::exception&) {
    failure_.emplace(GPT_ERROR_OUT_OF_MEMORY,
                     "the host ran out of memory for the trace; free some");
  }
  is_closed_ = failed_ = true;
  output_.disown();
  if (inherited_) std::fprintf(stderr, "gputimer: the trace is incomplete: %s\n", failure_->what());
}

void Writer::write_queued(Pass pass) {
  if (const int64_t now_ns = os::now_ns();
      pass != Pass::routine || now_ns - flushed_ns_ >= period_ns / 2) {
    flushed_ns_ = now_ns;
    open_ = spans::flush_sources();
  }
  std::string& text = encoder_.text;
  std::unique_lock guard(queue_lock_);
  Queue::Chunks chunks = queue_.take();
  text += events_;
  events_.clear();
  const uint64_t lost = queue_.lost();
  guard.unlock();

  encoder_.scale.extend();
  encoder_.note_open(open_);
  encoder_.note_lost(lost);
  const bool has_news = !text.empty() || !chunks.empty();
  const auto add = [&](const Span& span) {
    encoder_.add(span);
    if (text.size() < write_bytes) [[likely]]
      return;
    output_.write(text, array_end);
    text.clear();
    wrote_ns_ = os::now_ns();
  };
  while (!chunks.empty()) {
    Queue::Chunks first;
    first.splice(first.end(), chunks, chunks.begin());
    Queue::Chunk& chunk = first.front();
    for (const Queue::Brief& brief : chunk.briefs) add(brief.expanded());
    for (const Span& span : chunk.others) add(span);
    chunk.briefs.clear();
    chunk.others.clear();
    chunk.tables.clear();
    const std::lock_guard giving(queue_lock_);
    queue_.give_back(first);
  }

  if (pass == Pass::last) return output_.finish(text += encoder_.last_ending());
  const bool is_complete = open_.count == 0 && (pass == Pass::complete || writes_promptly_ ||
                                                (!has_news && is_marked_complete_));
  // A program that makes no progress may have hung, so its open regions are drawn then.
  std::string ending = is_complete ? encoder_.last_ending()
                       : has_news  ? array_end
                                   : encoder_.ending_with(open_);
  is_marked_complete_ = is_complete;
  if (!has_news && ending == ending_) return;
  ending_ = std::move(ending);
  output_.write(text, ending_);
  text.clear();
}

}  // namespace gpt::trace
