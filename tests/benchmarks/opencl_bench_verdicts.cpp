// How often a comparison is right, and how long it takes. The default run is short, and so only a
// rough guide to a rate of 3%: set GPUTIMER_TRIALS to 200 for one that can be quoted.
#include <string>
#include <thread>

#include "tests/benchmarks/harness.hpp"
#include "tests/benchmarks/opencl_trials.hpp"

using namespace benchmark_harness;
using namespace trials;

namespace {

struct Case {
  const char* name;
  // The second kernel's length over the first's.
  double ratio;
  // Spent before the first kernel only, which makes the faster one look slower.
  int64_t host_ns = 0;
  bool busy = false;
};

// Keeps every core busy.
std::vector<std::jthread> start_load() {
  std::vector<std::jthread> threads;
  for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core) {
    threads.emplace_back([](const std::stop_token& token) {
      while (!token.stop_requested()) {
      }
    });
  }
  return threads;
}

gpt_verdict verdict_on(double ratio) {
  return ratio > 1.01 ? GPT_VERDICT_SLOWER : ratio < 0.99 ? GPT_VERDICT_FASTER : GPT_VERDICT_SAME;
}

void measure(Lab& lab, int64_t kernel_ns, const Case& setting) {
  const auto load = setting.busy ? start_load() : std::vector<std::jthread>();
  const Work first = lab.work(static_cast<double>(kernel_ns), setting.host_ns);
  const Work second = lab.work(static_cast<double>(kernel_ns) * setting.ratio);
  const bool identical = setting.ratio == 1;
  const auto counts = [&](gpt_verdict verdict) {
    return verdict == GPT_VERDICT_SLOWER || (identical && verdict == GPT_VERDICT_FASTER);
  };

  const int our_trials = count(10);
  const int their_trials = (our_trials + 4) / 5;
  double our_percent = 0;
  double their_percent = 0;
  std::vector<double> our_ms;
  std::vector<double> their_ms;
  for (int trial = 0; trial < our_trials; ++trial) {
    const Lab::Outcome ours = lab.bench({first, second});
    if (counts(ours.last.verdict)) our_percent += 100.0 / our_trials;
    our_ms.push_back(ours.took_ms);
  }
  for (int trial = 0; trial < their_trials; ++trial) {
    const Lab::Outcome before = lab.event_pairs(first);
    const Lab::Outcome after = lab.event_pairs(second);
    if (counts(verdict_on(after.last.ns / before.last.ns))) their_percent += 100.0 / their_trials;
    their_ms.push_back(before.took_ms + after.took_ms);
  }

  const std::string name =
      std::string(setting.name) + ", " + std::to_string(kernel_ns / us) + " us";
  const std::string rate = name + (identical ? ": a difference claimed" : ": right verdicts");
  print_row(rate.c_str(), our_percent, "the limit", identical ? 3 : 97, "%",
            identical ? "<= 1" : ">= 1");
  print_row(rate.c_str(), our_percent, "event pairs", their_percent, "%", "");
  const std::string time = name + ": time to the verdict";
  if (!setting.busy && setting.host_ns == 0) {
    print_row(time.c_str(), median(our_ms), "the limit", kernel_ns < ms ? 30 : 100, "ms", "<= 1");
  }
  print_row(time.c_str(), median(our_ms), "event pairs", median(their_ms), "ms", "");
}

}  // namespace

int main() {
  constexpr Case cases[] = {{"3% apart", 1.03},
                            {"3% apart with unequal host cost", 1.03, 100 * us},
                            {"3% apart on a busy machine", 1.03, 0, true},
                            {"A against itself", 1}};
  // No rule of the policy was fitted to this kernel.
  Lab lab("chase");
  for (const int64_t kernel_ns : {10 * us, 1 * ms}) {
    for (const Case& setting : cases) measure(lab, kernel_ns, setting);
  }
}
