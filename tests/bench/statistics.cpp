#include "core/bench/statistics.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <numeric>

#include "tests/bench/synthetic.hpp"

using namespace gpt::bench;
using synthetic::World;

namespace {

std::vector<double> one_to(size_t count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

template <class Draw>
std::vector<double> drawn(size_t count, Draw draw) {
  std::vector<double> values(count);
  for (double& value : values) value = draw();
  return values;
}

}  // namespace

TEST_CASE("the interval's ends are the order statistics of the sign test's tables") {
  struct Row {
    size_t count;
    double confidence;
    double low;
  };
  for (const Row row : {Row{6, 0.95, 1}, Row{9, 0.95, 2}, Row{20, 0.95, 6}, Row{100, 0.95, 40},
                        Row{8, 0.99, 1}, Row{20, 0.99, 4}, Row{100, 0.99, 37},
                        Row{10'000, 0.95, 4902}, Row{1, 0.95, 1}, Row{2, 0.99, 1}}) {
    CAPTURE(row.count, row.confidence);
    const Estimate estimate = estimate_median(one_to(row.count), row.confidence);
    const auto count = static_cast<double>(row.count);
    CHECK(estimate.value == (count + 1) / 2);
    CHECK(estimate.low == row.low);
    CHECK(estimate.high == count + 1 - row.low);
  }
  CHECK(std::isnan(estimate_median({}, 0.95).value));
}

TEST_CASE("a trend has the size and sign of the change") {
  const Trend falling = trend_of(one_to(99));
  CHECK(falling.change == (17.0 - 83.0) / 50);
  CHECK(falling.agreement == 1);
  CHECK(falling.significance > 6);
  CHECK(trend_of(std::vector<double>(99, 5)).significance == 0);
  CHECK(trend_of(one_to(5)).significance == 0);
}

TEST_CASE("two modes are told from a long tail, a wide spread and a few outliers") {
  World world;
  int found = 0;
  int imagined = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const auto mixed = [&](double share) {
      return drawn(100, [&] { return world.noisy(world.chance(share) ? 130 : 100, 0.01); });
    };
    found += has_two_modes(mixed(0.35), 5);
    imagined += has_two_modes(mixed(0.04), 5);
    imagined += has_two_modes(drawn(100, [&] { return world.noisy(100, 0.1); }), 5);
    imagined += has_two_modes(drawn(100, [&] { return 100 + world.noisy(5, 1.5); }), 5);
  }
  CHECK(found == 100);
  CHECK(imagined <= 3);
}
