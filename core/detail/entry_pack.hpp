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
  KOKKOS_FORCEINLINE_FUNCTION void store(T* address) const { parts.store(reinterpret_cast<Real<T>*>(address)); }

  KOKKOS_FORCEINLINE_FUNCTION EntryPack times_i() const {
    return {shuffled<SwapPairs>(parts, -parts, std::make_integer_sequence<int, Parts::width>())};
  }

  /// The entries of the lower (0) or upper (1) halves of a and b, in turns.
  template <int Half>
  KOKKOS_FORCEINLINE_FUNCTION static EntryPack zip(const EntryPack& a, const EntryPack& b) {
    return {shuffled<Zip<Half>>(a.parts, b.parts, std::make_integer_sequence<int, Parts::width>())};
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

  /// The pattern numbers a's lanes first, and then b's.
  template <class Pattern, int... Lane>
  KOKKOS_FORCEINLINE_FUNCTION static Parts shuffled(const Parts& a, const Parts& b,
                                                    std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __clang__
    return {__builtin_shufflevector(a.lanes, b.lanes, Pattern::source(Lane)...)};
#else
    using Sources = typename RegisterOf<std::conditional_t<sizeof(Real<T>) == 4, std::int32_t, std::int64_t>>::Type;
    return {__builtin_shuffle(a.lanes, b.lanes, Sources{Pattern::source(Lane)...})};
#endif
  }
};

#else

template <class T>
struct EntryPack {
  static constexpr int width = 1;

  KOKKOS_FORCEINLINE_FUNCTION static EntryPack load(const T* address) { return {*address}; }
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

inline constexpr int cache_line_bytes = 64;

/// Asks a CPU to bring a line into its second cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] std::uintptr_t address) {
#if TWILL_DETAIL_PACK_BYTES > 0
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
#endif
}

}  // namespace twill::detail
