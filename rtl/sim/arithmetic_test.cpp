// The adder and the multiplier against the host's, bit for bit.
#include <Arithmetic32.h>
#include <Arithmetic64.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <deque>
#include <random>

namespace {

constexpr std::size_t cycles_of_the_units = 4;
constexpr int random_pairs = 1'000'000;

template <class Float>
Float without_subnormals(Float value) {
  return std::abs(value) < std::numeric_limits<Float>::min() ? std::copysign(Float{0}, value) : value;
}

/// The units round before they flush, as if the exponent had no limit. So a product that the host rounds up to the
/// least normal number from further below is zero.
template <class Float>
Float product_of(Float a, Float b) {
  constexpr Float least = std::numeric_limits<Float>::min();
  const Float product = a * b;
  const bool is_tiny =
      std::abs(product) == least && std::abs(std::abs(a) < std::abs(b) ? 4 * a * b : 4 * b * a) < 4 * least;
  return is_tiny ? 0 * product : without_subnormals(product);
}

template <class Model, class Float, class Bits>
void expect_as_the_host() {
  using Limits = std::numeric_limits<Float>;
  std::mt19937_64 random(1);
  Model units;
  std::deque<std::pair<Float, Float>> in_flight;
  const auto is = [](Bits got, Float wanted) {
    return std::isnan(wanted) ? std::isnan(std::bit_cast<Float>(got)) : got == std::bit_cast<Bits>(wanted);
  };
  const auto give = [&](Float a, Float b) {
    units.a = std::bit_cast<Bits>(a);
    units.b = std::bit_cast<Bits>(b);
    for (units.enable = 0; units.enable == 0;) {
      units.enable = random() % 8 != 0;
      for (const int level : {0, 1}) {
        units.clock = level;
        units.eval();
      }
    }
    in_flight.emplace_back(without_subnormals(a), without_subnormals(b));
    if (in_flight.size() < cycles_of_the_units) return;
    const auto [x, y] = in_flight.front();
    in_flight.pop_front();
    ASSERT_TRUE(is(units.sum, without_subnormals(x + y))) << std::hexfloat << x << " + " << y;
    ASSERT_TRUE(is(units.product, product_of(x, y))) << std::hexfloat << x << " * " << y;
  };

  std::vector<Float> edges;
  for (const Float edge : {Float{0}, Limits::denorm_min(), Limits::min(), Limits::epsilon() / 2, Float{1}, Float{2},
                           Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    for (const Float near : {edge, std::nextafter(edge, Float{0}), std::nextafter(edge, Limits::max())})
      edges.insert(edges.end(), {near, -near});
  }
  for (const Float a : edges) {
    for (const Float b : edges) give(a, b);
  }
  // Short fractions make ties, and near exponents cancellation.
  const auto any = [&] {
    return std::bit_cast<Float>(
        static_cast<Bits>(random() & ~std::uint64_t{0} << random() % 2 * (random() % Limits::digits)));
  };
  for (int i = 0; i < random_pairs && !::testing::Test::HasFailure(); ++i) {
    const Float a = any();
    int unused = 0;
    const Float like_a = std::ldexp(std::frexp(any(), &unused),
                                    std::clamp(std::ilogb(a), -2000, 2000) + static_cast<int>(random() % 64) - 4);
    const auto almost_opposite = std::bit_cast<Float>(static_cast<Bits>(std::bit_cast<Bits>(-a) + random() % 1024));
    give(a, std::array{any(), like_a, almost_opposite}[i % 3]);
  }
}

TEST(Arithmetic, IsTheHostsInSinglePrecision) { expect_as_the_host<Arithmetic32, float, std::uint32_t>(); }
TEST(Arithmetic, IsTheHostsInDoublePrecision) { expect_as_the_host<Arithmetic64, double, std::uint64_t>(); }

}  // namespace
