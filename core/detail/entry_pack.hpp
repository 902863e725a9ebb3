#pragma once

#include <cstdint>
#include <twill/core/detail/pack.hpp>
#include <twill/core/detail/scalar.hpp>
#include <utility>

namespace twill::detail {

#if TWILL_DETAIL_PACK_BYTES > 0

/// A pack of real or complex entries, laid out as they are in memory.
template <class T>
class EntryPack {
  using Parts = Pack<Real<T>>;
  static constexpr int parts_per_entry = is_complex<T> ? 2 : 1;

 public:
  static constexpr int width = Parts::width / parts_per_entry;

  KOKKOS_FORCEINLINE_FUNCTION static EntryPack load(const T* address) {
    return {Parts::load(reinterpret_cast<const Real<T>*>(address))};
  }
  /// GCC would rather load a pack anew for each of a few uses, and then loads limit a kernel.
  KOKKOS_FORCEINLINE_FUNCTION static EntryPack load_once(const T* address) {
    EntryPack pack = load(address);
#if defined(__AVX512F__) && !defined(__clang__)
    asm("" : "+v"(pack.parts.lanes));
#endif
    return pack;
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(T* address) const {
    parts.store(reinterpret_cast<Real<T>*>(address));
  }

  KOKKOS_FORCEINLINE_FUNCTION EntryPack times_i() const {
    return {shuffled<SwapPairs>(parts, -parts)};
  }

  /// The entries of the lower (0) or upper (1) halves of a and b, in turns.
  template <int Half>
  KOKKOS_FORCEINLINE_FUNCTION static EntryPack zip(const EntryPack& a, const EntryPack& b) {
    return {shuffled<Zip<Half>>(a.parts, b.parts)};
  }

  Parts parts;

 private:
  struct SwapPairs {
    static constexpr int source(int lane) { return lane % 2 == 0 ? Parts::width + lane + 1 : lane - 1; }
  };

  template <int Half>
  struct Zip {
    static constexpr int source(int lane) {
      const int entry = lane / parts_per_entry;
      return (entry % 2 * width + Half * width / 2 + entry / 2) * parts_per_entry + lane % parts_per_entry;
    }
  };
};

#else

template <class T>
struct EntryPack {
  static constexpr int width = 1;

  KOKKOS_FORCEINLINE_FUNCTION static EntryPack load(const T* address) { return {*address}; }
  KOKKOS_FORCEINLINE_FUNCTION static EntryPack load_once(const T* address) { return {*address}; }
  KOKKOS_FORCEINLINE_FUNCTION void store(T* address) const { *address = parts; }
  KOKKOS_FORCEINLINE_FUNCTION EntryPack times_i() const { return {T(-parts.imag(), parts.real())}; }

  T parts;
};

#endif

/// sum ← sum + factor·pack.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_multiple(EntryPack<T>& sum, const T& factor, const EntryPack<T>& pack) {
  sum.parts += pack.parts * real_part(factor);
  if constexpr (is_complex<T>) sum.parts += pack.times_i().parts * imaginary_part(factor);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION EntryPack<T> multiple(const T& factor, const EntryPack<T>& pack) {
  EntryPack<T> product{pack.parts * real_part(factor)};
  if constexpr (is_complex<T>) product.parts += pack.times_i().parts * imaginary_part(factor);
  return product;
}

/// Turns a square of entries, a pack per row.
template <class T, int Width>
KOKKOS_FORCEINLINE_FUNCTION void transpose([[maybe_unused]] EntryPack<T> (&rows)[Width]) {
  if constexpr (Width > 1) {
    TWILL_UNROLL
    for (int round = 0; (1 << round) < Width; ++round) {
      EntryPack<T> zipped[Width];
      TWILL_UNROLL
      for (int i = 0; i < Width / 2; ++i) {
        zipped[2 * i] = EntryPack<T>::template zip<0>(rows[i], rows[i + Width / 2]);
        zipped[2 * i + 1] = EntryPack<T>::template zip<1>(rows[i], rows[i + Width / 2]);
      }
      TWILL_UNROLL
      for (int i = 0; i < Width; ++i) rows[i] = zipped[i];
    }
  }
}

}  // namespace twill::detail
