#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/detail/column_kernels.hpp>
#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/core/detail/copy_block.hpp>

namespace twill {
namespace detail {
namespace {

template <class T>
Coefficient total_dot(const Vector<const T>& x, const Vector<const T>& y, double scale) {
  Coefficient total(0, 0);
  for (const Coefficient& dot : column_dots(x, y, scale)) total += dot;
  return total;
}

template <class T>
void check_alike(const char* call, const Vector<const T>& x, const Vector<const T>& y) {
  check_distribution(call, "x", x.distribution(), "y", y.distribution());
  check_columns(call, "x", x.columns(), "y", y.columns());
}

}  // namespace

template <class T>
T dot_of(const Vector<const T>& x, const Vector<const T>& y) {
  check_alike("dot", x, y);
  return in_type<T>(total_dot(x, y, 1));
}

template <class T>
Real<T> norm_of(const Vector<const T>& x) {
  const double squares = total_dot(x, x, 1).real();
  if (x.columns() == 0 || (squares > 1e-200 && std::isfinite(squares))) return static_cast<Real<T>>(std::sqrt(squares));
  const std::vector<double> largest = largest_parts<T>({x});
  const double scale = scale_towards_one<T>(*std::max_element(largest.begin(), largest.end()));
  return static_cast<Real<T>>(std::sqrt(total_dot(x, x, scale).real()) / scale);
}

}  // namespace detail

template <class T>
void axpby(detail::NotDeduced<T> alpha, const detail::NotDeduced<Vector<const T>>& x, detail::NotDeduced<T> beta,
           const Vector<T>& y) {
  detail::check_alike<T>("axpby", x, y);
  local_axpby(alpha, x.local(), beta, y.local());
}

#define TWILL_INSTANTIATE(T)                                                    \
  template T detail::dot_of<T>(const Vector<const T>&, const Vector<const T>&); \
  template Real<T> detail::norm_of<T>(const Vector<const T>&);                  \
  template void axpby<T>(T, const Vector<const T>&, T, const Vector<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
