#include <twill/algorithms/dense/gemm.hpp>
#include <twill/perf/peers/blacs.hpp>
#include <twill/tests/support/lists.hpp>
#include <twill/tests/support/matrices.hpp>

extern "C" {
void Cblacs_gridinfo(int context, int* rows, int* columns, int* row, int* column);
int numroc_(const int* size, const int* block, const int* process, const int* source, const int* processes);
void pdelset_(double* a, const int* row, const int* column, const int* descriptor, const double* value);
}

namespace twill::test {
namespace {

/// An operand that ScaLAPACK alone lays out and fills, with spare rows in its array.
struct ScalapackMatrix {
  ScalapackMatrix(Dice& dice, const Grid& on, int context, int rows, int columns, std::uint64_t seed) : grid(on) {
    std::array<int, 2> processes{};
    std::array<int, 2> place{};
    Cblacs_gridinfo(context, &processes[0], &processes[1], &place[0], &place[1]);
    const auto between = [&](int least, int most) { return static_cast<int>(dice.between(least, most)); };
    descriptor = {1,
                  context,
                  rows,
                  columns,
                  between(1, 5),
                  between(1, 5),
                  between(0, processes[0] - 1),
                  between(0, processes[1] - 1)};
    const auto local_size = [&](int axis) {
      return numroc_(&descriptor[2 + axis], &descriptor[4 + axis], &place[axis], &descriptor[6 + axis],
                     &processes[axis]);
    };
    descriptor[8] = local_size(0) + between(1, 3);
    host.resize(static_cast<std::size_t>(descriptor[8]) * std::max(1, local_size(1)));
    for (int column = 1; column <= columns; ++column) {
      for (int row = 1; row <= rows; ++row) {
        const double value = RandomEntries<double>(seed)(row - 1, column - 1);
        pdelset_(host.data(), &row, &column, descriptor.data(), &value);
      }
    }
    device = to_device(host);
  }

  Matrix<double> wrapped() const {
    return Matrix<double>::wrap(grid, descriptor[2], descriptor[3],
                                {descriptor[4], descriptor[5], descriptor[6], descriptor[7]}, device.data(),
                                descriptor[8]);
  }

  Grid grid;
  std::array<int, 9> descriptor{};
  std::vector<double> host;
  List<double> device;
};

TEST(Blacs, WrappedOperandsGiveWhatPdgemmGives) {
  Dice dice(11);
  for (const GridOrder order : {GridOrder::row_major, GridOrder::column_major}) {
    for (const Grid& grid : all_grids(world(), order)) {
      const perf::BlacsGrid blacs(grid);
      const ScalapackMatrix a(dice, grid, blacs.context(), 17, 14, 1);
      const ScalapackMatrix b(dice, grid, blacs.context(), 16, 19, 2);
      ScalapackMatrix c(dice, grid, blacs.context(), 15, 20, 3);
      EXPECT_TRUE(holds(a.wrapped(), random_entries<double>(1)));

      const int m = 11;
      const int n = 13;
      const int k = 12;
      const int row = 4;
      const int column = 3;
      const double alpha = 2;
      const double beta = -1;
      pdgemm_("T", "N", &m, &n, &k, &alpha, a.host.data(), &row, &column, a.descriptor.data(), b.host.data(), &row,
              &column, b.descriptor.data(), &beta, c.host.data(), &row, &column, c.descriptor.data());
      gemm(alpha, transposed(a.wrapped().window(row - 1, column - 1, k, m)),
           b.wrapped().window(row - 1, column - 1, k, n), beta, c.wrapped().window(row - 1, column - 1, m, n));
      EXPECT_THAT(to_vector(c.device), testing::Pointwise(testing::DoubleNear(1e-13), c.host));
    }
  }
}

}  // namespace
}  // namespace twill::test
