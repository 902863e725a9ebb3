// Twill inside an application that has its own arrays, OpenMP regions and floating-point traps.
#include <cfenv>
#include <twill/core/detail/kokkos_versions.hpp>
#include <twill/tests/support/vectors.hpp>
#include <twill/twill.hpp>

namespace twill::test {
namespace {

template <class T>
class StandardComplex : public testing::Test {
 protected:
  static constexpr Index n = 60;

  /// On a device, unless Kokkos was built without Kokkos_ENABLE_COMPLEX_ALIGN.
  static constexpr bool needs_whole_alignment = detail::least_alignment<T> != alignof(Real<T>);

  /// Aligned only to a part, unless `is_aligned`.
  std::complex<Real<T>>* new_array(bool is_aligned = needs_whole_alignment) {
    const LocalMatrix<Real<T>>& parts = memory_.emplace_back("parts", 2 * n * n + 1, 1);
    return reinterpret_cast<std::complex<Real<T>>*>(parts.data() + (is_aligned ? 0 : 1));
  }

 private:
  std::vector<LocalMatrix<Real<T>>> memory_;
};
using ComplexScalars = testing::Types<Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(StandardComplex, ComplexScalars);

TYPED_TEST(StandardComplex, ServesAsAMatrixAtItsOwnAlignment) {
  using T = TypeParam;
  const Index order = this->n;
  const Grid grid(world());
  const auto wrapped = [&] { return Matrix<T>::wrap(grid, order, order, {8, 8}, this->new_array(), order); };
  const Matrix<T> a = wrapped();
  const Matrix<T> b = wrapped();
  const Entries entries = random_entries<T>(1);
  a.fill(RandomEntries<T>(1));
  EXPECT_TRUE(holds(a.clone(), entries));
  redistribute(adjoint(a), b);
  EXPECT_TRUE(holds(b, [&](Index i, Index j) { return std::conj(entries(j, i)); }));
  const Matrix<T> c = wrapped();
  c.fill(Constant<T>{1});
  gemm(1, conjugated(a), transposed(a), 2, c);
  const Entries product = [&](Index i, Index j) {
    Exact sum = 2;
    for (Index k = 0; k < order; ++k) sum += std::conj(entries(i, k)) * entries(j, k);
    return sum;
  };
  EXPECT_TRUE(holds(c, product, 1000 * epsilon_of<T>));
  if (this->needs_whole_alignment) {
    EXPECT_ERROR(Matrix<T>::wrap(grid, order, order, {8, 8}, this->new_array(false), order), "a multiple of");
  }
}

TYPED_TEST(StandardComplex, ServesAsAVectorAtItsOwnAlignment) {
  using T = TypeParam;
  const HostMatrix<T> doubling("doubling", 5, 5);
  for (int i = 0; i < 5; ++i) doubling(i, i) = 2;
  const Kronecker<T> twice(world(), {KroneckerFactor<T>::identity(7), doubling, KroneckerFactor<T>::identity(3)});
  const auto wrapped = [&] { return Vector<T>::wrap(twice.domain(), this->new_array()); };
  const Vector<T> b = wrapped();
  const Vector<T> x = wrapped();
  const Vector<T> diagonal = wrapped();
  const Entries entries = random_entries<T>(1);
  b.fill(RandomEntries<T>(1));
  diagonal.fill(Constant<T>{4});
  EXPECT_TRUE(cg(twice, b, x).converged());
  twice.apply(1, b, 2, x);
  diagonal_operator(diagonal).apply(1, b, 1, x);
  axpby(1, b, 1, x);
  EXPECT_TRUE(holds(
      x, [&](Index i, Index j) { return 8.0 * entries(i, j); }, 100 * epsilon_of<T>));
}

#ifdef _OPENMP
TEST(OpenMpRegion, GivesTheRightResultOrAnError) {
  const Grid grid(world());
  const Matrix<double> a = constant_matrix(grid, 300, 300, 1.0);
  const Matrix<double> c(grid, 300, 300);
  std::vector<std::string> errors;
#pragma omp parallel num_threads(2)
#pragma omp master
  errors = {error_of([&] { a.fill(Constant<double>{2}); }), error_of([&] { gemm(1, a, transposed(a), 0, c); })};
  if (detail::kokkos_loses_nested_teams && !detail::on_gpu) {
    EXPECT_THAT(errors, testing::Each(testing::HasSubstr("inside an OpenMP parallel region")));
  } else {
    EXPECT_TRUE(holds(c, all_equal(1200)));
  }
}
#endif

#ifdef __GLIBC__
TEST(FloatingPointTraps, StayQuietInTheEigensolvers) {
  constexpr Index n = 70;
  const Matrix<double> a = matrix_with<double>(world(), n, n, [](Index i, Index j) {
    return i == j ? 2 : std::abs(i - j) == 1 ? -1 : 0;
  });
  const Eigenvalues<double> values("values", n);
  const Matrix<double> vectors(a.grid(), n, n);
  for (const auto solver : {TridiagonalSolver::mrrr, TridiagonalSolver::divide, TridiagonalSolver::bisection}) {
    EighOptions options;
    options.tridiagonal = solver;
    options.stages = solver == TridiagonalSolver::bisection ? ReductionStages::two : ReductionStages::one;
    // A device's runtime may compile its kernels in the first call.
    eigh(a, values, vectors, options);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    const int traps = fegetexcept();
    eigh(a, values, vectors, options);
    EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), traps);
    for (Index k = 0; k < n; ++k)
      EXPECT_NEAR(values(k), 2 - 2 * std::cos(M_PI * static_cast<double>(k + 1) / (n + 1)), 1e-13);
  }
}
#endif

}  // namespace
}  // namespace twill::test
