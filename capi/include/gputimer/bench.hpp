// Bench, compare and fastest, for lambdas. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_BENCH_HPP
#define GPUTIMER_BENCH_HPP

#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <vector>

#include "points.hpp"

namespace gputimer {

// The fields of gpt_bench_options. Those left as they are take its defaults. An optional one that
// is set to zero means zero.
struct BenchOptions {
  gpt_cache cache = GPT_CACHE_DEFAULT;
  uint32_t samples = 0;
  uint32_t batch = 0;
  std::optional<uint32_t> seed;
  double precision = 0;
  std::optional<double> tolerance;
  std::optional<std::chrono::nanoseconds> warmup;
  std::optional<std::chrono::nanoseconds> time_limit;
  std::optional<std::chrono::nanoseconds> give_up;
  double give_up_ratio = 0;
  std::optional<std::chrono::nanoseconds> gate_timeout;
  // For a bench that several ranks run together: replaces each value by its maximum over them.
  std::function<void(double* values, size_t count)> reduce;
};

// Work to time. `launch` queues it; `setup`, if given, runs untimed before each sample.
struct Candidate {
  template <class Launch>
  Candidate(std::string its_name, Launch launch, Work per_call = {},
            std::function<void()> its_setup = {})
      : name(std::move(its_name)),
        // The loop is inside, so that a batch costs one indirect call and not one for each launch.
        run([launch = std::move(launch)](uint32_t calls) mutable {
          for (uint32_t call = 0; call < calls; ++call) detail::call_and_keep(launch);
        }),
        work(per_call),
        setup(std::move(its_setup)) {}

  std::string name;
  std::function<void(uint32_t calls)> run;
  Work work;
  std::function<void()> setup;
  // If set, it is called once the first call has ended, and false fails the candidate.
  std::function<bool()> check;
};

namespace detail {

inline std::string lay_out(const gpt_bench_result* results, size_t count, gpt_bench_layout layout) {
  size_t length = 0;
  must(gpt_bench_format(results, count, layout, nullptr, 0, &length));
  std::string text(length, '\0');
  must(gpt_bench_format(results, count, layout, text.data(), length + 1, &length));
  return text;
}

}  // namespace detail

// A candidate's result, with the fields of gpt_bench_result. Their pointers last as long as it
// does.
class Measurement : public gpt_bench_result {
 public:
  Measurement(std::shared_ptr<const detail::Owner<gpt_bench>> bench, size_t candidate)
      : gpt_bench_result(detail::sized<gpt_bench_result>()), bench_(std::move(bench)) {
    detail::must(gpt_bench_get_result(*bench_, candidate, this));
  }

  // The median time of one call, its 95% interval, and the host's cost. NaN if unknown.
  [[nodiscard]] Nanoseconds time() const noexcept { return Nanoseconds(ns); }
  [[nodiscard]] Nanoseconds low() const noexcept { return Nanoseconds(low_ns); }
  [[nodiscard]] Nanoseconds high() const noexcept { return Nanoseconds(high_ns); }
  [[nodiscard]] Nanoseconds host() const noexcept { return Nanoseconds(host_ns); }

  friend std::ostream& operator<<(std::ostream& out, const Measurement& measurement) {
    return out << detail::lay_out(&measurement, 1, GPT_BENCH_AS_TEXT);
  }

 private:
  std::shared_ptr<const detail::Owner<gpt_bench>> bench_;
};

// Lays out measurements, which may come from several benches.
[[nodiscard]] inline std::string format(const std::vector<Measurement>& measurements,
                                        gpt_bench_layout layout) {
  const std::vector<gpt_bench_result> results(measurements.begin(), measurements.end());
  return detail::lay_out(results.data(), results.size(), layout);
}

// Writes measurements as JSON, as gpt_bench_save does.
inline void save(const std::vector<Measurement>& measurements, const std::filesystem::path& path) {
  const std::vector<gpt_bench_result> results(measurements.begin(), measurements.end());
  detail::must(gpt_bench_save(results.data(), results.size(), detail::utf8(path).c_str()));
}

// The measurements of a comparison, in the order of its candidates. It prints as a table.
struct Ranking : std::vector<Measurement> {
  using vector::operator[];

