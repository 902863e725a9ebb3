#pragma once

#include <twill/core/pack_complex.hpp>
#include <twill/core/tile.hpp>

// Fast Fourier transforms of a power of two, in place, by one team. Each element of a pack belongs to a sequence of its
// own. The forward transform decimates in frequency, two halvings at a time, and leaves entry k at the place with k's
// bits reversed. The backward one is its adjoint, so a convolution never puts them in order.
namespace twill::detail::stencil {

template <class T>
struct FourierTransform {
  using Values = Pack<Kokkos::complex<T>>;
  static constexpr int width = Pack<T>::width;

  int length;
  /// For a pass over stretches of 4q entries, with w = exp(−2πi/4q): wᵏ, w²ᵏ and w³ᵏ from entry q + 3k on.
  const Kokkos::complex<T>* twiddles;
  /// A pack of real parts and one of imaginary parts for each entry.
  T* data;

  KOKKOS_FORCEINLINE_FUNCTION Values get(int i) const {
    return {Pack<T>::load(data + Index{2} * width * i), Pack<T>::load(data + Index{2} * width * i + width)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void put(int i, const Values& values) const {
    values.real().store(data + Index{2} * width * i);
    values.imag().store(data + Index{2} * width * i + width);
  }

  /// Each ends with a barrier.
  KOKKOS_INLINE_FUNCTION void forward(const Tile& tile) const {
    const int block = cached_length();
    for (int span = length; span > block; span /= 4) pass<false>(tile, 0, length, span);
    for (int first = 0; first < length; first += block) {
      for (int span = block; span > 1; span /= 4) pass<false>(tile, first, block, span);
    }
  }

  KOKKOS_INLINE_FUNCTION void backward(const Tile& tile) const {
    const int block = cached_length();
    int least = block;
    while (least > 4) least /= 4;
    for (int first = 0; first < length; first += block) {
      for (int span = least; span <= block; span *= 4) pass<true>(tile, first, block, span);
    }
    for (int span = block; span < length; span *= 4) pass<true>(tile, 0, length, 4 * span);
  }

 private:
  /// A single lane finishes a stretch that fits its first cache before it starts the next.
  KOKKOS_FORCEINLINE_FUNCTION int cached_length() const {
    int block = length;
    while (Machine::team_width == 1 && block * sizeof(Values) > 16384) block /= 4;
    return block;
  }

  template <bool IsBackward>
  KOKKOS_FORCEINLINE_FUNCTION void pass(const Tile& tile, int first, int count, int span) const {
    const FourierTransform own = *this;
    if (span == 2) {
      tile.for_each(count / 2, [&](int pair) TWILL_INLINED {
        const Values a = own.get(first + 2 * pair);
        const Values b = own.get(first + 2 * pair + 1);
        own.put(first + 2 * pair, a + b);
        own.put(first + 2 * pair + 1, a - b);
      });
    } else {
      const int q = span / 4;
      tile.for_each(count / 4, [&](int item) TWILL_INLINED {
        const int k = item & (q - 1);
        own.template butterfly<IsBackward>(first + 4 * (item - k) + k, q, own.twiddles + q + Index{3} * k);
      });
    }
    tile.barrier();
  }

  template <bool IsBackward>
  KOKKOS_FORCEINLINE_FUNCTION void butterfly(int i, int q, const Kokkos::complex<T>* w) const {
    const auto times_minus_i = [](const Values& x) TWILL_INLINED { return Values(x.imag(), -x.real()); };
    if constexpr (IsBackward) {
      const Values a = get(i);
      const Values b = get(i + q) * conj(Values(w[1]));
      const Values c = get(i + 2 * q) * conj(Values(w[0]));
      const Values d = get(i + 3 * q) * conj(Values(w[2]));
      const Values turned = times_minus_i(c - d);
      put(i, (a + b) + (c + d));
      put(i + q, (a - b) - turned);
      put(i + 2 * q, (a + b) - (c + d));
      put(i + 3 * q, (a - b) + turned);
    } else {
      const Values a = get(i);
      const Values b = get(i + q);
      const Values c = get(i + 2 * q);
      const Values d = get(i + 3 * q);
      const Values turned = times_minus_i(b - d);
      put(i, (a + c) + (b + d));
      put(i + q, ((a + c) - (b + d)) * Values(w[1]));
      put(i + 2 * q, ((a - c) + turned) * Values(w[0]));
      put(i + 3 * q, ((a - c) - turned) * Values(w[2]));
    }
  }
};

}  // namespace twill::detail::stencil
