#pragma once

#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/unaligned.hpp>
#include <twill/core/pack_complex.hpp>

namespace twill::detail {

/// A real pack that holds real or complex entries as they lie in memory. Code that mostly multiplies by
/// scalars need not pay for parting real and imaginary parts, as a complex Pack does. If a real pack is too narrow for
/// an entry, this is the entry itself.
template <class T>
class InterleavedPack {
  using Reals = Pack<Real<T>>;
  static constexpr bool is_entry = Reals::width == 1;
  static constexpr int parts_per_entry = is_complex<T> ? 2 : 1;

 public:
  static constexpr int width = is_entry ? 1 : Reals::width / parts_per_entry;

  KOKKOS_FORCEINLINE_FUNCTION static InterleavedPack load(const T* address) {
    if constexpr (is_entry) {
      return {read_at(address)};
    } else {
      return {Reals::load(reinterpret_cast<const Real<T>*>(address))};
    }
  }

  /// For a pack that is used several times.
  KOKKOS_FORCEINLINE_FUNCTION static InterleavedPack load_once(const T* address) {
    InterleavedPack pack = load(address);
    if constexpr (!is_entry) pack.parts = in_register(pack.parts);
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(T* address) const {
    if constexpr (is_entry) {
      write_at(address, parts);
    } else {
      parts.store(reinterpret_cast<Real<T>*>(address));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION InterleavedPack times_i() const {
    if constexpr (is_entry) {
      return {T(-parts.imag(), parts.real())};
    } else {
      return {shuffle<SwapPairs>(parts, -parts)};
    }
  }

  /// Entry i times height − i, or by 0 or 1 where that lies beyond them.
  KOKKOS_FORCEINLINE_FUNCTION InterleavedPack cut_off_at(Real<T> height) const {
    const Reals weights = height - Reals::generate([](int element) { return element / parts_per_entry; });
    const Reals within = max(Reals(0), min(weights, Reals(1)));
    if constexpr (is_entry) {
      return {parts * within[0]};
    } else {
      return {parts * within};
    }
  }

  /// The even (0) or odd (1) runs of Length entries of a and b, in turns.
  template <int Length, int Parity>
  KOKKOS_FORCEINLINE_FUNCTION static InterleavedPack runs_of(const InterleavedPack& a, const InterleavedPack& b) {
    return {shuffle<Runs<Length * parts_per_entry, Parity>>(a.parts, b.parts)};
  }

  std::conditional_t<is_entry, T, Reals> parts;

 private:
  struct SwapPairs {
    KOKKOS_FORCEINLINE_FUNCTION static constexpr int source(int i) { return i % 2 == 0 ? Reals::width + i + 1 : i - 1; }
  };

  template <int Length, int Parity>
  struct Runs {
    KOKKOS_FORCEINLINE_FUNCTION static constexpr int source(int i) {
      return i + Parity * Length + i / Length % 2 * (Reals::width - Length);
    }
  };
};

/// sum ← sum + factor·pack.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_multiple(InterleavedPack<T>& sum, const T& factor,
                                              const InterleavedPack<T>& pack) {
  sum.parts += pack.parts * real_part(factor);
  if constexpr (is_complex<T>) sum.parts += pack.times_i().parts * imaginary_part(factor);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION InterleavedPack<T> multiple(const T& factor, const InterleavedPack<T>& pack) {
  InterleavedPack<T> product{pack.parts * real_part(factor)};
  if constexpr (is_complex<T>) product.parts += pack.times_i().parts * imaginary_part(factor);
  return product;
}

/// Adds to `sums` terms whose total is that of conj(a)·b.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_conjugate_products(Pack<T>& sums, const InterleavedPack<T>& a,
                                                        const InterleavedPack<T>& b) {
  if constexpr (is_complex<T> && Pack<T>::width > 1) {
    sums = {sums.real() + a.parts * b.parts, sums.imag() - a.parts * b.times_i().parts};
  } else {
    sums = fma(conj(Pack<T>(a.parts)), Pack<T>(b.parts), sums);
  }
}

/// Turns a square of entries, a pack per row, by turning blocks of 2×2 runs of ever greater length. AVX2 has single
/// instructions for such shuffles, unlike for those that interleave whole packs.
template <int Length = 1, class T, int Width>
KOKKOS_FORCEINLINE_FUNCTION void transpose([[maybe_unused]] InterleavedPack<T> (&rows)[Width]) {
  if constexpr (Length < Width) {
    TWILL_UNROLL
    for (int pair = 0; pair < Width / 2; ++pair) {
      const int i = pair + pair / Length * Length;
      const InterleavedPack<T> upper = rows[i];
      rows[i] = InterleavedPack<T>::template runs_of<Length, 0>(upper, rows[i + Length]);
      rows[i + Length] = InterleavedPack<T>::template runs_of<Length, 1>(upper, rows[i + Length]);
    }
    transpose<2 * Length>(rows);
  }
}

}  // namespace twill::detail
