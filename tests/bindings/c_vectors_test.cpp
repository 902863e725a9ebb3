#include <twill/tests/bindings/c_arrays.hpp>

namespace twill::test {
namespace {

template <class T>
class CVectors : public testing::Test {};
TYPED_TEST_SUITE(CVectors, Scalars, );

TYPED_TEST(CVectors, AKroneckerProductMatchesItsDefinition) {
  using T = TypeParam;
  const CWorld c;
  const std::int64_t rows[] = {3, 5};
  const std::int64_t columns[] = {4, 2};
  const Table first(3, 4, random_entries<T>(1));
  const Table second(5, 2, random_entries<T>(2));
  const Table x(8, 1, random_entries<T>(3));
  const Table expected = Table(15, 8, [&](Index i, Index j) { return first(i / 5, j / 2) * second(i % 5, j % 2); }) * x;
  std::vector<T> entries;
  for (const Table* factor : {&first, &second}) {
    std::transform(factor->entries.begin(), factor->entries.end(), std::back_inserter(entries), rounded_to<T>);
  }
  for (const int memory : {TWILL_HOST, TWILL_DEVICE}) {
    Owned<twill_kronecker_s> product(twill_kronecker_destroy);
    EXPECT_OK(twill_kronecker_create(c.context, c_type<T>, memory, 2, rows, columns, entries.data(), &product.handle));
    std::int64_t x_size = 0;
    std::int64_t y_size = 0;
    EXPECT_OK(twill_kronecker_local_size(product, &x_size, &y_size));
    std::vector<std::int64_t> x_indices(x_size);
    std::vector<std::int64_t> y_indices(y_size);
    EXPECT_OK(twill_kronecker_indices(product, x_indices.data(), y_indices.data()));
    std::vector<T> own(x_size);
    for (Index i = 0; i < x_size; ++i) own[i] = rounded_to<T>(x(x_indices[i], 0));
    CArray<T> input(own, memory);
    CArray<T> output(std::vector<T>(y_size, T(1)), memory);
    EXPECT_OK(twill_kronecker_apply(product, {2, 0}, input.data(), {3, 0}, output.data()));
    const std::vector<T> y = output.values();
    for (Index i = 0; i < y_size; ++i)
      EXPECT_LE(std::abs(exact(y[i]) - 2.0 * expected(y_indices[i], 0) - 3.0), 50 * epsilon_of<T>);
    MPI_Allreduce(MPI_IN_PLACE, &y_size, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(y_size, 15);
    EXPECT_STATUS(twill_kronecker_apply(product, {1, 0}, nullptr, {0, 0}, output.data()), TWILL_BAD_INPUT, "x is NULL");
  }
}

TYPED_TEST(CVectors, AHaloFillsTheGhostsAndNothingElse) {
  using T = TypeParam;
  const CWorld c;
  const std::int64_t shape[] = {6L * c.ranks, 5};
  const std::int64_t first[] = {6L * c.rank, 0};
  const std::int64_t count[] = {6, 5};
  const std::int64_t width[] = {2, 1};
  const int periodic[] = {1, 0};
  for (const int memory : {TWILL_HOST, TWILL_DEVICE}) {
    for (const char order : {'C', 'F'}) {
      const auto place = [&](Index i, Index j, Index k) {
        return order == 'C' ? (i * 7 + j) * 2 + k : (k * 7 + j) * 10 + i;
      };
      std::vector<T> before(140, T(-1));
      std::vector<T> after = before;
      for (Index n = 0; n < 100; ++n) {
        const Index i = n % 10;
        const Index at = place(i, n / 10 % 5 + 1, n / 50);
        const Index label = (first[0] + i - 2 + shape[0]) % shape[0] * 10 + n / 10;
        after[at] = static_cast<Real<T>>(label);
        if (i >= 2 && i < 8) before[at] = after[at];
      }
      Owned<twill_halo_s> halo(twill_halo_destroy);
      EXPECT_OK(twill_halo_create(c.context, c_type<T>, memory, order, 2, shape, first, count, width, periodic, 1, 2,
                                  &halo.handle));
      CArray<T> field(before, memory);
      EXPECT_OK(twill_halo_begin(halo, field.data()));
      // A point that fills no ghost may change meanwhile.
      if (memory == TWILL_HOST) field.data()[place(4, 3, 1)] = after[place(4, 3, 1)] = T(999);
      EXPECT_OK(twill_halo_finish(halo, field.data()));
      EXPECT_TRUE(field.values() == after);
      EXPECT_STATUS(twill_halo_finish(halo, field.data()), TWILL_BAD_INPUT, "no exchange has begun");
      EXPECT_STATUS(twill_halo_exchange(halo, c.rank == 0 ? nullptr : field.data()), TWILL_BAD_INPUT, "NULL on rank 0");
    }
  }
}

/// A diagonal system of 20 entries on each rank but the second, which has none.
struct DiagonalSystem {
  static int apply(const void* x, void* y, void* self) { return static_cast<DiagonalSystem*>(self)->scale(x, y, 1); }
  static int invert(const void* x, void* y, void* self) { return static_cast<DiagonalSystem*>(self)->scale(x, y, -1); }
  static int watch(std::int64_t iteration, double /*residual*/, void* self) {
    return iteration == static_cast<DiagonalSystem*>(self)->last_iteration ? 9 : 0;
  }

  int scale(const void* x, void* y, int power) {
    const detail::Place place = memory == TWILL_DEVICE ? detail::place_of<MemorySpace> : detail::Place::host;
    std::vector<double> values(size);
    detail::copy_bytes(values.data(), detail::Place::host, x, place, size * sizeof(double));
    for (Index i = 0; i < size; ++i) values[i] *= std::pow(static_cast<double>(i + 1), power);
    detail::copy_bytes(y, place, values.data(), detail::Place::host, size * sizeof(double));
    return ++calls == failing_call ? 7 : 0;
  }

  int solve(const CWorld& c, twill_apply_callback precondition, twill_progress_callback progress, Index limit = 0) {
    CArray<double> b(std::vector<double>(size, 1), memory);
    CArray<double> x(std::vector<double>(size, 0), memory);
    calls = 0;
    const int status = twill_cg(c.context, TWILL_DOUBLE, memory, size, apply, precondition, progress, this, b.data(),
                                x.data(), 1e-12, limit, &iterations, &residual);
    solution = x.values();
    return status;
  }

  int memory;
  Index size;
  int calls = 0;
  int failing_call = -1;
  std::int64_t last_iteration = -1;
  std::int64_t iterations = 0;
  double residual = 0;
  std::vector<double> solution = {};
};

TEST(CConjugateGradients, SolveStopAndCancel) {
  const CWorld c;
  for (const int memory : {TWILL_HOST, TWILL_DEVICE}) {
    DiagonalSystem system{memory, c.rank == 1 ? 0 : 20};
    for (const twill_apply_callback precondition : {twill_apply_callback{}, DiagonalSystem::invert}) {
      EXPECT_OK(system.solve(c, precondition, nullptr));
      for (Index i = 0; i < system.size; ++i) EXPECT_NEAR(system.solution[i], 1 / static_cast<double>(i + 1), 1e-11);
      EXPECT_LE(system.iterations, precondition != nullptr ? 1 : 24);
      EXPECT_LE(system.residual, 1e-12);
    }

    EXPECT_STATUS(system.solve(c, nullptr, nullptr, 3), TWILL_NOT_CONVERGED, "max-iterations after 3 iterations");
    const std::vector<double> third_iterate = system.solution;
    system.last_iteration = 3;
    EXPECT_STATUS(system.solve(c, nullptr, c.rank == 0 ? DiagonalSystem::watch : nullptr), TWILL_CANCELLED,
                  "returned 9 on rank 0");
    EXPECT_EQ(system.iterations, 3);
    EXPECT_EQ(system.solution, third_iterate);

    if (c.rank == c.ranks - 1) system.failing_call = 4;
    EXPECT_STATUS(system.solve(c, nullptr, nullptr), TWILL_CANCELLED,
                  "returned 7 on rank " + std::to_string(c.ranks - 1));
    EXPECT_EQ(system.calls, 4);
    EXPECT_EQ(system.solution, third_iterate);
  }
}

}  // namespace
}  // namespace twill::test
