#pragma once

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridinfo(int context, int* rows, int* columns, int* row, int* column);
int numroc_(const int* size, const int* block, const int* process, const int* source, const int* processes);
}

// ScaLAPACK and the drop-in side by side in one program, as a user of either calls them. Nothing here is Twill's.
namespace twill::drop_in {

template <class T>
using RealOf = decltype(std::abs(T()));

template <class T>
inline constexpr bool is_hermitian = !std::is_same_v<T, RealOf<T>>;

/// A library that is opened privately, so that it stands in for nothing by itself.
class Library {
 public:
  /// With no path, it is the ScaLAPACK that the program links.
  explicit Library(const char* path = nullptr) : handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  void* find(const std::string& symbol) const { return dlsym(handle_, symbol.c_str()); }

  /// The routine of T's precision, by the stem of its real name.
  template <class T>
  void* routine(std::string stem) const {
    if (is_hermitian<T> && stem.rfind("sy", 0) == 0) stem.replace(0, 2, "he");
    return symmetric_routine<T>(stem);
  }

  /// The same, but a complex one is not its Hermitian twin.
  template <class T>
  void* symmetric_routine(const std::string& stem) const {
    return find(std::string("p") + "sdcz"[(sizeof(RealOf<T>) == 8 ? 1 : 0) + (is_hermitian<T> ? 2 : 0)] + stem + '_');
  }

 private:
  void* handle_;
};

class Context {
 public:
  /// On the first ranks of the world. It is ended through `library`.
  Context(const Library& library, int grid_rows, int grid_columns, const char* order = "R")
      : exit_(reinterpret_cast<void (*)(int)>(library.find("Cblacs_gridexit"))) {
    Cblacs_get(-1, 0, &number);
    Cblacs_gridinit(&number, order, grid_rows, grid_columns);
    Cblacs_gridinfo(number, &rows, &columns, &row, &column);
  }

  ~Context() {
    if (row >= 0) exit_(number);
  }

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  int number = -1;
  int rows = 0;
  int columns = 0;
  int row = 0;
  int column = 0;

 private:
  void (*exit_)(int);
};

struct ArrayShape {
  int rows;
  int columns;
  int row_block;
  int column_block;
  int source_row = 0;
  int source_column = 0;
  /// Unused rows below each local column.
  int gap = 0;
};

/// A distributed array, and the corner of the submatrix that a call gets.
template <class T>
struct Array {
  /// Sets each entry to entry(row, column), counted from 0.
  Array(const Context& grid, const ArrayShape& shape, const std::function<T(int, int)>& entry) {
    const int height = numroc_(&shape.rows, &shape.row_block, &grid.row, &shape.source_row, &grid.rows);
    const int width = numroc_(&shape.columns, &shape.column_block, &grid.column, &shape.source_column, &grid.columns);
    const int leading = std::max(1, height + shape.gap);
    descriptor = {1,
                  grid.number,
                  shape.rows,
                  shape.columns,
                  shape.row_block,
                  shape.column_block,
                  shape.source_row,
                  shape.source_column,
                  leading};
    entries.assign(static_cast<std::size_t>(leading) * std::max(1, width), T(-77));
    const auto global = [](int local, int block, int turn, int processes) {
      return (local / block * processes + (turn + processes) % processes) * block + local % block;
    };
    for (int j = 0; j < width; ++j) {
      const int column = global(j, shape.column_block, grid.column - shape.source_column, grid.columns);
      for (int i = 0; i < height; ++i) {
        entries[i + static_cast<std::size_t>(j) * leading] =
            entry(global(i, shape.row_block, grid.row - shape.source_row, grid.rows), column);
      }
    }
  }

  std::vector<T> entries;
  std::array<int, 11> descriptor;
  int first_row = 1;
  int first_column = 1;
};

/// A number in (-1, 1), or two, that depends only on its arguments.
template <class T>
T scattered(int row, int column, int seed) {
  const auto part = [&](unsigned which) {
    std::uint64_t bits = (((row + 1ULL) << 32U) + column) * 0x9e3779b97f4a7c15ULL + 2ULL * seed + which;
    for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 31U)) * 0xbf58476d1ce4e5b9ULL;
    return static_cast<RealOf<T>>(static_cast<double>(bits >> 11U) * 0x1p-52 - 1);
  };
  if constexpr (is_hermitian<T>) {
    return {part(0), part(1)};
  } else {
    return part(0);
  }
}

/// Hermitian, with `shift` added to its diagonal.
template <class T>
std::function<T(int, int)> hermitian_entries(int seed, double shift = 0) {
  return [=](int i, int j) {
    T entry = scattered<T>(std::max(i, j), std::min(i, j), seed);
    if constexpr (is_hermitian<T>) entry = i < j ? std::conj(entry) : entry;
    return i == j ? T(std::real(entry) + static_cast<RealOf<T>>(shift)) : entry;
  };
}

/// A Fortran call's arguments: a number goes by its address, an Array as four, and a vector as its entries.
class Arguments {
 public:
  template <class... Values>
  Arguments& add(Values&&... values) {
    (add_one(values), ...);
    return *this;
  }

  void call(void* routine) const { call_with(routine, std::make_index_sequence<most>()); }

 private:
  static constexpr std::size_t most = 40;

  template <class Value>
  void add_one(const Value& value) {
    pointers_.at(count_++) = &value;
  }

  template <class T>
  void add_one(const std::vector<T>& values) {
    add_one(*values.data());
  }

  template <class T>
  void add_one(const Array<T>& array) {
    add(array.entries, array.first_row, array.first_column, array.descriptor);
  }

  /// The arguments beyond the last are 1, as the lengths of the texts are.
  template <std::size_t... places>
  void call_with(void* routine, std::index_sequence<places...> /*all*/) const {
    reinterpret_cast<void (*)(decltype(places)...)>(routine)(
        (places < count_ ? reinterpret_cast<std::size_t>(pointers_[places]) : 1)...);
  }

  std::array<const void*, most> pointers_{};
  std::size_t count_ = 0;
};

template <class... Values>
void call(void* routine, Values&&... values) {
  Arguments().add(values...).call(routine);
}

}  // namespace twill::drop_in
