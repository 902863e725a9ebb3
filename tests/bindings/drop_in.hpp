#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <twill/perf/drop_in/eigensolver.hpp>

// The drop-in against ScaLAPACK itself, in a program that runs its own Kokkos. CTest sets TWILL_SCALAPACK=always, and
// fails the suites named DropInTakes... if the log shows a call that was passed on.
namespace twill::drop_in {

#ifdef __SANITIZE_ADDRESS__
// OpenBLAS's complex gemv reads one stride past ScaLAPACK's own buffers, where this allocator may have mapped nothing.
using Precisions = testing::Types<float, double>;
#else
using Precisions = testing::Types<float, double, std::complex<float>, std::complex<double>>;
#endif

inline const Library& scalapack() {
  static const Library library;
  return library;
}

inline const Library& stand_in() {
  static const Library library(TWILL_DROP_IN);
  return library;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// Random choices that are the same on every rank.
class Chooser {
 public:
  explicit Chooser(unsigned seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  char letter(const std::string& letters) { return letters[between(0, static_cast<int>(letters.size()) - 1)]; }

 private:
  std::mt19937 engine_;
};

/// Calls check(grid, chooser) several times for every shape of grid, each time in a new context of the same number.
inline void on_every_grid(int turns, const std::function<void(const Context&, Chooser&)>& check) {
  for (int turn = 0; turn < turns; ++turn) {
    for (int rows = 1; rows <= world_size(); ++rows) {
      if (world_size() % rows != 0) continue;
      SCOPED_TRACE(testing::Message() << "turn " << turn << ", grid rows " << rows);
      Chooser chooser(100 * turn + rows);
      check(Context(stand_in(), rows, world_size() / rows, turn % 2 == 0 ? "R" : "C"), chooser);
    }
  }
}

/// An array whose submatrix from (first_row, first_column) on, counted from 0, has these entries.
template <class T>
Array<T> array_around(const Context& grid, const ArrayShape& shape, int first_row, int first_column,
                      const std::function<T(int, int)>& entry) {
  Array<T> array(grid, shape, [&](int i, int j) {
    return i < first_row || j < first_column ? T(-55) : entry(i - first_row, j - first_column);
  });
  array.first_row = first_row + 1;
  array.first_column = first_column + 1;
  return array;
}

template <class T>
std::function<T(int, int)> scattered_entries(int seed) {
  return [=](int i, int j) { return scattered<T>(i, j, seed); };
}

template <class T>
bool same_bits(const T& x, const T& y) {
  return std::equal(reinterpret_cast<const char*>(&x), reinterpret_cast<const char*>(&x + 1),
                    reinterpret_cast<const char*>(&y));
}

/// What ScaLAPACK left alone must be exactly as it was, and the rest close to its result.
template <class T>
void expect_like(const Array<T>& found, const Array<T>& expected, const Array<T>& before, double size) {
  const double tolerance = 30 * size * std::numeric_limits<RealOf<T>>::epsilon();
  for (std::size_t k = 0; k < found.entries.size(); ++k) {
    const bool is_untouched = same_bits(expected.entries[k], before.entries[k]);
    const bool is_right = is_untouched ? same_bits(found.entries[k], before.entries[k])
                                       : std::abs(found.entries[k] - expected.entries[k]) <= tolerance;
    if (is_right) continue;
    ADD_FAILURE() << "entry " << k << " was " << before.entries[k] << ", and is " << found.entries[k] << " for "
                  << expected.entries[k];
    return;
  }
}

/// Has run(library, result) work on a copy of `before` with each library, and compares the two.
template <class T, class Run>
void expect_same_effect(const Array<T>& before, double size, const Run& run) {
  Array<T> expected = before;
  Array<T> found = before;
  run(scalapack(), expected);
  run(stand_in(), found);
  expect_like(found, expected, before, size);
}

}  // namespace twill::drop_in
