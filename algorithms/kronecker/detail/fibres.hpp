#pragma once

#include <twill/algorithms/kronecker/detail/sizes.hpp>
#include <twill/core/detail/interleaved_pack.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/launch.hpp>

namespace twill::detail::kronecker {

/// A tensor in C order, seen as [outer][rows][inner]. A fibre is the `rows` entries at one outer and inner index: the
/// short vector that a factor multiplies. Fibres are numbered in memory order, from `first` on.
template <class T>
struct Fibres {
  T* data = nullptr;
  Index rows = 0;
  Index inner = 1;
  Index first = 0;

  KOKKOS_FORCEINLINE_FUNCTION T* start(Index fibre) const {
    const Index number = first + fibre;
    return data + number / inner * rows * inner + number % inner;
  }

  /// How many fibres, from this one on, lie side by side.
  KOKKOS_FORCEINLINE_FUNCTION Index side_by_side(Index fibre) const { return inner - (first + fibre) % inner; }

  KOKKOS_FORCEINLINE_FUNCTION Fibres from(Index fibre) const { return {data, rows, inner, first + fibre}; }
  KOKKOS_FORCEINLINE_FUNCTION Fibres<const T> read_only() const { return {data, rows, inner, first}; }
};

/// A wide team's lanes have few registers, and a single one would pay for widening an index.
using ScratchIndex = std::conditional_t<(Machine::team_width > 1), int, Index>;

/// Kernels work on blocks of fibres that lie side by side, and a thread on some packs of a block. In a wide team, a
/// narrower block leaves room for more rows, so that more factors share a pass.
template <class T>
struct FibreBlock {
  static constexpr int width = InterleavedPack<T>::width;
  /// A lane sums so many packs for each of up to six rows.
  static constexpr int packs = Machine::registers / 8;
  static constexpr Index most_dense_order = is_complex<T> ? tiled_order : tiled_real_order;

  /// The threads that share a block are 2 to this power, which spares them divisions. A single lane ignores it.
  int doublings = 3;

  /// A thread for each lane of a usual warp, so that all read the same entry of the factor.
  static constexpr FibreBlock widest() { return {5}; }

  /// Its rows are a whole sector of memory, unless the machine's description says otherwise.
  static FibreBlock narrowest() {
    const Index least_bytes = tuned(MachineKey::kronecker_block_bytes, 32);
    FibreBlock block;
    while (block.doublings > 0 && FibreBlock{block.doublings - 1}.fibres() * Index{sizeof(T)} >= least_bytes) {
      --block.doublings;
    }
    return block;
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int threads() const { return 1 << shift(); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int fibres() const { return width * packs << shift(); }
  /// Between rows in scratch memory. The extra entry spreads a fibre over the banks.
  KOKKOS_FORCEINLINE_FUNCTION constexpr ScratchIndex pitch() const {
    return fibres() + (Machine::scratch_banks > 1 ? 1 : 0);
  }
  /// A tile's scratch memory holds a step's input and output, and a line for alignment.
  constexpr Index most_rows() const {
    return (Machine::scratch_bytes - Machine::cache_line_bytes) / (2 * sizeof(T) * pitch());
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int first_fibre(int thread, int pack) const {
    return ((pack << shift()) + thread) * width;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int block_of(int fibre) const { return fibre / (width * packs) >> shift(); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int place_in_block(int fibre) const {
    return fibre - block_of(fibre) * fibres();
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int shift() const { return Machine::team_width > 1 ? doublings : 0; }
};

/// to ← alpha·from + beta·to for `count` fibres. On at least one side they all lie side by side. With beta = 0, `to` is
/// not read.
template <class T>
void copy_fibres(NotDeduced<T> alpha, const NotDeduced<Fibres<const T>>& from, NotDeduced<T> beta, const Fibres<T>& to,
                 Index count);

}  // namespace twill::detail::kronecker
