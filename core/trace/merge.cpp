#include "core/trace/merge.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "core/base/timestamp.hpp"
#include "core/format/numbers.hpp"
#include "core/format/text.hpp"
#include "core/io/file_kind.hpp"
#include "core/report/saved.hpp"
#include "core/trace/event.hpp"
#include "core/trace/reader.hpp"
#include "core/trace/track.hpp"

namespace gpt::trace {
namespace {

// What a first reading learns of a trace's clock.
struct Survey {
  ParsedEvent::Arguments header;
  std::vector<Span> barriers;
  Span extent{};
  bool whole = false;

  // How far a clock may have drifted between `at_ns` and any event.
  [[nodiscard]] int64_t drift_from(int64_t at_ns) const noexcept {
    return Timestamp{}
        .shifted(std::max(std::abs(extent.begin_ns - at_ns), std::abs(extent.end_ns - at_ns)))
        .error_ns;
  }
};

struct Alignment {
  int32_t by = GPT_ALIGNED_BY_HOST;
  int64_t offset_ns = 0;
  int64_t error_ns = 0;
};

int64_t to_ns(double us) noexcept { return std::llround(us * 1000); }

// A double loses nanoseconds once a host has been up for two months, and slices that share an edge
// would then overlap.
int64_t read_exact_ns(format::JsonReader& json) {
  std::string word;
  json.copy(&word);
  const char* const end = word.data() + word.size();
  int64_t whole_us = 0;
  double rest_us = 0;
  const bool plain = word.find_first_of("-eE") == std::string::npos;
  std::from_chars(plain ? std::from_chars(word.data(), end, whole_us).ptr : word.data(), end,
                  rest_us);
  return whole_us * 1000 + to_ns(rest_us);
}

Survey survey(const std::string& path, Progress progress) {
  JsonFile file(path, progress);
  if (file.json.peek() != '[') {
    fail(GPT_ERROR_IO, "%s is not a gputimer trace; saved reports are merged by `gputimer report`",
         file.json.source().c_str());
  }
  Survey found;
  found.whole = for_each_event(file.json, [&](const ParsedEvent& event) {
    if (event.is("gputimer_trace") || event.is("gputimer_alignment")) {
      if (found.header.version != 0) {
        fail(GPT_ERROR_IO, "%s is a merged trace already; pass the traces that it was made of",
             file.json.source().c_str());
      }
      found.header = event.arguments;
      found.extent = {found.header.now_ns, found.header.now_ns};
    } else if (event.is("gputimer_barrier")) {
      found.barriers.push_back({event.arguments.before_ns, event.arguments.after_ns});
    } else if (event.ts_us) {
      found.extent.end_ns = std::max(found.extent.end_ns, to_ns(*event.ts_us + event.dur_us));
    }
  });
  file.json.expect_end();
  return found;
}

// Every rank is inside a barrier at some common instant, and they leave it at about the same time.
std::optional<Alignment> align_by_barrier(const Survey& first, const Survey& other) {
  std::optional<Alignment> best;
  // A rank that was killed may lack the last ones.
  for (size_t index = 0; index < std::min(first.barriers.size(), other.barriers.size()); ++index) {
    const Span ours = first.barriers[index];
    const Span theirs = other.barriers[index];
    const int64_t error_ns =
        std::max(ours.end_ns - ours.begin_ns, theirs.end_ns - theirs.begin_ns) +
        other.drift_from(theirs.end_ns);
    if (!best || error_ns < best->error_ns) {
      best = {GPT_ALIGNED_BY_BARRIER, ours.end_ns - theirs.end_ns, error_ns};
    }
  }
  return best;
}

Alignment align(const Survey& first, const Survey& other) {
  const ParsedEvent::Arguments& ours = first.header;
  const ParsedEvent::Arguments& theirs = other.header;
  if (&first == &other || (!ours.clock.empty() && ours.clock == theirs.clock)) return {};
  if (const std::optional<Alignment> found = align_by_barrier(first, other)) return *found;
  const int64_t offset_ns = (theirs.wall_ns - theirs.now_ns) - (ours.wall_ns - ours.now_ns);
  const bool known = ours.wall_error_ns >= 0 && theirs.wall_error_ns >= 0;
  return {GPT_ALIGNED_BY_WALL_CLOCK, offset_ns,
          known ? ours.wall_error_ns + theirs.wall_error_ns + other.drift_from(theirs.now_ns) : -1};
}

std::string describe(const gpt_trace_alignment& alignment) {
  if (alignment.aligned_by == GPT_ALIGNED_BY_HOST) {
    return "alignment error 0 ns: the traces share one host's clock";
  }
  const std::string error =
      alignment.error_ns < 0
          ? "unknown"
          : "at most " + format::duration(static_cast<double>(alignment.error_ns));
  return "alignment error " + error +
         (alignment.aligned_by == GPT_ALIGNED_BY_BARRIER
              ? ": hosts were aligned at a barrier"
              : ": hosts were aligned by their wall clocks; for a tight bound, sync the traces at "
                "a barrier");
}

// Empty unless a trace is cut short. It is brief enough to follow the summary in its field.
std::string describe_losses(const std::vector<std::string>& paths,
                            const std::vector<Survey>& surveys) {
  const auto first = std::ranges::find(surveys, false, &Survey::whole);
  if (first == surveys.end()) return {};
  constexpr size_t longest_name = 60;
  const std::string& path = paths[static_cast<size_t>(first - surveys.begin())];
  const std::string name = format::printable(path.substr(path.find_last_of("/\\") + 1));
  const auto others = std::ranges::count(surveys, false, &Survey::whole) - 1;
  return format::as_text(name.substr(0, longest_name)) + " is cut short" +
         (others > 0 ? ", like " + std::to_string(others) + " more" : "");
}

// Copies events with their times moved, and their ids made distinct from other traces'.
class Joiner {
 public:
  explicit Joiner(const std::string& output) : file_(output) {}

