#include <optional>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/data/operator.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail {
namespace {

template <class T>
struct ScaleByDiagonal {
  T alpha;
  LocalMatrix<const T> diagonal;
  LocalMatrix<const T> x;
  T beta;
  LocalMatrix<T> y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j) const {
    const T value = alpha * read_at(address_of(diagonal, i, 0)) * read_at(address_of(x, i, j));
    T* const result = address_of(y, i, j);
    write_at(result, beta == T(0) ? value : value + beta * read_at(result));
  }
};

}  // namespace
}  // namespace detail

template <class T>
Operator<T>::Operator(Distribution domain, Distribution range, Apply apply)
    : domain_(std::move(domain)), range_(std::move(range)), apply_(std::move(apply)) {
  if (!apply_) throw Error("Operator: the function that applies it is empty");
}

template <class T>
void Operator<T>::apply(T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) const {
  detail::check_application("Operator::apply", domain_, range_, x, y);
  apply_(alpha, x, beta, y);
}

template <class T>
Operator<std::remove_const_t<T>> diagonal_operator(const Vector<T>& diagonal) {
  using Value = std::remove_const_t<T>;
  if (diagonal.columns() != 1) {
    throw Error(detail::text("diagonal_operator: the diagonal must have 1 column, and has ", diagonal.columns()));
  }
  return {diagonal.distribution(), diagonal.distribution(),
          [diagonal](Value alpha, const Vector<const Value>& x, Value beta, const Vector<Value>& y) {
            if (alpha == Value(0)) return detail::scale(y.local(), beta);
            for_each_entry("twill::data::diagonal", detail::row_count(y.local()), y.columns(),
                           detail::ScaleByDiagonal<Value>{alpha, diagonal.local(), x.local(), beta, y.local()});
          }};
}

#define TWILL_INSTANTIATE(T)                                                              \
  template Operator<T>::Operator(Distribution, Distribution, Apply);                      \
  template void Operator<T>::apply(T, const Vector<const T>&, T, const Vector<T>&) const; \
  template Operator<T> diagonal_operator<T>(const Vector<T>&);                            \
  template Operator<T> diagonal_operator<const T>(const Vector<const T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
