#include <limits>
#include <twill/algorithms/eigen/detail/bisection.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/pack.hpp>
#include <twill/core/pack_math.hpp>

namespace twill::detail::eigen {
namespace {

/// An item is several packs of eigenvalues, whose divisions overlap. All halve the same first interval, so the results
/// come out in order, and one that has few binary digits is met exactly.
struct Bisection {
  using P = Pack<double>;
  static constexpr int packs = Machine::packs_in_flight * 3 / 2;
  static constexpr Index per_item = Index{packs} * P::width;
  static constexpr int steps = std::numeric_limits<double>::digits + 2;
  /// Taken off every pivot, so that one that would be 0 counts as negative and can divide. No entry has these digits.
  static constexpr double nudge = 0x1.3c6ef372fe94fp-333;

  Index n;
  const double* diagonal;
  const double* off_diagonal;
  /// A power of two beyond every eigenvalue's size.
  double bound;
  Index first;
  Index count;
  double* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    P upper[packs];
    for (P& pack : upper) pack = P(bound);
    double step = bound;
    for (int done = 0; done < steps; ++done, step /= 2) {
      P trial[packs];
      P at_most[packs];
      for (int t = 0; t < packs; ++t) trial[t] = upper[t] - P(step);
      count_up_to(trial, at_most);
      for (int t = 0; t < packs; ++t) {
        upper[t] = select(P::iota(first + item * per_item + Index{t} * P::width) < at_most[t], trial[t], upper[t]);
      }
    }
    for (int i = 0; i < per_item && item * per_item + i < count; ++i) {
      values[item * per_item + i] = upper[i / P::width][i % P::width];
    }
  }

  /// Sturm's count: T - x has a negative pivot for each eigenvalue up to x. Divisions bound its speed, so two rows
  /// share one: the first one's pivot is only formed times the pivot before it.
  KOKKOS_FORCEINLINE_FUNCTION void count_up_to(const P (&x)[packs], P (&counts)[packs]) const {
    const P least = P(nudge);
    P pivots[packs];
    TWILL_UNROLL
    for (int t = 0; t < packs; ++t) {
      pivots[t] = n % 2 == 1 ? diagonal[0] - x[t] - least : P(1);
      counts[t] = select(pivots[t] < 0, P(1), P(0));
    }
    for (Index i = n % 2; i < n; i += 2) {
      const P first_square = -off_diagonal[i] * off_diagonal[i];
      const P second_square = -off_diagonal[i + 1] * off_diagonal[i + 1];
      TWILL_UNROLL
      for (int t = 0; t < packs; ++t) {
        const P product = fma(-least, pivots[t], fma(diagonal[i] - x[t], pivots[t], first_square));
        const P inverse = pivots[t] / product;
        pivots[t] = fma(second_square, inverse, diagonal[i + 1] - x[t]) - least;
        counts[t] += select(inverse < 0, P(1), P(0)) + select(pivots[t] < 0, P(1), P(0));
      }
    }
  }
};

}  // namespace

Index count_up_to(const Tridiagonal& matrix, double x) {
  const double bound = 2 * matrix.norm();
  const Bisection on_host{matrix.n, matrix.diagonal.host(), matrix.off_diagonal.host(), bound, 0, 0, nullptr};
  Bisection::P shifts[Bisection::packs];
  Bisection::P counts[Bisection::packs];
  std::fill_n(shifts, Bisection::packs, std::clamp(x, -bound, bound));
  on_host.count_up_to(shifts, counts);
  return static_cast<Index>(counts[0][0]);
}

Mirrored<double> bisect(const TridiagonalProblem& problem) {
  const Tridiagonal& matrix = problem.matrix;
  Mirrored<double> values(problem.workspace, problem.count);
  const Index start = problem.my_start(problem.count);
  const Index share = problem.my_share(problem.count);
  scale(LocalMatrix<double>(values.device(), problem.count, 1), 0);
  for_each_index("twill::eigen::bisection", divide_up(share, Bisection::per_item),
                 Bisection{matrix.n, matrix.diagonal.device(), matrix.off_diagonal.device(),
                           std::ldexp(2.0, std::ilogb(matrix.norm() * 1.001)), problem.first + start, share,
                           values.device() + start});
  sum_over_ranks(problem.ranks, values.device(), problem.count);
  values.download();
  return values;
}

}  // namespace twill::detail::eigen
