#include <twill/core/detail/local_triangles.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/pack_complex.hpp>

namespace twill::detail {
namespace {

constexpr Index largest_substitution = 64;
constexpr Index largest_unblocked_factor = 32;

/// An item is a few packs of rows. It keeps a group of unknowns in registers, and takes the earlier ones' terms off
/// them.
template <class T>
struct SubstituteRows {
  using P = Pack<T>;
  static constexpr int packs = Machine::packs_in_flight == 1 ? 1 : Machine::registers / (is_complex<T> ? 11 : 5);
  static constexpr int group = packs > 1 || is_complex<T> ? 4 : 8;
  static constexpr Index item_rows = Index{packs} * P::width;

  /// Unknown k of a row is x[k·x_step], and its factor in equation l is m[l·m_down + k·m_across]. An upper triangle has
  /// negative steps.
  T* x;
  Index x_step;
  const T* m;
  int m_down;
  Index m_across;
  Index rows;
  int order;
  bool conjugates;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    T* const row = x + item * item_rows;
    const Index count = rows - item * item_rows;
    int first = 0;
    for (; count >= item_rows && first + group <= order; first += group) solve<group>(row, item_rows, first);
    for (; first < order; ++first) solve<1>(row, count, first);
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void solve(T* row, Index count, int first) const {
    const auto factor = [&](int t, int k) {
      const T entry = m[Index{first + t} * m_down + k * m_across];
      return conjugates ? conjugate(entry) : entry;
    };
    const auto load = [&](int k, int pack) {
      return P::load(row + k * x_step + pack * P::width, count - pack * P::width);
    };
    P sums[Count * packs];
    TWILL_UNROLL
    for (int t = 0; t < Count * packs; ++t) sums[t] = load(first + t / packs, t % packs);
    for (int k = 0; k < first; ++k) {
      P known[packs];
      TWILL_UNROLL
      for (int pack = 0; pack < packs; ++pack) known[pack] = load(k, pack);
      TWILL_UNROLL
      for (int t = 0; t < Count * packs; ++t) sums[t] = fma(-known[t % packs], factor(t / packs, k), sums[t]);
    }
    TWILL_UNROLL
    for (int k = 0; k < Count; ++k) {
      const T inverse = T(1) / factor(k, first + k);
      TWILL_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        const P known = sums[k * packs + pack] * inverse;
        known.store(row + (first + k) * x_step + pack * P::width, count - pack * P::width);
        TWILL_UNROLL
        for (int t = k + 1; t < Count; ++t)
          sums[t * packs + pack] = fma(-known, factor(t, first + k), sums[t * packs + pack]);
      }
    }
  }
};

template <class T>
struct FactorColumns {
  LocalMatrix<T> a;
  Index first;
  double* failure;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<Real<T>>& lanes, Index /*only*/) const {
    const auto order = static_cast<Index>(a.extent(0));
    for (Index k = 0; k < order; ++k) {
      lanes.for_each(order - k, [&](Index below) {
        T entry = a(k + below, k);
        for (Index l = 0; l < k; ++l) entry -= a(k + below, l) * conjugate(a(k, l));
        a(k + below, k) = entry;
      });
      // After a failure, any finite pivot lets the launches that are queued run out.
      const Real<T> pivot = real_part(a(k, k));
      const bool is_sound = pivot > 0 && std::isfinite(pivot);
      const Real<T> root = is_sound ? std::sqrt(pivot) : 1;
      lanes.for_each(order - k - 1, [&](Index below) { a(k + 1 + below, k) /= root; });
      lanes.once([&] {
        a(k, k) = root;
        if (!is_sound && *failure == 0) *failure = static_cast<double>(first + k + 1);
      });
    }
  }
};

template <class T>
struct IdentityEntry {
  LocalMatrix<T> matrix;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const { matrix(i, j) = Real<T>(i == j ? 1 : 0); }
};

/// About half, in whole blocks.
Index first_half(Index order, Index block) {
  return divide_up(order, 2 * block) * block;
}

}  // namespace

template <class T>
void solve_rows(const LocalMatrix<T>& rows, const LocalMatrix<T>& m, bool m_is_lower, Op op) {
  const Index n = column_count(rows);
  if (rows.size() == 0) return;
  if (n <= largest_substitution) {
    const int sign = m_is_lower ? 1 : -1;
    const Index start = m_is_lower ? 0 : n - 1;
    const Index x_step = leading_dimension(rows);
    const Index m_step = leading_dimension(m);
    return for_each_index(
        "twill::core::substitute_rows", divide_up(row_count(rows), SubstituteRows<T>::item_rows),
        SubstituteRows<T>{rows.data() + start * x_step, sign * x_step, m.data() + start * (m_step + 1), sign,
                          sign * m_step, row_count(rows), static_cast<int>(n), op.conjugate});
  }
  const Index early = first_half(n, largest_substitution);
  const Index late = n - early;
  const Index early_start = m_is_lower ? 0 : late;
  const Index late_start = m_is_lower ? early : 0;
  const LocalMatrix<T> known = column_range(rows, early_start, early);
  const LocalMatrix<T> rest = column_range(rows, late_start, late);
  solve_rows(known, part(m, early_start, early_start, early, early), m_is_lower, op);
  local_gemm<T>(-1, known, op_none, part(m, late_start, early_start, late, early), op, 1, rest);
  solve_rows(rest, part(m, late_start, late_start, late, late), m_is_lower, op);
}

template <class T>
void factor_lower(const LocalMatrix<T>& a, Index first, double* failure) {
  const Index n = row_count(a);
  if (n <= largest_unblocked_factor) {
    return for_each_on_lanes<Real<T>>("twill::core::factor_columns", 1, FactorColumns<T>{a, first, failure});
  }
  const Index lead = first_half(n, largest_unblocked_factor);
  const LocalMatrix<T> corner = part(a, 0, 0, lead, lead);
  const LocalMatrix<T> below = part(a, lead, 0, n - lead, lead);
  const LocalMatrix<T> rest = part(a, lead, lead, n - lead, n - lead);
  factor_lower(corner, first, failure);
  solve_rows(below, corner, true, op_adjoint);
  local_gemm<T>(-1, below, op_none, below, op_adjoint, 1, rest);
  factor_lower(rest, first + lead, failure);
}

template <class T>
void set_identity(const LocalMatrix<T>& a) {
  for_each_entry("twill::core::identity", row_count(a), column_count(a), IdentityEntry<T>{a});
}

#define TWILL_INSTANTIATE(T)                                                           \
  template void solve_rows<T>(const LocalMatrix<T>&, const LocalMatrix<T>&, bool, Op); \
  template void factor_lower<T>(const LocalMatrix<T>&, Index, double*);                \
  template void set_identity<T>(const LocalMatrix<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
