#pragma once

#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

// Checks of the vectors that the stencil solvers take.
namespace twill::detail::stencil {

/// Collective. Throws an Error on every rank unless f and u are single columns on the domain, and apart.
template <class T>
void agree_on_sides(const char* call, const Distribution& domain, const Vector<const T>& f, const Vector<T>& u) {
  agree_to_compute(domain.communicator(), call, {}, [&] {
    check_distribution(call, "f", f.distribution(), "the operator's domain", domain);
    check_distribution(call, "u", u.distribution(), "the operator's domain", domain);
    if (f.columns() != 1 || u.columns() != 1) {
      throw Error(text(call, ": f and u must have one column, and have ", f.columns(), " and ", u.columns()));
    }
    check_apart(call, "f", f, "u", u);
  });
}

template <class T, class IsBad>
struct FirstBadPoint {
  const T* values;
  IndexMap rows;
  IsBad is_bad;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& first) const {
    const Index row = rows.to_global(i);
    if (is_bad(values[i], row)) first = smaller(first, row);
  }
};

/// Collective. If is_bad(value, row) holds anywhere, throws an Error on every rank: `what`, and the first such point.
template <class T, class IsBad>
void refuse_bad_points(const std::string& what, const Vector<const T>& vector, const std::vector<Index>& shape,
                       const IsBad& is_bad) {
  const Distribution& layout = vector.distribution();
  Index first = 0;
  Kokkos::parallel_reduce("twill::stencil::find_bad_point", indices_below(layout.local_size()),
                          FirstBadPoint<T, IsBad>{vector.local().data(), layout.index_map(), is_bad},
                          Kokkos::Min<Index>(first));
  first = all_reduce_value(layout.communicator(), first, Reduction::min);
  if (first >= layout.size()) return;
  std::string point;
  for (std::size_t axis = shape.size(); axis-- > 0; first /= shape[axis]) {
    point = text(axis > 0 ? ", " : "", first % shape[axis], point);
  }
  throw Error(text(what, " at point (", point, "), counted from 0"));
}

struct IsNotFinite {
  KOKKOS_INLINE_FUNCTION bool operator()(double value, Index /*row*/) const { return !(value * 0 == 0); }
};

}  // namespace twill::detail::stencil
