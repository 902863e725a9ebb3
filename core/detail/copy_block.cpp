#include <cstring>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/unaligned.hpp>
#include <twill/core/launch.hpp>

namespace twill::detail {
namespace {

template <class T>
struct Update {
  T keep;
  bool conjugates;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* to, const T& from) const {
    const T value = conjugates ? conjugate(from) : from;
    write_at(to, keep == T(0) ? value : value + keep * read_at(to));
  }
};

template <class T>
struct CopyEntry {
  Submatrix<T> to;
  Submatrix<const T> from;
  Update<T> update;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j) const {
    update(address_of(to.view, to.rows[i], to.columns[j]),
           read_at(address_of(from.view, from.rows[i], from.columns[j])));
  }
};

/// The common case, without the choices.
template <class T>
struct CopyRowRangeEntry {
  Submatrix<T> to;
  Submatrix<const T> from;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j) const {
    write_at(address_of(to.view, to.rows.first + i, to.columns[j]),
             read_at(address_of(from.view, from.rows.first + i, from.columns[j])));
  }
};

/// The same for a single lane, whose compiler would not vectorize that. An item is a run of a column.
template <class T>
struct CopyRun {
  Submatrix<T> to;
  Submatrix<const T> from;
  Index runs;

  void operator()(Index item) const {
    const Index j = item / runs;
    const Index first = item % runs * Machine::run_length;
    std::memmove(static_cast<void*>(address_of(to.view, to.rows.first + first, to.columns[j])),
                 address_of(from.view, from.rows.first + first, from.columns[j]),
                 smaller(Machine::run_length, to.rows.count - first) * sizeof(T));
  }
};

/// The same for rows that are picked from a list.
template <class T>
struct GatherRowsEntry {
  Submatrix<T> to;
  Submatrix<const T> from;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j) const {
    write_at(address_of(to.view, to.rows.first + i, to.columns[j]),
             read_at(address_of(from.view, from.rows.list[i], from.columns[j])));
  }
};

/// Turns a tile in scratch memory, so that both the reads and the writes run down columns.
template <class T>
struct TransposeTiles {
  static constexpr Index edge = 32;
  // The extra row spreads a row of the tile over the memory banks. The extra column is room for alignment.
  static constexpr std::size_t scratch_bytes = (edge + 1) * (edge + 1) * sizeof(T);

  Submatrix<T> to;
  Submatrix<const T> from;
  Update<T> update;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Index row_tiles = divide_up(to.rows.count, edge);
    const Index first_row = team.league_rank() % row_tiles * edge;
    const Index first_column = team.league_rank() / row_tiles * edge;
    const Index height = smaller(edge, to.rows.count - first_row);
    const Index width = smaller(edge, to.columns.count - first_column);
    // Kokkos 3 aligns scratch Views to 8 bytes, and a complex double needs 16.
    T* const tile = static_cast<T*>(
        team.team_scratch(int{scratch_level}).get_shmem_aligned((edge + 1) * edge * sizeof(T), alignof(T)));

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, height), [&](Index i) {
      const T* const column = address_of(from.view, 0, from.columns[first_row + i]);
      along(team, from.rows, first_column, width,
            [=](Index j, Index row) { tile[j + i * (edge + 1)] = read_at(column + row); });
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, width), [&](Index j) {
      T* const column = address_of(to.view, 0, to.columns[first_column + j]);
      if (update.keep == T(0) && !update.conjugates) {
        along(team, to.rows, first_row, height,
              [=](Index i, Index row) { write_at(column + row, tile[j + i * (edge + 1)]); });
      } else {
        along(team, to.rows, first_row, height,
              [&](Index i, Index row) { update(column + row, tile[j + i * (edge + 1)]); });
      }
    });
  }

  /// Calls body(i, rows[first + i]). A choice inside the loop would cost a CPU more than the copy.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void along(const Team& team, Selection rows, Index first, Index count,
                                                const Body& body) {
    if (rows.list == nullptr) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), [&](Index i) { body(i, rows.first + first + i); });
    } else {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), [&](Index i) { body(i, rows.list[first + i]); });
    }
  }
};

template <class T>
struct ScaleEntry {
  LocalMatrix<T> matrix;
  T factor;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j) const {
    T* const entry = address_of(matrix, i, j);
    write_at(entry, factor == T(0) ? T(0) : factor * read_at(entry));
  }
};

}  // namespace

template <class T>
void copy_block(const Submatrix<T>& to, const NotDeduced<Submatrix<const T>>& from, Op op, NotDeduced<T> keep) {
  const Index rows = to.rows.count;
  const Index columns = to.columns.count;
  if (rows == 0 || columns == 0) return;
  const Update<T> update{keep, is_complex<T> && op.conjugate};
  if (op.transpose) {
    using Kernel = TransposeTiles<T>;
    const Index tiles = divide_up(rows, Kernel::edge) * divide_up(columns, Kernel::edge);
    const LaunchScope scope(rows * columns, LaunchUnit::lane);
    Kokkos::parallel_for("twill::core::transpose", team_per_tile(tiles, Kernel::scratch_bytes),
                         Kernel{to, from, update});
  } else if (to.rows.is_range() && from.rows.is_range() && keep == T(0) && !update.conjugates) {
    if constexpr (!gpu_shaped) {
      const Index runs = divide_up(rows, Machine::run_length);
      if (rows >= 16) return for_each_index("twill::core::copy_columns", runs * columns, CopyRun<T>{to, from, runs});
    }
    for_each_entry("twill::core::copy_columns", rows, columns, CopyRowRangeEntry<T>{to, from});
  } else if (to.rows.is_range() && keep == T(0) && !update.conjugates) {
    for_each_entry("twill::core::gather_rows", rows, columns, GatherRowsEntry<T>{to, from});
  } else {
    for_each_entry("twill::core::copy_entries", rows, columns, CopyEntry<T>{to, from, update});
  }
}

template <class T>
void scale(const LocalMatrix<T>& matrix, NotDeduced<T> factor) {
  if (factor == T(1)) return;
  for_each_entry("twill::core::scale", row_count(matrix), column_count(matrix), ScaleEntry<T>{matrix, factor});
}

#define TWILL_INSTANTIATE(T)                                                          \
  template void copy_block<T>(const Submatrix<T>&, const Submatrix<const T>&, Op, T); \
  template void scale<T>(const LocalMatrix<T>&, T);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
