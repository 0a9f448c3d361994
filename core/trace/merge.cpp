#include "core/trace/merge.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "core/base/timestamp.hpp"
#include "core/format/numbers.hpp"
#include "core/format/text.hpp"
#include "core/io/input.hpp"
#include "core/io/output.hpp"
#include "core/io/path.hpp"
#include "core/trace/event.hpp"
#include "core/trace/reader.hpp"

namespace gpt::trace {
namespace {

// What a first reading learns of a trace's clock.
struct Survey : ProcessFacts {
  std::vector<Interval> barriers;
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

// Has `read` take the array of events, which may be wrapped as {"traceEvents": [...]}.
void read_events(const std::string& path, Progress progress,
                 const std::function<void(format::JsonReader&)>& read) {
  io::JsonFile file(path, progress);
  format::JsonReader& json = file.json;
  bool found = json.peek() == '[';
  try {
    if (found) {
      read(json);
    } else if (json.peek() == '{') {
      json.object([&](std::string_view key) {
        if (key != "traceEvents" || std::exchange(found, true)) return json.skip();
        read(json);
      });
    }
  } catch (const format::JsonReader::CutShort&) {
    // The events have shown that already.
  }
  if (!found) {
    fail(GPT_ERROR_IO, "%s is not a gputimer trace; saved reports are merged by `gputimer report`",
         json.source().c_str());
  }
  json.expect_end();
}

Survey survey(const std::string& path, Progress progress) {
  Survey found;
  read_events(path, progress, [&](format::JsonReader& json) {
    found.whole = for_each_event(json, [&](const ParsedEvent& event) {
      if (event.is("gputimer_merged") || event.is("gputimer_alignment") ||
          (event.is("gputimer_trace") && found.header.version != 0)) {
        fail(GPT_ERROR_IO, "%s is a merged trace already; pass the traces that it was made of",
             json.source().c_str());
      }
      found.add(event);
      if (event.is("gputimer_barrier")) {
        found.barriers.push_back({event.arguments.before_ns, event.arguments.after_ns});
      }
    });
  });
  found.whole &= found.is_complete();
  return found;
}

// Every rank is inside a barrier at some common instant, and they leave it at about the same time.
std::optional<Alignment> align_by_barrier(const Survey& first, const Survey& other) {
  std::optional<Alignment> best;
  // A rank that was killed may lack the last ones.
  for (size_t index = 0; index < std::min(first.barriers.size(), other.barriers.size()); ++index) {
    const Interval ours = first.barriers[index];
    const Interval theirs = other.barriers[index];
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
  explicit Joiner(const std::string& output) : file_({output, io::FileKind::merged_trace, {}}) {
    Event(text_, 'M', "gputimer_merged", 1, 0)
        .open_arguments()
        .number("version", format_version)
        .close();
    text_[0] = '[';
  }

  void add(format::JsonReader& json, int64_t offset_ns) {
    ++process_;
    threads_.clear();
    std::string event;
    for_each_element(json, [&] {
      event = ",\n{";
      json.object([&](std::string_view key) { copy_member(json, key, offset_ns, event); });
      text_.append(event) += '}';
      ++events_;
      constexpr size_t write_bytes = 256 * 1024;
      if (text_.size() < write_bytes) return;
      file_.write(text_);
      text_.clear();
    });
  }

  uint64_t finish(const gpt_trace_alignment& alignment, std::string_view losses) {
    Event(text_, 'M', "gputimer_alignment", 1, 0)
        .open_arguments()
        .number("error_ns", alignment.error_ns)
        .text("summary", alignment.summary)
        .text("fault", losses)
        .close();
    file_.finish(text_ += array_end);
    return events_;
  }

 private:
  void copy_member(format::JsonReader& json, std::string_view key, int64_t offset_ns,
                   std::string& out) {
    if (out.back() != '{') out += ',';
    format::append_json_string(out, key);
    out += ':';
    char value[24];
    if (key == "ts") {
      out.append(value, write_microseconds(value, read_exact_ns(json) + offset_ns));
    } else if (key == "pid") {
      json.skip();
      format::append_json_number(out, process_);
    } else if (key == "tid") {
      format::append_json_number(out, distinct_thread(json.integer(0, UINT32_MAX)));
    } else if (key == "bind_id") {
      const uint64_t id = std::strtoull(json.text().c_str(), nullptr, 16);
      out.append(value, write_id(value, id + process_ * 0x9E3779B97F4A7C15U));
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

  io::Output file_;
  std::string text_;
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
                          bool any_job, Progress progress) {
  if (paths.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "there is nothing to merge; pass a trace");
  Stage stage{progress, 2 * paths.size()};
  std::vector<Survey> surveys;
  std::deque<Provenance> provenances;
  std::vector<const Provenance*> parts;
  for (const std::string& path : paths) {
    std::error_code absent;
    if (std::filesystem::equivalent(io::native_path(io::expand_path(path)),
                                    io::native_path(io::expand_path(output)), absent)) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "%s is both an input and the output; choose another output",
           format::printable(output).c_str());
    }
    provenances.push_back(surveys.emplace_back(survey(path, stage.next())).provenance());
    provenances.back().file = format::printable(path);
    parts.push_back(&provenances.back());
  }
  const std::string missing = missing_ranks(merge_provenance(parts, any_job));

  gpt_trace_alignment result{};
  Joiner joiner(output);
  for (size_t index = 0; index < paths.size(); ++index) {
    const Alignment alignment = align(surveys[0], surveys[index]);
    result.aligned_by = std::max(result.aligned_by, alignment.by);
    const bool unknown = result.error_ns < 0 || alignment.error_ns < 0;
    result.error_ns = unknown ? -1 : std::max(result.error_ns, alignment.error_ns);
    read_events(paths[index], stage.next(),
                [&](format::JsonReader& json) { joiner.add(json, alignment.offset_ns); });
  }
  const std::string losses = describe_losses(paths, surveys);
  copy_text(result.summary, describe(result) + (losses.empty() ? "" : "; ") + losses +
                                (missing.empty() ? "" : "; ") + missing);
  result.events = joiner.finish(result, losses);
  return result;
}

}  // namespace gpt::trace
