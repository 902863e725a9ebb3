#pragma once

#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/tests/eigen/accuracy.hpp>
#include <twill/tests/support/host_algebra.hpp>

// Hermitian and generalized problems of any scalar type, judged by their definition and by LAPACK's eigenvalues.
namespace twill::test {

inline const std::vector<ReductionStages> both_reductions{ReductionStages::one, ReductionStages::two};

/// Q·diag(values)·Qᴴ for a product Q of a few random reflectors.
template <class T>
Table hermitian_with(const std::vector<double>& values, std::uint64_t seed = 1) {
  Table a = diagonal_table(values);
  for (int turn = 0; turn < 3; ++turn) {
    const Table x(a.rows, 1, random_entries<T>(seed + turn));
    const Table v = Exact(std::sqrt(2) / x.norm()) * x;
    a = a - v * (v.adjoint() * a);
    a = a - (a * v) * v.adjoint();
  }
  return hermitian<T>(a.rows, a);
}

struct Pencil {
  Table a;
  Table s = identity(a.rows);
  /// Of S, whose largest eigenvalue is about 1.
  double condition = 1;
};

/// The values are LAPACK's from the report's first index on, and the same on every rank. ‖AZ − SZΛ‖/(‖A‖·‖Z‖₂) and
/// ‖ZᴴSZ − I‖ are below 10·n·ε by divide and conquer, and 100·n·ε otherwise. All three limits scale with S's condition.
template <class T>
void expect_like_lapack(const Pencil& pencil, const Eigenpairs<T>& pairs, bool has_vectors = true) {
  const Index count = pairs.report.count;
  const auto n = static_cast<double>(pencil.a.rows);
  const std::vector<double> found(pairs.values.data(), pairs.values.data() + count);
  std::vector<double> first_ranks = found;
  MPI_Bcast(first_ranks.data(), static_cast<int>(count), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  EXPECT_EQ(found, first_ranks);
  const Table z = table_of(pairs.vectors.window(0, 0, pencil.a.rows, has_vectors ? count : 0));
  if (world().rank() != 0 || count == 0) return;

  const std::vector<double> all = lapack_values(pencil.a, pencil.s);
  const double largest = std::max(std::abs(all.front()), std::abs(all.back()));
  const double rounding = epsilon_of<T> * pencil.condition;
  const auto first = all.begin() + pairs.report.first_index;
  EXPECT_THAT(
      found, testing::Pointwise(testing::DoubleNear((16 + n) * rounding * largest), std::vector(first, first + count)));
  if (!has_vectors) return;
  const double limit = (pairs.report.tridiagonal == TridiagonalSolver::divide ? 10 : 100) * n * rounding;
  const Table weighted = pencil.s * z;
  EXPECT_LE((pencil.a * z - weighted * diagonal_table(found)).norm(),
            limit * pencil.a.norm() * std::sqrt(pencil.condition));
  EXPECT_LE((z.adjoint() * weighted - identity(count)).norm(), limit);
}

template <class T>
Matrix<T> stored_triangle(const Table& from, const Grid& grid, Triangle triangle = Triangle::lower) {
  Matrix<T> matrix(grid, from.rows, from.rows);
  write_triangle(from, triangle, matrix);
  return matrix;
}

/// Any solver, reduction, triangle and range of indices.
inline EighOptions random_options(Dice& dice, Index n) {
  EighOptions options = by(dice.one_of(every_solver));
  options.stages = dice.one_of(both_reductions);
  options.triangle = dice.coin() ? Triangle::lower : Triangle::upper;
  options.first_index = dice.coin() ? 0 : dice.between(0, n);
  if (dice.coin()) options.count = dice.between(0, n - options.first_index);
  options.panel_width = dice.one_of<Index>({0, 1, 5, 16});
  options.reflector_block = dice.one_of<Index>({0, 7, 1000});
  return options;
}

}  // namespace twill::test
