#pragma once

#include <twill/algorithms/eigen/detail/band.hpp>
#include <twill/algorithms/eigen/detail/householder.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/pack_complex.hpp>

namespace twill::detail::eigen {

/// One step of a sweep, on a warp. Its b rows have two square blocks: the bulge, and the diagonal block. That is kept
/// in both triangles, so that every loop is over a whole square.
template <class T>
class ChaseStep {
  using P = Pack<T>;
  static constexpr int b = bandwidth;
  static constexpr Index pitch = Band<T>::pitch;
  /// The packs of a column that a lane takes together.
  static constexpr int chunk = smaller(b / P::width, larger(1, Machine::packs_in_flight / (is_complex<T> ? 2 : 1)));

 public:
  /// What a sweep keeps: the last two reflectors, each with its τ, and two vectors to work in.
  static constexpr Index room = Index{6} * b;

  KOKKOS_FORCEINLINE_FUNCTION ChaseStep(const Lanes<T>& lanes, T* sweep_room, Index step)
      : lanes_(lanes),
        v_(sweep_room + step % 2 * 2 * b),
        earlier_(sweep_room + (1 - step % 2) * 2 * b),
        y_(sweep_room + Index{4} * b),
        z_(sweep_room + Index{5} * b) {}

  /// A sweep's first reflector, which clears the column x.
  KOKKOS_FORCEINLINE_FUNCTION void start(T* x) const {
    lanes_.for_packs(0, b, [&](Index i) { P::load(x + i).store(v_ + i); });
    write_cleared(x, find_reflector().beta);
  }

  /// bulge ← Hᴴ·bulge·G, where G is the last step's reflector, and the new H clears the first column.
  KOKKOS_FORCEINLINE_FUNCTION void chase(T* bulge) const {
    multiply(bulge, earlier_);
    lanes_.for_packs(0, b, [&](Index i) { (P::load(bulge + i) - P::load(y_ + i)).store(v_ + i); });
    const Householder<T> reflector = find_reflector();
    const T y_v = dot(y_, v_);
    lanes_.for_each(b, [&](Index j) {
      P sums[2] = {};
      TWILL_UNROLL
      for (int i = 0; i < b / P::width; ++i) {
        sums[i % 2] = fma(conj(P::load(bulge + j * pitch + i * P::width)), P::load(v_ + i * P::width), sums[i % 2]);
      }
      z_[j] = reflector.tau * ((sums[0] + sums[1]).sum() - y_v * earlier_[j]);
    });
    subtract_products(bulge, y_, earlier_, v_, z_);
    write_cleared(bulge, reflector.beta);
  }

  /// block ← Hᴴ·block·H. Its last row is new to this sweep, and has no mirror image yet.
  KOKKOS_FORCEINLINE_FUNCTION void transform(T* block) const {
    lanes_.for_each(b - 1, [&](Index i) { block[i + (b - 1) * pitch] = conjugate(block[b - 1 + i * pitch]); });
    multiply(block, v_);
    const Real<T> share_of_v = real_part(conjugate(v_[b]) * dot(v_, y_)) / 2;
    lanes_.for_packs(0, b, [&](Index i) { (P::load(y_ + i) - P::load(v_ + i) * share_of_v).store(y_ + i); });
    subtract_products(block, v_, y_, y_, v_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void save(T* to) const {
    lanes_.for_each(b, [&](Index i) { to[i] = v_[i == 0 ? b : i]; });
  }

 private:
  /// xᴴ·y.
  KOKKOS_FORCEINLINE_FUNCTION T dot(const T* x, const T* y) const {
    const auto sums = lanes_.template sum_packs<1>(
        0, b, [&](Index i, Sums<T, 1>& own) { own.of[0] = fma(conj(P::load(x + i)), P::load(y + i), own.of[0]); });
    return sums.of[0].sum();
  }

  /// For the column in v, which it replaces.
  KOKKOS_FORCEINLINE_FUNCTION Householder<T> find_reflector() const {
    const T alpha = v_[0];
    const Householder<T> reflector(alpha, real_part(dot(v_, v_)));
    lanes_.for_packs(0, b, [&](Index i) {
      select(Pack<Real<T>>::iota(i) < 1, P(1), P::load(v_ + i) * reflector.scale).store(v_ + i);
    });
    lanes_.once([&] { v_[b] = reflector.tau; });
    return reflector;
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_cleared(T* column, Real<T> beta) const {
    lanes_.for_packs(0, b, [&](Index i) { select(Pack<Real<T>>::iota(i) < 1, P(beta), P(0)).store(column + i); });
  }

  /// y ← τ·block·v for a reflector.
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const T* block, const T* reflector) const {
    lanes_.for_each(b / (chunk * P::width), [&](Index part) {
      const Index first = part * chunk * P::width;
      P even[chunk] = {};
      P odd[chunk] = {};
      for (int j = 0; j < b; j += 2) {
        TWILL_UNROLL
        for (int t = 0; t < chunk; ++t) {
          even[t] = fma(P::load(block + first + t * P::width + j * pitch), reflector[j], even[t]);
          odd[t] = fma(P::load(block + first + t * P::width + (j + 1) * pitch), reflector[j + 1], odd[t]);
        }
      }
      TWILL_UNROLL
      for (int t = 0; t < chunk; ++t) ((even[t] + odd[t]) * reflector[b]).store(y_ + first + t * P::width);
    });
  }

  /// block ← block − p·qᴴ − r·sᴴ.
  KOKKOS_FORCEINLINE_FUNCTION void subtract_products(T* block, const T* p, const T* q, const T* r, const T* s) const {
    // A wide machine's lane asks for several columns before it writes any, since it would otherwise wait for each.
    constexpr int together = Machine::packs_in_flight == 1 ? 8 : 1;
    lanes_.for_each(b / (chunk * P::width), [&](Index part) {
      const Index first = part * chunk * P::width;
      P p_rows[chunk];
      P r_rows[chunk];
      TWILL_UNROLL
      for (int t = 0; t < chunk; ++t) {
        p_rows[t] = -P::load(p + first + t * P::width);
        r_rows[t] = -P::load(r + first + t * P::width);
      }
      for (int j = 0; j < b; j += together) {
        const auto place = [&](int k) { return block + first + k % chunk * P::width + (j + k / chunk) * pitch; };
        P entries[together * chunk];
        TWILL_UNROLL
        for (int k = 0; k < together * chunk; ++k) {
          entries[k] = fma(r_rows[k % chunk], conjugate(s[j + k / chunk]),
                           fma(p_rows[k % chunk], conjugate(q[j + k / chunk]), P::load(place(k))));
        }
        TWILL_UNROLL
        for (int k = 0; k < together * chunk; ++k) entries[k].store(place(k));
      }
    });
  }

  Lanes<T> lanes_;
  T* v_;
  const T* earlier_;
  T* y_;
  T* z_;
};

}  // namespace twill::detail::eigen