  // Those of a bench that is done.
  [[nodiscard]] static Ranking of(detail::Owner<gpt_bench> bench) {
    const auto shared = std::make_shared<const detail::Owner<gpt_bench>>(std::move(bench));
    size_t count = 0;
    detail::must(gpt_bench_count(*shared, &count));
    Ranking ranking;
    for (size_t index = 0; index < count; ++index) ranking.emplace_back(shared, index);
    return ranking;
  }

  // Reads a file of saved results, or a folder of them.
  [[nodiscard]] static Ranking load(const std::filesystem::path& path) {
    gpt_bench handle{};
    detail::must(gpt_bench_load(detail::utf8(path).c_str(), &handle));
    return of(detail::Owner<gpt_bench>(handle));
  }

  // The fastest. Throws, with the reason, if none can be named.
  [[nodiscard]] Measurement best() const {
    const std::vector<gpt_bench_result> results(begin(), end());
    size_t index = 0;
    detail::must(gpt_bench_best(results.data(), results.size(), &index));
    return at(index);
  }

  [[nodiscard]] const Measurement& operator[](std::string_view name) const {
    for (const Measurement& measurement : *this) {
      if (measurement.name == name) return measurement;
    }
    throw std::out_of_range("no candidate is named \"" + std::string(name) + '"');
  }

  friend std::ostream& operator<<(std::ostream& out, const Ranking& ranking) {
    return out << format(ranking, GPT_BENCH_AS_COMPARISON);
  }
};

namespace detail {

inline gpt_bench_options to_c(const BenchOptions& options) {
  auto raw = sized<gpt_bench_options>();
  const auto set = [&](const char* name, const auto& given) {
    if (given) must(gpt_bench_set_number(&raw, name, static_cast<double>(*given)));
  };
  const auto set_time = [&](const char* name, std::optional<std::chrono::nanoseconds> given) {
    if (given) set(name, std::optional(given->count()));
  };
  raw.cache = options.cache;
  raw.samples = options.samples;
  raw.batch = options.batch;
  set("seed", options.seed);
  raw.precision = options.precision;
  set("tolerance", options.tolerance);
  set_time("warmup_ns", options.warmup);
  set_time("time_limit_ns", options.time_limit);
  set_time("give_up_ns", options.give_up);
  raw.give_up_ratio = options.give_up_ratio;
  set_time("gate_timeout_ns", options.gate_timeout);
  raw.collective = options.reduce ? 1 : 0;
  return raw;
}

// The caller's loop of a bench. It outlasts a failed candidate, which keeps other ranks in step.
class BenchLoop {
 public:
  BenchLoop(gpt_timer timer, const std::vector<Candidate>& candidates, const BenchOptions& options,
            gpt_bench_goal goal = GPT_GOAL_VERDICTS)
      : candidates_(candidates), options_(options) {
    gpt_bench_options raw = to_c(options);
    raw.goal = goal;
    raw.on_error = GPT_ON_ERROR_RECORD;
    gpt_bench handle{};
    must(gpt_bench_create(timer, &raw, &handle));
    bench_ = Owner<gpt_bench>(handle);
    for (const Candidate& each : candidates) {
      const gpt_bench_candidate added{sizeof added,    each.name.c_str(),  each.work.bytes,
                                      each.work.flops, each.setup ? 1 : 0, each.check ? 1 : 0};
      must(gpt_bench_add_candidate(handle, &added));
    }
  }

  Ranking run() {
    for (auto step = sized<gpt_bench_step>();;) {
      must(gpt_bench_next(bench_, &step));
      if (step.action == GPT_BENCH_DONE) return Ranking::of(std::move(bench_));
      if (step.action == GPT_BENCH_REDUCE) {
        options_.reduce(step.values, step.value_count);
      } else if (step.action == GPT_BENCH_CHECK) {
        check(candidates_[step.candidate]);
      } else {
        take_sample(candidates_[step.candidate], step.calls);
      }
    }
  }

