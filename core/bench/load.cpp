// Reads saved results of every version. Version 1 has one run for each result and fewer details,
// and says of a failure only its name and its reason.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>

#include "core/bench/saved.hpp"
#include "core/bench/text_output.hpp"
#include "core/format/text.hpp"
#include "core/io/input.hpp"
#include "core/io/path.hpp"

namespace gpt::bench {
namespace {

using format::JsonReader;

struct Entry {
  gpt_bench_result result = blank_result();
  std::vector<double> samples_ns;
  std::optional<int64_t> index;
};

class Loader {
 public:
  Loader(JsonReader& json, Results& results) : json_(json), results_(results) {}

  void read() {
    int64_t version = 0;
    if (json_.peek() != '{') refuse_kind();
    json_.object([&](std::string_view key) {
      if (key == "context") {
        json_.object([&](std::string_view name) {
          if (name != "gputimer_format_version") return json_.skip();
          version = json_.integer(1);
          io::require_known_version(json_, version, format_version);
        });
      } else if (key == "benchmarks" || key == "failed") {
        json_.array([&, failed = key == "failed"] { read_entry(failed); });
      } else {
        json_.skip();
      }
    });
    if (version == 0) refuse_kind();
    json_.expect_end();

    const size_t first = results_.all().size();
    for (Entry& entry : in_order()) {
      entry.result.samples_ns = entry.samples_ns.data();
      entry.result.sample_count = entry.samples_ns.size();
      if (*entry.result.process == '\0') entry.result.process = json_.source().c_str();
      results_.add(entry.result);
    }
    if (version == 1) complete_version_1(results_.all().subspan(first));
  }

 private:
  [[noreturn]] void refuse_kind() const {
    fail(GPT_ERROR_IO, "%.600s holds no bench results; pass a file that a bench has saved",
         json_.source().c_str());
  }

  void read_entry(bool failed) {
    Entry entry;
    gpt_bench_result& result = entry.result;
    gpt_bench_result outer = blank_result();
    bool has_details = false;
    json_.object([&](std::string_view key) {
      if (key == "gputimer") {
        has_details = true;
        read_details(entry);
      } else if (key == "family_index") {
        entry.index = json_.integer();
      } else if (key == "label") {
        outer.flags = flags_named(json_.text());
      } else {
        read_field(outer, key == "real_time"       ? "ns"
                          : key == "cpu_time"      ? "host_ns"
                          : key == "error_message" ? "error"
                                                   : key);
      }
    });
    // The other repetitions only repeat the samples.
    if (!has_details && !failed) return;
    if (*result.name == '\0') result.name = outer.name;
    result.flags |= outer.flags;
    for (const auto field :
         {&gpt_bench_result::ns, &gpt_bench_result::host_ns, &gpt_bench_result::bytes_per_second,
          &gpt_bench_result::flops_per_second}) {
      if (std::isnan(result.*field)) result.*field = outer.*field;
    }
    if (failed && is_measured(result)) result.verdict = GPT_VERDICT_FAILED;
    if (has_failed(result) && *result.error == '\0') result.error = outer.error;
    if (!has_details) result.cache = GPT_CACHE_WARM;
    if (!failed && !(result.low_ns >= 0 && result.ns >= 0 && result.high_ns >= 0)) {
      json_.refuse("a result lacks its time");
    }
    entries_.push_back(std::move(entry));
  }

  void read_details(Entry& entry) {
    gpt_bench_result& result = entry.result;
    bool compared = false;
    json_.object([&](std::string_view key) {
      if (key == "samples_ns") {
        json_.array([&] { entry.samples_ns.push_back(json_.real()); });
      } else if (key == "verdict") {
        compared = true;
        result.verdict = verdict_named(json_.text());
        if (!verdict_name(result.verdict)) json_.refuse("the verdict is unknown");
      } else if (key == "flags") {
        result.flags = flags_named(json_.text());
      } else if (key == "cache") {
        result.cache = json_.text() == cache_name(GPT_CACHE_COLD) ? GPT_CACHE_COLD : GPT_CACHE_WARM;
      } else if (key == "gated") {
        result.gated = json_.peek() == 't' ? 1 : 0;
        json_.skip();
      } else if (key == "parameters") {
        if (json_.peek() != '{') json_.refuse("the parameters are not an object");
        std::string text;
        json_.copy(&text);
        result.parameters = results_.keep(text);
      } else {
        read_field(result, key);
      }
    });
    if (compared) return;
    result.verdict = GPT_VERDICT_SAME;
    result.ratio = result.ratio_low = result.ratio_high = 1;
  }

  void read_field(gpt_bench_result& result, std::string_view key) {
    bool found = false;
    for_each_field(result, [&]<class Field>(const char* name, Field& field) {
      if (found || key != name) return;
      found = true;
      if constexpr (is_text<Field>) {
        field = results_.keep(json_.text());
      } else if constexpr (std::is_same_v<Field, double>) {
        field = json_.real();
      } else {
        field = static_cast<Field>(json_.integer(0, sizeof field == 4 ? UINT32_MAX : INT64_MAX));
      }
    });
    if (!found) json_.skip();
  }

  // The failures of version 1 have no index, and take those that the runs left out.
  std::vector<Entry>& in_order() {
    std::vector<bool> taken(entries_.size());
    for (const Entry& entry : entries_) {
      if (entry.index && *entry.index < std::ssize(taken)) taken[*entry.index] = true;
    }
    auto free = taken.begin();
    for (Entry& entry : entries_) {
      if (entry.index) continue;
      free = std::find(free, taken.end(), false);
      entry.index = free++ - taken.begin();
    }
    std::ranges::stable_sort(entries_, {}, &Entry::index);
    return entries_;
  }

  // Each bench began with its baseline.
  static void complete_version_1(std::span<gpt_bench_result> results) {
    for (uint64_t serial = 1; !results.empty(); ++serial) {
      const auto end = std::find_if(results.begin() + 1, results.end(), is_baseline);
      const std::span bench(results.begin(), end);
      for (gpt_bench_result& result : bench) {
        result.mean_ns = mean({result.samples_ns, result.sample_count});
        result.rivals = static_cast<uint32_t>(bench.size() - 1);
        result.serial = serial;
      }
      assign_ranks(bench);
      results = results.subspan(bench.size());
    }
  }

  JsonReader& json_;
  Results& results_;
  std::vector<Entry> entries_;
};

// Empty unless `path` is a folder.
std::vector<std::string> files_in(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(io::native_path(path), error)) return {};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(io::native_path(path), error)) {
    const std::u8string name = entry.path().u8string();
    if (name.ends_with(u8".json") || name.ends_with(u8".json.gz")) {
      files.emplace_back(name.begin(), name.end());
    }
  }
  if (files.empty()) {
    fail(GPT_ERROR_IO, "the folder %.600s has no .json file to read; save a bench's results there",
         format::printable(path).c_str());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Results load(std::string_view path) {
  std::vector<std::string> files = files_in(io::expand_path(path));
  if (files.empty()) files.emplace_back(path);
  Results results;
  for (const std::string& name : files) {
    io::JsonFile file(name);
    Loader(file.json, results).read();
  }
  return results;
}

}  // namespace gpt::bench
