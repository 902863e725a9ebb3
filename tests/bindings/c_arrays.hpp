#pragma once

#include <twill.h>

#include <twill/tests/support/host_algebra.hpp>
#include <twill/tests/support/lists.hpp>
#include <twill/tests/support/world.hpp>

// The C interface as a C program calls it, with arrays on the host or the device.
namespace twill::test {

#define EXPECT_OK(call) EXPECT_EQ(call, TWILL_SUCCESS) << twill_error_message()

#define EXPECT_STATUS(call, status, part) \
  EXPECT_EQ(call, status);                \
  EXPECT_THAT(twill_error_message(), testing::HasSubstr(part))

template <class T>
constexpr int c_type = is_complex<T> ? (sizeof(T) == 8 ? TWILL_COMPLEX_FLOAT : TWILL_COMPLEX_DOUBLE)
                                     : (sizeof(T) == 4 ? TWILL_FLOAT : TWILL_DOUBLE);

template <class T>
twill_scalar c_scalar(Exact value) {
  return {value.real(), is_complex<T> ? value.imag() : 0};
}

/// Destroys a handle.
template <class Object>
struct Owned {
  explicit Owned(void (*destroyer)(Object*)) : destroy(destroyer) {}
  ~Owned() { destroy(handle); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  operator Object*() const { return handle; }

  Object* handle = nullptr;
  void (*destroy)(Object*);
};

struct CWorld {
  CWorld() {
    EXPECT_OK(twill_context_create(MPI_COMM_WORLD, &context.handle));
    EXPECT_OK(twill_grid_create(context, 0, 0, 'C', &grid.handle));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }

  Owned<twill_context_s> context{twill_context_destroy};
  Owned<twill_grid_s> grid{twill_grid_destroy};
  int rank = 0;
  int ranks = 0;
};

template <class T>
class CArray {
 public:
  CArray(const std::vector<T>& values, int memory) : host_(values), is_on_device_(memory == TWILL_DEVICE) {
    if (is_on_device_) device_ = to_device(values);
  }

  T* data() { return is_on_device_ ? device_.data() : host_.data(); }
  std::vector<T> values() const { return is_on_device_ ? to_vector(device_) : host_; }

 private:
  std::vector<T> host_;
  List<T> device_;
  bool is_on_device_;
};

/// With two spare rows in each local column.
template <class T>
class CMatrix {
 public:
  CMatrix(twill_grid grid, int memory, const Table& table, Index row_block = 3, Index column_block = 4)
      : array({}, memory) {
    Owned<twill_layout_s> tight(twill_layout_destroy);
    EXPECT_OK(twill_layout_create(grid, c_type<T>, memory, table.rows, table.columns, row_block, column_block, 0, 0, 0,
                                  &tight.handle));
    EXPECT_OK(twill_layout_local_size(tight, &rows_, &columns_));
    EXPECT_OK(twill_layout_create(grid, c_type<T>, memory, table.rows, table.columns, row_block, column_block, 0, 0,
                                  rows_ + 2, &layout.handle));
    array = CArray<T>(local_part(table), memory);
  }

  /// Collective. The whole matrix.
  Table table(Index rows, Index columns) const {
    Table whole(rows, columns, all_equal(0));
    const std::vector<T> local = array.values();
    for (Index k = 0; k < (rows_ + 2) * columns_; ++k) {
      const Index i = twill_layout_global_row(layout, k % (rows_ + 2));
      if (i >= 0) whole.entries[i + rows * twill_layout_global_column(layout, k / (rows_ + 2))] = exact(local[k]);
      EXPECT_TRUE(i >= 0 || exact(local[k]) == Exact(-77));
    }
    MPI_Allreduce(MPI_IN_PLACE, whole.entries.data(), static_cast<int>(2 * rows * columns), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return whole;
  }

  Owned<twill_layout_s> layout{twill_layout_destroy};
  CArray<T> array;

 private:
  std::vector<T> local_part(const Table& table) const {
    std::vector<T> local((rows_ + 2) * columns_, T(-77));
    for (Index j = 0; j < columns_; ++j) {
      for (Index i = 0; i < rows_; ++i) {
        local[i + j * (rows_ + 2)] =
            rounded_to<T>(table(twill_layout_global_row(layout, i), twill_layout_global_column(layout, j)));
      }
    }
    return local;
  }

  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
};

template <class T>
void expect_near_table(const Table& found, const Table& expected) {
  EXPECT_LE((found - expected).norm(), 300 * epsilon_of<T> * (1 + expected.norm()));
}

}  // namespace twill::test