  [[nodiscard]] std::exception_ptr last_thrown() const noexcept { return thrown_; }

 private:
  void take_sample(const Candidate& candidate, uint32_t calls) {
    if (candidate.setup && !returns(candidate.setup)) return;
    must(gpt_bench_start(bench_));
    if (returns([&] { candidate.run(calls); })) must(gpt_bench_stop(bench_));
  }

  void check(const Candidate& candidate) {
    bool right = true;
    if (returns([&] { right = candidate.check(); }) && !right) {
      must(gpt_bench_fail(bench_, "its result is wrong"));
    }
  }

  template <class Function>
  bool returns(const Function& function) {
    try {
      function();
      return true;
    } catch (const std::exception& error) {
      thrown_ = std::current_exception();
      must(gpt_bench_fail(bench_, error.what()));
      return false;
    }
  }

  const std::vector<Candidate>& candidates_;
  const BenchOptions& options_;
  Owner<gpt_bench> bench_;
  std::exception_ptr thrown_;
};

}  // namespace detail

// Times the candidates in shuffled rounds, and judges each against the first. One that throws a
// std::exception gets GPT_VERDICT_FAILED, and the others go on.
[[nodiscard]] inline Ranking compare(gpt_timer timer, const std::vector<Candidate>& candidates,
                                     const BenchOptions& options = {}) {
  return detail::BenchLoop(timer, candidates, options).run();
}

// As `compare`, but drops each candidate as soon as it cannot win, so only `best()` is certain.
[[nodiscard]] inline Ranking fastest(gpt_timer timer, const std::vector<Candidate>& candidates,
                                     const BenchOptions& options = {}) {
  return detail::BenchLoop(timer, candidates, options, GPT_GOAL_FASTEST).run();
}

// Times one candidate. Whatever it throws comes out unchanged, with the stream free again.
[[nodiscard]] inline Measurement bench(gpt_timer timer, Candidate candidate,
                                       const BenchOptions& options = {}) {
  std::vector<Candidate> only;
  only.push_back(std::move(candidate));
  detail::BenchLoop loop(timer, only, options);
  Measurement measurement = loop.run().front();
  if (loop.last_thrown()) std::rethrow_exception(loop.last_thrown());
  if (measurement.verdict == GPT_VERDICT_FAILED) {
    throw Error(GPT_ERROR_WORK_FAILED, measurement.error);
  }
  return measurement;
}

template <class Launch, class = std::invoke_result_t<Launch&>>
[[nodiscard]] Measurement bench(gpt_timer timer, Launch&& launch,
                                const BenchOptions& options = {}) {
  return bench(timer, Candidate("bench", std::ref(launch)), options);
}

// A regression test's failure. Its message ends with the comparison's table.
struct AssertionFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

namespace detail {

inline Ranking judged(Ranking ranking, gpt_bench_claim claim) {
  auto ruling = sized<gpt_bench_ruling>();
  must(gpt_bench_judge(&ranking.back(), &ranking.front(), claim, &ruling));
  const std::string message = ruling.reason + ('\n' + format(ranking, GPT_BENCH_AS_COMPARISON));
  if (ruling.passed == 0) throw AssertionFailure(message);
  if (ruling.reason[0] != '\0') std::fputs(("gputimer: " + message).c_str(), stderr);
  return ranking;
}

}  // namespace detail

// Regression tests, by the rules of gpt_bench_judge. A doubt about a pass goes to stderr.
inline Ranking assert_not_slower(gpt_timer timer, const Candidate& candidate,
                                 const Candidate& baseline, const BenchOptions& options = {}) {
  return detail::judged(compare(timer, {baseline, candidate}, options), GPT_CLAIM_NOT_SLOWER);
}

inline Ranking assert_faster(gpt_timer timer, const Candidate& candidate, const Candidate& baseline,
                             const BenchOptions& options = {}) {
  return detail::judged(compare(timer, {baseline, candidate}, options), GPT_CLAIM_FASTER);
}

}  // namespace gputimer

#endif
