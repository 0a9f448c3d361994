#include "core/bench/options.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <variant>

#include "core/base/failure.hpp"
#include "core/format/text.hpp"

namespace gpt::bench {
namespace {

using Options = gpt_bench_options;

// A limit is a time that need not be given at all.
enum class Range : uint8_t { count, seed, precision, fraction, ratio, time, limit, truth };

struct Number {
  std::string_view name;
  std::variant<uint32_t Options::*, int64_t Options::*, double Options::*> field;
  Range range;
  double by_default = 0;
};

// An option's place here is its bit in `meant_zeros`.
constexpr Number numbers[] = {
    {"samples", &Options::samples, Range::count},
    {"batch", &Options::batch, Range::count},
    {"seed", &Options::seed, Range::seed},
    {"precision", &Options::precision, Range::precision, 0.01},
    {"tolerance", &Options::tolerance, Range::fraction, 0.01},
    {"warmup_ns", &Options::warmup_ns, Range::time, 5e6},
    {"time_limit_ns", &Options::time_limit_ns, Range::limit},
    {"give_up_ns", &Options::give_up_ns, Range::limit},
    {"give_up_ratio", &Options::give_up_ratio, Range::ratio},
    {"gate_timeout_ns", &Options::gate_timeout_ns, Range::limit},
    {"collective", &Options::collective, Range::truth},
};

struct Choice {
  std::string_view name;
  int32_t Options::*field;
  // The value of the first word. The second's is one more.
  int32_t first;
  const char* words[2];
};

constexpr Choice choices[] = {
    {"cache", &Options::cache, GPT_CACHE_COLD, {"cold", "warm"}},
    {"goal", &Options::goal, GPT_GOAL_VERDICTS, {"verdicts", "fastest"}},
    {"on_error", &Options::on_error, GPT_ON_ERROR_RAISE, {"raise", "record"}},
};

const Number* find_number(std::string_view name) {
  const Number* found = std::ranges::find(numbers, name, &Number::name);
  return found != std::end(numbers) ? found : nullptr;
}

uint64_t bit_of(const Number& number) { return uint64_t{1} << (&number - numbers); }

double value_of(const Options& options, const Number& number) {
  return std::visit([&](auto field) { return static_cast<double>(options.*field); }, number.field);
}

void store(Options& options, const Number& number, double value) {
  std::visit(
      [&]<class Field>(Field Options::*field) { options.*field = static_cast<Field>(value); },
      number.field);
}

bool is_given(const Options& options, const Number& number) {
  return value_of(options, number) != 0 || (options.meant_zeros & bit_of(number)) != 0;
}

[[noreturn]] void refuse(const char* name, double value, const char* wanted) {
  fail(GPT_ERROR_INVALID_ARGUMENT, "`%s` is %g; pass %s", name, value, wanted);
}

void require_range(Range range, double value, const char* name) {
  const bool whole = std::isfinite(value) && value == std::floor(value);
  switch (range) {
    case Range::count:
      if (!whole || value < 1) refuse(name, value, "a whole number above 0");
      if (value > UINT32_MAX) refuse(name, value, "a far smaller number");
      return;
    case Range::seed:
    case Range::truth:
      if (!whole) refuse(name, value, "a whole number");
      return;
    case Range::precision:
      if (value == 0) refuse(name, value, "a positive number");
      [[fallthrough]];
    case Range::fraction:
      return require_fraction(value, name);
    case Range::ratio:
      if (value > 1) return;
      refuse(name, value, "a number above 1, such as 2 for twice the fastest's time");
    case Range::time:
    case Range::limit:
      return require_amount(value, name);
  }
}

[[noreturn]] void refuse_name(std::string_view name, const char* kind) {
  fail(GPT_ERROR_INVALID_ARGUMENT, "no option named `%.100s` takes a %s; see gpt_bench_options",
       format::printable(name).c_str(), kind);
}

}  // namespace

void require_amount(double value, const char* name) {
  if (!std::isfinite(value) || value < 0) refuse(name, value, "a positive number");
}

void require_fraction(double value, const char* name) {
  if (!(value >= 0 && value < 1)) refuse(name, value, "a fraction below 1, such as 0.02 for 2%");
}

void set_number(Options& options, std::string_view name, double value) {
  const Number* in_seconds = find_number(std::string(name) + "_ns");
  const Number* number = in_seconds ? in_seconds : find_number(name);
  if (!number) refuse_name(name, "number");
  require_range(number->range, value, std::string(name).c_str());
  if (number->range == Range::seed) value -= std::floor(value / 0x1p32) * 0x1p32;
  if (number->range == Range::truth) value = value != 0 ? 1 : 0;
  if (number->range == Range::time || number->range == Range::limit) {
    value = std::min(std::round(value * (in_seconds ? 1e9 : 1)), 0x1p62);
  }
  store(options, *number, value);
  options.meant_zeros &= ~bit_of(*number);
  if (value == 0) options.meant_zeros |= bit_of(*number);
}

void set_word(Options& options, std::string_view name, std::string_view word) {
  const Choice* choice = std::ranges::find(choices, name, &Choice::name);
  if (choice == std::end(choices)) refuse_name(name, "word");
  const auto index = std::ranges::find(choice->words, word) - choice->words;
  if (index == std::ssize(choice->words)) {
    fail(GPT_ERROR_INVALID_ARGUMENT, R"(`%s` is "%.100s"; pass "%s" or "%s")", choice->name.data(),
         format::printable(word).c_str(), choice->words[0], choice->words[1]);
  }
  options.*choice->field = choice->first + static_cast<int32_t>(index);
}

gpt_bench_options checked(Options options) {
  for (const Choice& choice : choices) {
    const int32_t value = options.*choice.field;
    if (value < 0 || value > choice.first + 1) {
      refuse(choice.name.data(), value, "one of the constants that its type lists");
    }
  }
  if (options.samples > most_samples) {
    fail(GPT_ERROR_LIMIT, "`samples` is %u; ask for at most %u", options.samples, most_samples);
  }
  const bool has_warmup = is_given(options, *find_number("warmup_ns"));
  for (const Number& number : numbers) {
    if (!is_given(options, number)) {
      store(options, number, number.by_default);
      continue;
    }
    require_range(number.range, value_of(options, number), number.name.data());
    if (number.range == Range::limit && value_of(options, number) == 0) store(options, number, 1);
  }
  if (!has_warmup && options.time_limit_ns != 0) {
    options.warmup_ns = std::min(options.warmup_ns, options.time_limit_ns / 4);
  }
  return options;
}

bool has_seed(const Options& options) { return is_given(options, *find_number("seed")); }

uint64_t flush_bytes(const gpt_timer_info& info) {
  constexpr uint64_t assumed_cache_bytes = 128 << 20;
  // One cache's worth leaves some lines in place, as no cache evicts strictly the oldest.
  return 2 * (info.cache_bytes != 0 ? info.cache_bytes : assumed_cache_bytes);
}

}  // namespace gpt::bench
