#include "core/regions/books.hpp"

#include <cctype>
#include <list>

#include "core/format/text.hpp"
#include "core/io/files.hpp"
#include "core/regions/book.hpp"
#include "core/trace/writer.hpp"

namespace gpt::regions {
namespace {

struct Books {
  using List = std::list<std::shared_ptr<Book>>;

  // In order of first use.
  List live;
  std::unordered_map<uint64_t, List::iterator> by_timer;
  // Of destroyed timers whose regions are still pending.
  List lingering;
  size_t review_at_size = 1;
  Report retired;

  const uint32_t generation = process::generation();
  // A parent process's, which another thread may have been changing at the fork.
  Books* inherited = nullptr;
};

constinit SpinLock lock;
constinit Books* latest = nullptr;

// These need the lock.

Books* books_if_any() noexcept {
  return latest && latest->generation == process::generation() ? latest : nullptr;
}

Books& all_books() {
  if (!books_if_any()) {
    auto* fresh = new Books;
    fresh->inherited = std::exchange(latest, fresh);
  }
  return *latest;
}

// Folds the books that have nothing pending into `retired`.
void review_lingering(Books& books) {
  constexpr size_t most_lingering = 4096;
  for (auto book = books.lingering.begin(); book != books.lingering.end();) {
    if (books.lingering.size() > most_lingering) (*book)->abandon_pending();
    if ((*book)->harvest() != 0) {
      ++book;
      continue;
    }
    Report report;
    (*book)->write_to(report, nullptr);
    books.retired.absorb(report, 4 * GPT_MAX_PATHS);
    book = books.lingering.erase(book);
  }
  books.review_at_size = 2 * books.lingering.size() + 1;
}

template <class Visit>
void for_each_book(std::optional<uint64_t> timer_id, Visit visit) {
  if (timer_id) {
    const std::shared_ptr<Book> book = book_of(*timer_id);
    return visit(*book);
  }
  const std::lock_guard guard(lock);
  for (const auto& book : all_books().lingering) visit(*book);
  for (const auto& book : all_books().live) visit(*book);
}

// False if the deadline passed.
bool wait_for(const Awaited& awaited, int64_t deadline_ns, Progress progress, double done) {
  constexpr int64_t progress_period_ns = 50'000'000;
  const auto& [mark, ended_ns] = awaited;
  Device& device = mark.device();
  const int64_t longest_ns = device.traits().longest_wait_ns;
  const int64_t given_up_ns = longest_ns > 0 ? ended_ns + longest_ns : INT64_MAX;
  const int64_t until_ns = std::min(deadline_ns, given_up_ns);
  try {
    if (until_ns == INT64_MAX && !progress.function) return device.wait(*mark, -1);
    for (int64_t left_ns; (left_ns = until_ns - os::now_ns()) > 0; progress(done)) {
      if (device.wait(*mark, std::min(left_ns, progress_period_ns))) return true;
    }
    return given_up_ns < deadline_ns;
  } catch (const Failure&) {
    // The harvest meets the same failure, and counts it.
    return true;
  }
}

bool regions_allowed_by_environment() {
  const char* setting = os::environment("GPUTIMER_REGIONS");
  if (!setting) return true;
  std::string word;
  for (const unsigned char letter : std::string_view(setting)) {
    if (!std::isspace(letter)) word += static_cast<char>(std::tolower(letter));
  }
  if (word == "off" || word == "0" || word == "false" || word == "no") return false;
  if (word == "on" || word == "1" || word == "true" || word == "yes" || word.empty()) return true;
  fail(GPT_ERROR_INVALID_ARGUMENT, "GPUTIMER_REGIONS is \"%.40s\"; set it to on or off",
       format::printable(setting).c_str());
}

}  // namespace

void configure(Timer& timer) {
  timer.regions_allowed = regions_allowed_by_environment();
  timer.regions_enabled.store(timer.regions_allowed, std::memory_order_relaxed);
}

void retire(uint64_t timer_id) noexcept {
  const std::lock_guard guard(lock);
  Books* books = books_if_any();
  if (!books) return;
  const auto found = books->by_timer.find(timer_id);
  if (found == books->by_timer.end()) return;
  (*found->second)->close();
  // A forked worker ends without exit handlers, so this may be its last chance.
  trace::flush();
  books->lingering.splice(books->lingering.end(), books->live, found->second);
  books->by_timer.erase(found);
  try {
    if (books->lingering.size() >= books->review_at_size) review_lingering(*books);
  } catch (const std::bad_alloc&) {
    // The book stays in the list, and in the report, until the next review.
    books->review_at_size = 1;
  }
}

std::shared_ptr<Book> book_of(uint64_t timer_id) {
  const std::lock_guard guard(lock);
  // Checked under the lock, so that `retire` finds any book that is made here.
  std::shared_ptr<Timer> timer = timers.get(timer_id);
  Books& books = all_books();
  if (const auto found = books.by_timer.find(timer_id); found != books.by_timer.end()) {
    return *found->second;
  }
  if (timer->device) timer->device->require_usable();
  Books::List fresh{std::make_shared<Book>(timer_id, std::move(timer))};
  books.by_timer.emplace(timer_id, fresh.begin());
  books.live.splice(books.live.end(), fresh);
  return books.live.back();
}

void for_all_books(void (*visit)(Book&)) { for_each_book(std::nullopt, visit); }

void wait_for_pending(std::optional<uint64_t> timer_id, int64_t timeout_ns, Progress progress) {
  const int64_t deadline_ns = timeout_ns < 0 ? INT64_MAX : saturated_sum(os::now_ns(), timeout_ns);
  std::vector<Awaited> awaited;
  for_each_book(timer_id, [&](Book& book) { book.list_pending(awaited); });
  for (size_t index = 0; index < awaited.size(); ++index) {
    const double done = static_cast<double>(index) / static_cast<double>(awaited.size());
    if (!wait_for(awaited[index], deadline_ns, progress, done)) return;
  }
}

void snapshot(std::optional<uint64_t> timer_id, bool reset, Report& report) {
  sign(report);
  const std::shared_ptr<Book> only = timer_id ? book_of(*timer_id) : nullptr;
  std::unique_lock guard(lock, std::defer_lock);
  Book::Held held;
  if (only) {
    only->write_to(report, reset ? &held : nullptr);
  } else {
    guard.lock();
    Books& books = all_books();
    review_lingering(books);
    report.absorb(books.retired);
    for (const Books::List* list : {&books.lingering, &books.live}) {
      for (const auto& book : *list) book->write_to(report, reset ? &held : nullptr);
    }
  }
  report.finish();
  if (reset && !only) all_books().retired = Report();
  for (auto& [recorder, hold] : held) recorder->reset();
  trace::flush();
}

void sign(Report& report) {
  report.host = format::as_text(os::host_name());
  report.rank = launcher_rank();
}

}  // namespace gpt::regions
