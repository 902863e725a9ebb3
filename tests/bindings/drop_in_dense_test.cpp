#include <twill/tests/bindings/drop_in.hpp>

namespace twill::drop_in {
namespace {

/// A submatrix anywhere in an array of any blocks, and sometimes with a descriptor of 11 entries.
template <class T>
Array<T> pblas_operand(const Context& grid, Chooser& choose, int rows, int columns,
                       const std::function<T(int, int)>& entry) {
  const int top = choose.between(0, 9);
  const int left = choose.between(0, 9);
  Array<T> array = array_around<T>(grid,
                                   {top + rows + choose.between(0, 3), left + columns + choose.between(0, 3),
                                    choose.between(1, 9), choose.between(1, 9), choose.between(0, grid.rows - 1),
                                    choose.between(0, grid.columns - 1), choose.between(0, 2)},
                                   top, left, entry);
  std::array<int, 11>& d = array.descriptor;
  // Leaving out the first row and column shortens the first blocks, and moves the first entry of their owners.
  if (top == 0 || left == 0 || d[4] == 1 || d[5] == 1 || choose.between(0, 1) == 0) return array;
  d = {2, d[1], d[2] - 1, d[3] - 1, d[4] - 1, d[5] - 1, d[4], d[5], d[6], d[7], d[8]};
  const int dropped = (grid.row == d[8] ? 1 : 0) + (grid.column == d[9] ? d[10] : 0);
  std::rotate(array.entries.begin(), array.entries.begin() + dropped % array.entries.size(), array.entries.end());
  array.first_row = top;
  array.first_column = left;
  return array;
}

/// Square blocks, and a submatrix that starts at the corner of one.
struct AlignedPlace {
  AlignedPlace(const Context& on, Chooser& choose)
      : grid(on),
        block(choose.between(1, 7)),
        top(block * choose.between(0, 2)),
        left(block * choose.between(0, 2)),
        source_row(choose.between(0, on.rows - 1)),
        source_column(choose.between(0, on.columns - 1)) {}

  template <class T>
  Array<T> array(int rows, int columns, const std::function<T(int, int)>& entry) const {
    return array_around<T>(grid, {top + rows + 2, left + columns + 1, block, block, source_row, source_column, 1}, top,
                           left, entry);
  }

