#include <twill/tests/bindings/drop_in.hpp>

namespace twill::drop_in {
namespace {

template <class T>
struct DropInProblem {
  DropInProblem(const Context& grid, int n, int block)
      : a(grid, {n, n, block, block, 0, 0, 1}, hermitian_entries<T>(1)),
        b(grid, {n, n, block, block, 0, 0, 1}, hermitian_entries<T>(2, 4 * std::sqrt(n))),
        z(grid, {n, n, block, block, 0, 0, 1}, [](int, int) { return T(-55); }) {}

  void solve(const Library& library, Eigensolver<T>& solver, int spare = 0) {
    void* const routine = library.routine<T>(solver.stem);
    solver.query(routine, a, b, z, spare);
    solver.solve(routine, a, b, z);
  }

  Array<T> a;
  Array<T> b;
  Array<T> z;
};

/// By ScaLAPACK's gemm, on the first columns.
template <class T>
Array<T> product_of(char op, const Array<T>& left, const Array<T>& right, int rows, int columns) {
  Array<T> product = right;
  call(scalapack().routine<T>("gemm"), op, 'N', rows, columns, right.descriptor[2], T(1), left, right, T(0), product);
  return product;
}

/// The vectors solve the problem, are independent, and leave Z's other columns alone.
template <class T>
void expect_vectors(const Context& grid, const DropInProblem<T>& given, const Array<T>& z, const Eigensolver<T>& found,
                    int count) {
  const int n = found.n;
  const int block = z.descriptor[4];
  const int type = found.stem == "sygvx" ? found.type : 0;
  const auto times = [&](const Array<T>& left, const Array<T>& right) {
    return product_of('N', left, right, n, count);
  };
  const Array<T> left = type == 2   ? times(given.a, times(given.b, z))
                        : type == 3 ? times(given.b, times(given.a, z))
                                    : times(given.a, z);
  const Array<T> weighted = type == 1 || type == 2 ? times(given.b, z) : z;
  const Array<T> columns(grid, {n, n, block, block, 0, 0, 1}, [](int, int j) { return T(static_cast<RealOf<T>>(j)); });
  const Array<T> rows(grid, {n, n, block, block, 0, 0, 1}, [](int i, int) { return T(static_cast<RealOf<T>>(i)); });
  // For type 3 it is Zᴴ·B⁻¹·Z that is the identity.
  Array<T> image = weighted;
  if (type == 3) {
    Array<T> factor = given.b;
    int info = 0;
    call(scalapack().routine<T>("potrf"), 'L', n, factor, info);
    call(scalapack().routine<T>("potrs"), 'L', n, count, factor, image, info);
  }
  const Array<T> gram = product_of('C', z, image, count, count);
  const double tolerance = (type > 1 ? 4000.0 : 100.0) * n * std::numeric_limits<RealOf<T>>::epsilon();
  int wrong = 0;
  for (std::size_t k = 0; k < z.entries.size(); ++k) {
    const auto i = static_cast<int>(std::real(rows.entries[k]));
    const auto j = static_cast<int>(std::real(columns.entries[k]));
    if (j < 0 || j >= count) {
      wrong += same_bits(z.entries[k], given.z.entries[k]) ? 0 : 1;
      continue;
    }
    wrong += std::abs(left.entries[k] - found.values[j] * (type == 1 ? weighted : z).entries[k]) <= tolerance ? 0 : 1;
    wrong += i >= count || std::abs(gram.entries[k] - T(i == j ? 1 : 0)) <= tolerance ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

template <class T>
void expect_pairs_like_scalapack(const Context& grid, Chooser& choose, const std::string& stem) {
  const int n = choose.between(8, 40);
  const DropInProblem<T> given(grid, n, choose.between(1, 6));
  Eigensolver<T> found(stem, n, grid);
  found.triangle = choose.letter("LU");
  found.job = stem == "syevd" ? 'V' : choose.letter("VVN");
  found.type = choose.between(1, 3);
  const bool has_range = stem != "syev" && stem != "syevd";
  if (has_range) found.range = choose.letter("AIV");
  found.first = choose.between(1, n / 2);
  found.last = choose.between(found.first, n);
  found.low = stem == "sygvx" && found.type > 1 ? -40 : -1.5;
  found.high = -found.low / 2;
  SCOPED_TRACE(testing::Message() << stem << ' ' << found.type << found.job << found.range << found.triangle << n);

  Eigensolver<T> expected = found;
  DropInProblem<T> theirs = given;
  DropInProblem<T> ours = given;
  // On some grids ScaLAPACK needs more than it asks for.
  const int spare = 2000;
  theirs.solve(scalapack(), expected, spare);
  ours.solve(stand_in(), found);
  EXPECT_EQ(found.info, 0);
  EXPECT_EQ(found.work_size, expected.work_size - spare);
  EXPECT_EQ(std::real(found.work[0]), found.work_size);
  EXPECT_EQ(found.values_found, expected.values_found);
  const int count = has_range ? found.values_found : n;
  const double largest = std::max(std::abs(expected.values[0]), std::abs(expected.values[std::max(1, count) - 1]));
  for (int i = 0; i < count; ++i) {
    EXPECT_NEAR(found.values[i], expected.values[i],
                50 * n * (largest + 1) * std::numeric_limits<RealOf<T>>::epsilon());
  }
  expect_like(ours.b, theirs.b, given.b, n);
  if (found.job == 'N') {
    EXPECT_EQ(ours.z.entries, given.z.entries);
    EXPECT_EQ(found.vectors_found, -77);
    return;
  }
  EXPECT_EQ(found.vectors_found, has_range ? count : -77);
  if (stem.back() == 'x') {
    EXPECT_EQ(std::count(found.failures.begin(), found.failures.end(), 0), count);
    EXPECT_EQ(found.clusters[0], 0);
  }
  if (count > 0) expect_vectors(grid, given, ours.z, found, count);
}

template <class T>
class DropInTakesEigenproblems : public testing::Test {};
TYPED_TEST_SUITE(DropInTakesEigenproblems, Precisions, );

TYPED_TEST(DropInTakesEigenproblems, PairsMatchScalapack) {
  on_every_grid(world_size() == 1 ? 8 : 2, [](const Context& grid, Chooser& choose) {
    for (const char* stem : {"syev", "syevd", "syevr", "syevx", "sygvx", "sygvx"}) {
      expect_pairs_like_scalapack<TypeParam>(grid, choose, stem);
    }
  });
}

TYPED_TEST(DropInTakesEigenproblems, AnIndefiniteOverlapNamesItsMinor) {
  using T = TypeParam;
  const Context grid(stand_in(), 1, world_size());
  DropInProblem<T> problem(grid, 12, 2);
  problem.b = Array<T>(grid, {12, 12, 2, 2}, [](int i, int j) { return T(i != j ? 0 : i == 6 ? -1 : 1); });
  Eigensolver<T> solver("sygvx", 12, grid);
  problem.solve(stand_in(), solver);
  EXPECT_EQ(solver.info, 16);
  EXPECT_EQ(solver.failures[0], 7);
}

TEST(DropInTakesSubmatrices, OfAnEigenproblem) {
  const Context grid(stand_in(), world_size(), 1);
  const int n = 20;
  const int top = 3 * world_size();
  const auto second_difference = [](int i, int j) { return i == j ? 2.0 : std::abs(i - j) == 1 ? -1.0 : 0.0; };
  Array<double> a = array_around<double>(grid, {top + n + 2, 6 + n, 3, 3}, top, 6, second_difference);
  Array<double> z = array_around<double>(grid, {top + n + 2, 6 + n, 3, 3}, top, 6, [](int, int) { return -55; });
  Eigensolver<double> solver("syevd", n, grid);
  solver.query(stand_in().routine<double>("syevd"), a, a, z);
  solver.solve(stand_in().routine<double>("syevd"), a, a, z);
  const double angle = M_PI / (n + 1);
  for (int k = 0; k < n; ++k) EXPECT_NEAR(solver.values[k], 2 - 2 * std::cos((k + 1) * angle), 1e-14);
  const Array<double> sizes = array_around<double>(grid, {top + n + 2, 6 + n, 3, 3}, top, 6, [&](int i, int j) {
    return i < n ? std::abs(std::sin((i + 1) * (j + 1) * angle)) * std::sqrt(2.0 / (n + 1)) : -55;
  });
  for (std::size_t k = 0; k < z.entries.size(); ++k)
    EXPECT_NEAR(std::abs(z.entries[k]), std::abs(sizes.entries[k]), 1e-12);
}

}  // namespace
}  // namespace twill::drop_in
