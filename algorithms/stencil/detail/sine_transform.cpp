#include <twill/algorithms/stencil/detail/fourier.hpp>
#include <twill/algorithms/stencil/detail/sine_transform.hpp>
#include <twill/core/detail/cuts.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

// Extended to an odd sequence of period 2N, x has the Fourier transform −2i·y. That is linear over the complex numbers,
// so two lines travel as one real and one imaginary part. Unless N is a power of two, Bluestein's identity
// 2jk = j² + k² − (k − j)² makes the transform a convolution: with the chirp cₘ = exp(−iπm²/2N), it is
// cₖ·Σⱼ (xⱼcⱼ)·conj(cₖ₋ⱼ), which two transforms of any length from 3N on give.
namespace twill::detail::stencil {
namespace {

Index fourier_length(Index intervals) {
  Index length = 4;
  while (length < 2 * intervals) length *= 2;
  return length == 2 * intervals || length >= 3 * intervals - 3 ? length : 2 * length;
}

template <class T>
Index sine_teams(Index lines) {
  return std::clamp<Index>(divide_up(lines, 2 * Pack<T>::width), 1, machine().concurrent_teams);
}

template <class T>
Kokkos::complex<T> root_of_unity(Index power, Index order) {
  const double angle = -2 * M_PI * static_cast<double>(power % order) / static_cast<double>(order);
  return {static_cast<T>(std::cos(angle)), static_cast<T>(std::sin(angle))};
}

/// The transform of the conjugate chirp, over the length.
template <class T>
struct MakeChirpFilter {
  FourierTransform<T> fourier;
  int intervals;
  const Kokkos::complex<T>* chirp;
  Kokkos::complex<T>* filter;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    using Values = typename FourierTransform<T>::Values;
    tile.for_each(fourier.length, [&](int i) {
      const int distance = i <= 2 * intervals - 2 ? i : fourier.length - i;
      fourier.put(i, distance <= 2 * intervals - 2 ? conj(Values(chirp[distance])) : Values{});
    });
    tile.barrier();
    fourier.forward(tile);
    tile.for_each(fourier.length, [&](int i) { filter[i] = fourier.get(i)[0] / static_cast<T>(fourier.length); });
  }
};

template <class T>
struct TransformLines {
  using Values = typename FourierTransform<T>::Values;
  static constexpr int width = Pack<T>::width;
  FourierTransform<T> first_buffer;
  int intervals;
  const Kokkos::complex<T>* chirp;
  const Kokkos::complex<T>* filter;
  const int* positions;
  Index lines;
  Index teams;
  Lines<const T> from;
  T before;
  Lines<T> to;
  T after;

  KOKKOS_FORCEINLINE_FUNCTION void load(const Tile& tile, const FourierTransform<T>& fourier, Index first) const {
    const Index count = lines - first;
    tile.for_each(intervals - 1, [&](int j) TWILL_INLINED {
      const LinePlace place = from.place(j);
      const T* const entries = from.data + place.offset + first * place.pitch;
      const auto part = [&](int line) TWILL_INLINED {
        if (count >= Index{2} * width)
          return Pack<T>::generate([&](int e) { return entries[(line + e) * place.pitch]; });
        return Pack<T>::generate([&](int e) { return line + e < count ? entries[(line + e) * place.pitch] : T(0); });
      };
      Values x(part(0) * before, part(width) * before);
      if (chirp != nullptr) x = x * Values(chirp[j + 1]);
      fourier.put(j + 1, x);
      fourier.put(fourier.length - j - 1, -x);
    });
    const int zeros = fourier.length - 2 * intervals + 2;
    tile.for_each(zeros, [&](int i) { fourier.put(i == 0 ? 0 : intervals + i - 1, Values{}); });
    tile.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Tile& tile, const FourierTransform<T>& fourier, Index first) const {
    const Index count = lines - first;
    tile.for_each(intervals - 1, [&](int k) TWILL_INLINED {
      Values y = fourier.get(positions[k]);
      if (chirp != nullptr) y = y * Values(chirp[k + 1]);
      // Adding 0 turns −0 into 0.
      const Pack<T> parts[] = {y.imag() * (-after / 2) + T(0), y.real() * (after / 2) + T(0)};
      const LinePlace place = to.place(k);
      T* const entries = to.data + place.offset + first * place.pitch;
      TWILL_UNROLL
      for (int line = 0; line < 2 * width; ++line) {
        if (line < count) entries[line * place.pitch] = parts[line / width][line % width];
      }
    });
    tile.barrier();
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    const TransformLines own = *this;
    FourierTransform<T> fourier = first_buffer;
    fourier.data += tile.index() * fourier.length * 2 * width;
    const Index groups = divide_up(lines, Index{2} * width);
    for (Index group = balanced_cut(groups, teams, tile.index()); group < balanced_cut(groups, teams, tile.index() + 1);
         ++group) {
      own.load(tile, fourier, group * 2 * width);
      fourier.forward(tile);
      if (chirp != nullptr) {
        tile.for_each(fourier.length,
                      [&](int i) TWILL_INLINED { fourier.put(i, fourier.get(i) * Values(own.filter[i])); });
        tile.barrier();
        fourier.backward(tile);
      }
      own.store(tile, fourier, group * 2 * width);
    }
  }
};

}  // namespace