  const Context& grid;
  int block;
  int top;
  int left;
  int source_row;
  int source_column;
};

/// Well conditioned, also with a unit diagonal.
template <class T>
std::function<T(int, int)> near_identity(int n) {
  return [n, entry = hermitian_entries<T>(1, 5 * n)](int i, int j) { return entry(i, j) / RealOf<T>(4 * n); };
}

template <class T>
class DropInTakesDense : public testing::Test {};
TYPED_TEST_SUITE(DropInTakesDense, Precisions, );

TYPED_TEST(DropInTakesDense, Products) {
  using T = TypeParam;
  on_every_grid(4, [](const Context& grid, Chooser& choose) {
    const int m = choose.between(1, 40);
    const int n = choose.between(1, 40);
    const int k = choose.between(1, 40);
    const char op_a = choose.letter("NTCnt");
    const char op_b = choose.letter("NTCc");
    const char side = choose.letter("LRl");
    const char uplo = choose.letter("LUu");
    const T alpha = scattered<T>(m, n, 7);
    const T beta = choose.between(0, 2) == 0 ? T(0) : scattered<T>(m, n, 8);
    const auto operand = [&](char op, int rows, int columns, int seed) {
      const bool is_plain = std::toupper(op) == 'N';
      return pblas_operand<T>(grid, choose, is_plain ? rows : columns, is_plain ? columns : rows,
                              scattered_entries<T>(seed));
    };
    const Array<T> a = operand(op_a, m, k, 1);
    const Array<T> b = operand(op_b, k, n, 2);
    const Array<T> c = operand('N', m, n, 3);
    expect_same_effect(c, k, [&](const Library& library, Array<T>& sum) {
      call(library.routine<T>("gemm"), op_a, op_b, m, n, k, alpha, a, b, beta, sum);
    });

    const int order = side == 'R' ? n : m;
    const Array<T> square = operand('N', order, order, 4);
    const Array<T> other = operand('N', m, n, 5);
    const Array<T> symmetric = operand('N', m, m, 6);
    const bool is_plain = std::toupper(op_a) == 'N';
    for (const bool conjugates : {false, is_hermitian<T>}) {
      const auto routine = [&](const Library& library, const std::string& rest) {
        return conjugates ? library.routine<T>("he" + rest) : library.symmetric_routine<T>("sy" + rest);
      };
      expect_same_effect(c, order, [&](const Library& library, Array<T>& sum) {
        call(routine(library, "mm"), side, uplo, m, n, alpha, square, other, beta, sum);
      });
      expect_same_effect(symmetric, k, [&](const Library& library, Array<T>& sum) {
        call(routine(library, "rk"), uplo, is_plain ? 'N' : conjugates ? 'C' : 'T', m, k, alpha, a, beta, sum);
      });
    }
  });
}

TYPED_TEST(DropInTakesDense, TriangularProductsAndSolves) {
  using T = TypeParam;
  on_every_grid(4, [](const Context& grid, Chooser& choose) {
    const int m = choose.between(1, 70);
    const int n = choose.between(1, 70);
    const std::array<char, 4> letters{choose.letter("LR"), choose.letter("LU"), choose.letter("NTC"),
                                      choose.letter("NU")};
    const int order = letters[0] == 'L' ? m : n;
    const Array<T> a = pblas_operand<T>(grid, choose, order, order, near_identity<T>(order));
    const Array<T> b = pblas_operand<T>(grid, choose, m, n, scattered_entries<T>(2));
    for (const char* stem : {"trmm", "trsm"}) {
      expect_same_effect(b, 4, [&](const Library& library, Array<T>& result) {
        call(library.routine<T>(stem), letters[0], letters[1], letters[2], letters[3], m, n, scattered<T>(m, n, 7), a,
             result);
      });
    }
  });
}

TYPED_TEST(DropInTakesDense, FactorsAndInverses) {
  using T = TypeParam;
  on_every_grid(3, [](const Context& grid, Chooser& choose) {
    const int n = choose.between(1, 70);
    const int sides = choose.between(1, 9);
    const char uplo = choose.letter("LU");
    const char diag = choose.letter("NU");
    const AlignedPlace place(grid, choose);
    const Array<T> a = place.array<T>(n, n, near_identity<T>(n));
    const auto expect_success = [](const Array<T>& before, const auto& run) {
      expect_same_effect(before, 4, [&](const Library& library, Array<T>& result) {
        int info = -77;
        run(library, result, info);
        EXPECT_EQ(info, 0);
      });
    };
    expect_success(a, [&](const Library& library, Array<T>& result, int& info) {
      call(library.routine<T>("potrf"), uplo, n, result, info);
    });
    expect_success(a, [&](const Library& library, Array<T>& result, int& info) {
      if (&library == &stand_in()) return call(library.routine<T>("potri"), uplo, n, result, info);
      // Debian 13's own pzpotri gets the diagonal wrong.
      Array<T> inverse = place.array<T>(n, n, [](int i, int j) { return T(i == j ? 1 : 0); });
      call(library.routine<T>("potrs"), uplo, n, n, a, inverse, info);
      call(library.routine<T>("lacpy"), uplo, n, n, inverse, result);
    });
    expect_success(a, [&](const Library& library, Array<T>& result, int& info) {
      call(library.routine<T>("trtri"), uplo, diag, n, result, info);
    });
    expect_success(place.array<T>(n, sides, scattered_entries<T>(2)),
                   [&](const Library& library, Array<T>& b, int& info) {
                     call(library.routine<T>("potrs"), uplo, n, sides, a, b, info);
                   });
  });
}

TYPED_TEST(DropInTakesDense, BadPivotsSetInfo) {
  using T = TypeParam;
  on_every_grid(2, [](const Context& grid, Chooser& choose) {
    const int bad = choose.between(0, 29);
    const char uplo = choose.letter("LU");
    const Array<T> a = AlignedPlace(grid, choose).array<T>(30, 30, [&](int i, int j) {
      return i == bad && j == bad ? T(0) : near_identity<T>(30)(i, j);
    });
    int info = 0;
    Array<T> result = a;
    call(stand_in().routine<T>("potrf"), uplo, 30, result, info);
    EXPECT_EQ(info, bad + 1);
    result = a;
    call(stand_in().routine<T>("potri"), uplo, 30, result, info);
    EXPECT_EQ(info, bad + 1);
    call(stand_in().routine<T>("trtri"), uplo, 'N', 30, result, info);
    EXPECT_EQ(info, bad + 1);
    EXPECT_EQ(result.entries, a.entries);
  });
}

TYPED_TEST(DropInTakesDense, StandardForms) {
  using T = TypeParam;
  on_every_grid(3, [](const Context& grid, Chooser& choose) {
    const int n = choose.between(1, 70);
    const char uplo = choose.letter("LU");
    AlignedPlace place(grid, choose);
    // ScaLAPACK takes B's first row for its first column, and syngst's workspace for a matrix from (0, 0).
    place.left = place.top = place.source_row = place.source_column = 0;
    const Array<T> factor = place.array<T>(n, n, near_identity<T>(n));
    const Array<T> a = place.array<T>(n, n, hermitian_entries<T>(2));
    for (const int type : {1, 2, 3}) {
      for (const bool has_workspace : {false, true}) {
        expect_same_effect(a, 8, [&](const Library& library, Array<T>& result) {
          RealOf<T> scale = 0;
          int info = -77;
          const int size = place.block * (n + 3);
          std::vector<T> work(size);
          if (has_workspace) call(library.routine<T>("syngst"), type, uplo, n, result, factor, scale, work, size, info);
          if (!has_workspace) call(library.routine<T>("sygst"), type, uplo, n, result, factor, scale, info);
          EXPECT_EQ(scale, 1);
          EXPECT_EQ(info, 0);
        });
      }
    }
  });
}

}  // namespace
}  // namespace twill::drop_in
