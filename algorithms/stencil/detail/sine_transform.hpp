#pragma once

#include <twill/core/detail/arrays.hpp>

namespace twill::detail::stencil {

/// Entry j of line i is at offset + i·pitch.
struct LinePlace {
  Index offset;
  Index pitch;
};

/// Lines of an array. With no table of places, entry j has the offset j·step.
template <class T>
struct Lines {
  T* data;
  Index step;
  Index pitch;
  const LinePlace* places = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION LinePlace place(Index j) const {
    return places != nullptr ? places[j] : LinePlace{j * step, pitch};
  }
};

/// yₖ = Σⱼ xⱼ·sin(πjk/N) for j and k from 1 to N − 1, in O(N log N) for any N. Done twice, it multiplies by N/2.
template <class T>
class SineTransform {
 public:
  /// Local. For up to `lines` lines of N − 1 entries at once.
  SineTransform(Index intervals, Index lines);

  /// The two arrays may be one, with the same places. Entries are multiplied by `before` and `after`.
  void apply(Index lines, const Lines<const T>& from, T before, const Lines<T>& to, T after) const;

  /// What one holds.
  static double bytes(Index intervals, Index lines);

 private:
  Index intervals_;
  Index length_;
  Index teams_;
  Array<const Kokkos::complex<T>> twiddles_;
  /// Empty if N is a power of two.
  Array<const Kokkos::complex<T>> chirp_;
  Array<Kokkos::complex<T>> filter_;
  /// Where the Fourier transform leaves each entry of the result.
  Array<const int> positions_;
  Array<T> buffers_;
};

}  // namespace twill::detail::stencil
