#include <complex>
#include <random>
#include <twill/tests/core/on_packs.hpp>

// The reference is the C library in long double.
namespace twill::test {
namespace {

template <class T>
struct PackMath : testing::Test {
  std::mt19937_64 bits{1};

  T uniform(double least, double most) { return static_cast<T>(std::uniform_real_distribution(least, most)(bits)); }

  /// In units in the last place.
  static long double worst_error(const std::vector<T>& x, const std::vector<T>& found,
                                 long double (*exact)(long double)) {
    using Range = std::numeric_limits<T>;
    long double worst = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const long double wanted = exact(x[i]);
      const long double unit =
          std::ldexp(1.0L, std::max(std::ilogb(wanted), Range::min_exponent - 1) + 1 - Range::digits);
      const long double error = std::abs(found[i] - wanted) / unit;
      if (std::isnan(error) || error > worst) worst = error;
    }
    return worst;
  }
};
using MathTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(PackMath, MathTypes, );

struct RealFunctions {
  static constexpr int count = 6;

  template <class P>
  KOKKOS_INLINE_FUNCTION void operator()(const P& positive, const P& exponent, P* results) const {
    const P exponents[] = {exponent};
    P powers[1];
    fast_exp2(exponents, powers);
    const P all[] = {sqrt(positive), rsqrt(positive), log(positive),
                     exp(exponent),  powers[0],       fma(positive, positive, -(exponent))};
    for (int k = 0; k < count; ++k) results[k] = all[k];
  }
};

TYPED_TEST(PackMath, IsAsAccurateAsItSays) {
  using T = TypeParam;
  using Range = std::numeric_limits<T>;
  std::vector<T> positive;
  std::vector<T> exponent;
  const double widest = std::log(Range::max()) - 2;
  for (int i = 0; i < 20000; ++i) {
    // Over the whole range, and near 1, where a logarithm cancels.
    positive.push_back(std::exp(this->uniform(-widest, widest) / T(i % 2 == 0 ? 1 : 500)));
    exponent.push_back(this->uniform(-widest, widest) / T(i % 2 == 0 ? 1 : 100));
  }
  const auto found = on_packs<RealFunctions>(positive, exponent);
  EXPECT_LE(this->worst_error(positive, found[0], sqrtl), detail::on_gpu ? 3 : 0.501);
  EXPECT_LE(this->worst_error(positive, found[1], [](long double x) { return 1 / std::sqrt(x); }), 5);
  EXPECT_LE(this->worst_error(positive, found[2], logl), 3);
  EXPECT_LE(this->worst_error(exponent, found[3], expl), 3);
  EXPECT_LE(this->worst_error(exponent, found[4], exp2l), 3);
}

TYPED_TEST(PackMath, MeetsTheEndsOfTheRange) {
  using T = TypeParam;
  using Range = std::numeric_limits<T>;
  const std::vector<T> special{
      0, 1, -1, Range::infinity(), -Range::infinity(), Range::quiet_NaN(), Range::max(), -Range::max()};
  const auto found = on_packs<RealFunctions>(special, special);
  const auto expect_like = [](T value, T wanted) {
    EXPECT_TRUE(value == wanted || (std::isnan(value) && std::isnan(wanted)) ||
                std::abs(value / wanted - 1) < 4 * Range::epsilon())
        << value << " for " << wanted;
  };
  for (std::size_t i = 0; i < special.size(); ++i) {
    expect_like(found[0][i], std::sqrt(special[i]));
    expect_like(found[2][i], std::log(special[i]));
    expect_like(found[3][i], std::exp(special[i]));
  }

  const std::vector<T> subnormal{Range::denorm_min(), Range::min() / 3, Range::min()};
  const std::vector<T> extreme{std::log(Range::min()) - 3, std::log(Range::denorm_min()) + 1,
                               std::log(Range::max()) - T(0.01)};
  const auto ends = on_packs<RealFunctions>(subnormal, extreme);
  EXPECT_LE(this->worst_error(subnormal, ends[2], logl), 3);
  EXPECT_LE(this->worst_error(extreme, ends[3], expl), 3);
}

TYPED_TEST(PackMath, FusesAMultiplyAndAnAddWhereTheProcessorCan) {
  using T = TypeParam;
  const T epsilon = std::numeric_limits<T>::epsilon();
  const T found = on_packs<RealFunctions, T>({1 + epsilon}, {1 + 2 * epsilon})[5][0];
  EXPECT_EQ(found, detail::has_scalar_fma ? epsilon * epsilon : 0);
}

struct ComplexFunctions {
  static constexpr int count = 6;

  template <class P>
  KOKKOS_INLINE_FUNCTION void operator()(const P& any_size, const P& moderate, P* results) const {
    const P all[] = {P(abs(any_size), 0), sqrt(any_size),      log(any_size),
                     exp(moderate),       moderate / any_size, moderate.imag() * moderate / moderate.real()};
    for (int k = 0; k < count; ++k) results[k] = all[k];
  }
};

TYPED_TEST(PackMath, IsAsAccurateForComplexNumbers) {
  using T = TypeParam;
  using Z = Kokkos::complex<T>;
  // Their squares overflow and underflow.
  const double widest = 0.8 * std::log(std::numeric_limits<T>::max());
  std::vector<Z> any_size{{-4, 0}, {-4, T(-0.0)}, {0, 2}};
  std::vector<Z> moderate(any_size.size(), Z(1, 1));
  for (int i = 0; i < 2000; ++i) {
    any_size.push_back(Z(this->uniform(-1, 1), this->uniform(-1, 1)) * std::exp(this->uniform(-widest, widest)));
    moderate.emplace_back(this->uniform(-9, 9), this->uniform(-9, 9));
  }
  const auto found = on_packs<ComplexFunctions>(any_size, moderate);
  const auto wide = [](const Z& z) { return std::complex<long double>(z.real(), z.imag()); };
  for (std::size_t i = 0; i < any_size.size(); ++i) {
    const auto z = wide(any_size[i]);
    const auto w = wide(moderate[i]);
    const std::complex<long double> wanted[] = {std::abs(z), std::sqrt(z), std::log(z),
                                                std::exp(w), w / z,        w.imag() * w / w.real()};
    for (int k = 0; k < ComplexFunctions::count; ++k) {
      const long double size = std::max(std::abs(wanted[k]), k == 2 ? 1.0L : 0.0L);
      ASSERT_LE(std::abs(wide(found[k][i]) - wanted[k]), 8 * std::numeric_limits<T>::epsilon() * size)
          << "function " << k << " of " << z << " and " << w;
    }
  }
}

}  // namespace
}  // namespace twill::test
