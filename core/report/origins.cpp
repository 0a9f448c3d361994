#include "core/report/origins.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

#include "core/format/json.hpp"
#include "core/format/text.hpp"

namespace gpt {
namespace {

bool overlap(const Origin& one, const Origin& other) noexcept {
  const bool same_timer = one.timer == other.timer || one.timer == 0 || other.timer == 0;
  return same_timer &&
         (one.from_ns == other.from_ns || (one.from_ns < other.to_ns && other.from_ns < one.to_ns));
}

void require_distinct(std::span<const Provenance* const> parts) {
  std::unordered_map<uint64_t, std::vector<std::pair<const Origin*, const Provenance*>>> seen;
  for (const Provenance* part : parts) {
    if (part->file.empty()) continue;
    for (const Origin& origin : part->origins) {
      for (const auto& [earlier, holder] : seen[origin.process]) {
        if (!overlap(origin, *earlier)) continue;
        fail(GPT_ERROR_INVALID_ARGUMENT,
             "%s and %s hold the same measurements, which would count twice; give each file once, "
             "and no merged file beside those that it was made of",
             holder->file.c_str(), part->file.c_str());
      }
    }
    for (const Origin& origin : part->origins) seen[origin.process].emplace_back(&origin, part);
  }
}

std::string describe(const io::Job& job) {
  const std::string name = job.id.empty() ? "a job" : "job " + format::printable(job.id);
  return job.size == 0 ? name : name + " of " + std::to_string(job.size) + " ranks";
}

// 64 bits do not survive a tool that holds numbers as doubles.
void append_key(std::string& out, uint64_t key) {
  char digits[16];
  format::append_json_string(out, {digits, std::to_chars(digits, std::end(digits), key, 16).ptr});
}

uint64_t parse_key(format::JsonReader& json) {
  return std::strtoull(json.text().c_str(), nullptr, 16);
}

}  // namespace

uint64_t process_key(std::string_view clock, std::string_view name) noexcept {
  // FNV-1a.
  uint64_t key = 0xCBF29CE484222325;
  for (const std::string_view text : {clock, name}) {
    for (const char letter : text) key = (key ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  }
  return key;
}

Provenance merge_provenance(std::span<const Provenance* const> parts, bool any_job) {
  require_distinct(parts);
  Provenance merged;
  // The first parts to give an id and a size.
  const Provenance* witnesses[2] = {};
  bool mixed = false;
  for (const Provenance* part : parts) {
    for (const Provenance* witness : witnesses) {
      if (!witness || !witness->job.differs_from(part->job)) continue;
      mixed = true;
      if (any_job || witness->file.empty() || part->file.empty()) continue;
      fail(
          GPT_ERROR_INVALID_ARGUMENT,
          "%s is from %s, and %s from %s; leave out the files of earlier runs, or ask to merge any "
          "job's (--any-job)",
          witness->file.c_str(), describe(witness->job).c_str(), part->file.c_str(),
          describe(part->job).c_str());
    }
    if (!witnesses[0] && !part->job.id.empty()) witnesses[0] = part;
    if (!witnesses[1] && part->job.size != 0) witnesses[1] = part;
    if (merged.file.empty()) merged.file = part->file;
    merged.origins.insert(merged.origins.end(), part->origins.begin(), part->origins.end());
  }
  if (witnesses[0] && !mixed) merged.job.id = witnesses[0]->job.id;
  if (witnesses[1] && !mixed) merged.job.size = witnesses[1]->job.size;
  return merged;
}

std::string missing_ranks(const Provenance& merged) {
  constexpr int most_gaps = 8;
  std::set<int64_t> present{merged.job.size};
  for (const Origin& origin : merged.origins) {
    // It could be any of them.
    if (origin.rank < 0) return "";
    present.insert(std::min(origin.rank, merged.job.size));
  }
  std::string text;
  int gaps = 0;
  int64_t expected = 0;
  for (const int64_t rank : present) {
    if (rank > expected && ++gaps > most_gaps) return text + " and others";
    if (rank > expected) {
      text += gaps == 1 ? "ranks missing of " + std::to_string(merged.job.size) + ": " : ", ";
      text += std::to_string(expected);
      if (rank - 1 > expected) text += " to " + std::to_string(rank - 1);
    }
    expected = rank + 1;
  }
  return text;
}

void append_json_origins(std::string& out, std::span<const Origin> origins) {
  out += '[';
  for (const Origin& origin : origins) {
    append_key(out += out.back() == '[' ? R"({"process":)" : R"(,{"process":)", origin.process);
    append_key(out += R"(,"timer":)", origin.timer);
    format::append_json_number(out += R"(,"from_ns":)", origin.from_ns);
    format::append_json_number(out += R"(,"to_ns":)", origin.to_ns);
    format::append_json_number(out += R"(,"of_rank":)", origin.rank);
    out += '}';
  }
  out += ']';
}

std::vector<Origin> parse_origins(format::JsonReader& json) {
  std::vector<Origin> origins;
  json.array([&] {
    Origin& origin = origins.emplace_back();
    json.object([&](std::string_view key) {
      if (key == "process") return void(origin.process = parse_key(json));
      if (key == "timer") return void(origin.timer = parse_key(json));
      if (key == "from_ns") return void(origin.from_ns = json.integer());
      if (key == "to_ns") return void(origin.to_ns = json.integer());
      if (key != "of_rank") return json.skip();
      origin.rank = static_cast<int32_t>(json.integer(-1, INT32_MAX));
    });
  });
  return origins;
}

}  // namespace gpt