  void add(format::JsonReader& json, int64_t offset_ns) {
    ++process_;
    threads_.clear();
    std::string event;
    for_each_element(json, [&] {
      event = events_ == 0 ? "[\n{" : ",\n{";
      json.object([&](std::string_view key) { copy_member(json, key, offset_ns, event); });
      file_.write(event += '}');
      ++events_;
    });
  }

  uint64_t finish(const gpt_trace_alignment& alignment, std::string_view losses) {
    std::string text;
    Event(text, 'M', "gputimer_alignment", 1, 0)
        .open_arguments()
        .number("error_ns", alignment.error_ns)
        .text("summary", alignment.summary)
        .text("fault", losses)
        .close();
    file_.write(text += "\n]\n");
    file_.commit();
    return events_;
  }

 private:
  void copy_member(format::JsonReader& json, std::string_view key, int64_t offset_ns,
                   std::string& out) {
    if (out.back() != '{') out += ',';
    format::append_json_string(out, key);
    out += ':';
    if (key == "ts") {
      append_microseconds(out, read_exact_ns(json) + offset_ns);
    } else if (key == "pid") {
      json.skip();
      format::append_json_number(out, process_);
    } else if (key == "tid") {
      format::append_json_number(out, distinct_thread(json.integer(0, UINT32_MAX)));
    } else if (key == "bind_id") {
      const uint64_t id = std::strtoull(json.text().c_str(), nullptr, 16);
      append_id(out, id + process_ * 0x9E3779B97F4A7C15U);
    } else {
      json.copy(&out);
    }
  }

  int64_t distinct_thread(int64_t id) {
    if (id == 0) return 0;
    const auto [known, added] = threads_.try_emplace(id, id);
    while (added && !used_threads_.insert(known->second).second) known->second = spare_thread_++;
    return known->second;
  }

  Replacement file_;
  uint64_t events_ = 0;
  uint64_t process_ = 0;
  std::unordered_map<int64_t, int64_t> threads_;
  std::unordered_set<int64_t> used_threads_;
  int64_t spare_thread_ = 20'000'001;
};

// Reports one reading's progress as its share of them all.
struct Stage {
  Progress whole;
  size_t count;
  size_t number = 0;

  Progress next() noexcept {
    ++number;
    if (!whole.function) return {};
    return {[](void* context, double done) {
              const auto& stage = *static_cast<const Stage*>(context);
              return stage.whole.function(stage.whole.context,
                                          (static_cast<double>(stage.number - 1) + done) /
                                              static_cast<double>(stage.count));
            },
            this};
  }
};

}  // namespace

gpt_trace_alignment merge(const std::vector<std::string>& paths, const std::string& output,
                          Progress progress) {
  if (paths.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "there is nothing to merge; pass a trace");
  Stage stage{progress, 2 * paths.size()};
  std::vector<Survey> surveys;
  for (const std::string& path : paths) {
    std::error_code absent;
    if (std::filesystem::equivalent(native_path(path), native_path(output), absent)) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "%s is both an input and the output; choose another output",
           format::printable(output).c_str());
    }
    surveys.push_back(survey(path, stage.next()));
  }
  require_replaceable(output, FileKind::other);

  gpt_trace_alignment result{};
  Joiner joiner(output);
  for (size_t index = 0; index < paths.size(); ++index) {
    const Alignment alignment = align(surveys[0], surveys[index]);
    result.aligned_by = std::max(result.aligned_by, alignment.by);
    const bool unknown = result.error_ns < 0 || alignment.error_ns < 0;
    result.error_ns = unknown ? -1 : std::max(result.error_ns, alignment.error_ns);
    JsonFile file(paths[index], stage.next());
    joiner.add(file.json, alignment.offset_ns);
  }
  const std::string losses = describe_losses(paths, surveys);
  copy_text(result.summary, describe(result) + (losses.empty() ? "" : "; ") + losses);
  result.events = joiner.finish(result, losses);
  return result;
}

}  // namespace gpt::trace