template <class T>
double SineTransform<T>::bytes(Index intervals, Index lines) {
  return static_cast<double>(fourier_length(intervals) * (2 * Pack<T>::width * sine_teams<T>(lines) + 8)) * sizeof(T);
}

template <class T>
SineTransform<T>::SineTransform(Index intervals, Index lines)
    : intervals_(intervals), length_(fourier_length(intervals)), teams_(sine_teams<T>(lines)) {
  const char* label = "twill::stencil::sines";
  if (length_ > Index{1} << 28U)
    throw Error(text("the direct method cannot transform an axis of ", intervals + 1, " points"));
  std::vector<Kokkos::complex<T>> twiddles(length_);
  for (Index q = length_ / 4; q >= 1; q /= 4) {
    for (Index i = 0; i < 3 * q; ++i) twiddles[q + i] = root_of_unity<T>(i / 3 * (i % 3 + 1), 4 * q);
  }
  twiddles_ = uploaded(label, twiddles);
  buffers_ = allocate<Array<T>>(label, teams_ * length_ * 2 * Pack<T>::width);

  const bool convolves = length_ != 2 * intervals;
  std::vector<int> positions;
  for (int k = 1; k < intervals; ++k) {
    Index reversed = 0;
    for (Index bit = 1; bit < length_; bit *= 2) reversed = 2 * reversed + ((k & bit) != 0 ? 1 : 0);
    positions.push_back(convolves ? k : static_cast<int>(reversed));
  }
  positions_ = uploaded(label, positions);
  if (!convolves) return;

  std::vector<Kokkos::complex<T>> chirp;
  for (Index m = 0; m <= 2 * intervals - 2; ++m) chirp.push_back(root_of_unity<T>(m * m, 4 * intervals));
  chirp_ = uploaded(label, chirp);
  filter_ = allocate<Array<Kokkos::complex<T>>>(label, length_);
  for_each_tile(label, 1, 0,
                MakeChirpFilter<T>{{static_cast<int>(length_), twiddles_.data(), buffers_.data()},
                                   static_cast<int>(intervals),
                                   chirp_.data(),
                                   filter_.data()});
}

template <class T>
void SineTransform<T>::apply(Index lines, const Lines<const T>& from, T before, const Lines<T>& to, T after) const {
  if (lines == 0) return;
  describe_launch([&] {
    const auto entries = static_cast<double>(lines * length_);
    return LaunchWork{static_cast<double>(teams_ * smaller(length_ / 4, lanes_in(LaunchUnit::team))),
                      entries * sizeof(T), 2.5 * entries * std::log2(length_)};
  });
  for_each_tile("twill::stencil::sine_transform", teams_, 0,
                TransformLines<T>{{static_cast<int>(length_), twiddles_.data(), buffers_.data()},
                                  static_cast<int>(intervals_),
                                  chirp_.data(),
                                  filter_.data(),
                                  positions_.data(),
                                  lines,
                                  teams_,
                                  from,
                                  before,
                                  to,
                                  after});
}

#define TWILL_INSTANTIATE(T) template class SineTransform<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
