#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/buffer.hpp>
#include <twill/comm/detail/root.hpp>
#include <twill/comm/request.hpp>

namespace twill {

/// Complex numbers have only a sum.
enum class Reduction { sum, min, max };

namespace detail {

enum class Number { int32, int64, uint32, uint64, float32, float64, complex64, complex128 };

template <class T>
constexpr Number number_of() {
  static_assert(is_scalar<T> || (std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)),
                "reductions take float, double, their complex types, and integers of 32 or 64 bits");
  constexpr bool wide = sizeof(Real<T>) == 8;
  if (is_complex<T>) return wide ? Number::complex128 : Number::complex64;
  if (is_scalar<T>) return wide ? Number::float64 : Number::float32;
  if (std::is_signed_v<T>) return wide ? Number::int64 : Number::int32;
  return wide ? Number::uint64 : Number::uint32;
}

Request begin_reduce(const Communicator& communicator, const Buffer& data, Number number, Reduction reduction,
                     int root);
void reduce(const Communicator& communicator, const Buffer& data, Number number, Reduction reduction, int root);

}  // namespace detail

/// Combines every rank's `data`, element by element, into the root's. The other ranks' stay as they are. Sizes, root
/// and reduction must agree.
template <class View>
void reduce(const Communicator& communicator, const View& data, int root, Reduction reduction = Reduction::sum) {
  detail::reduce(communicator, detail::writable_buffer_of(data), detail::number_of<typename View::value_type>(),
                 reduction, root);
}

/// The same without waiting, and without checking that the ranks agree.
template <class View>
Request begin_reduce(const Communicator& communicator, const View& data, int root,
                     Reduction reduction = Reduction::sum) {
  return detail::begin_reduce(communicator, detail::writable_buffer_of(data),
                              detail::number_of<typename View::value_type>(), reduction, root);
}

/// Like reduce, with the result on every rank.
template <class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
void all_reduce(const Communicator& communicator, const View& data, Reduction reduction = Reduction::sum) {
  twill::reduce(communicator, data, detail::every_rank, reduction);
}

template <class View>
Request begin_all_reduce(const Communicator& communicator, const View& data, Reduction reduction = Reduction::sum) {
  return twill::begin_reduce(communicator, data, detail::every_rank, reduction);
}

/// The combination of one number from every rank.
template <class T, std::enable_if_t<!Kokkos::is_view<T>::value, int> = 0>
[[nodiscard]] T all_reduce(const Communicator& communicator, T value, Reduction reduction = Reduction::sum) {
  detail::reduce(communicator, detail::buffer_at(&value, 1), detail::number_of<T>(), reduction, detail::every_rank);
  return value;
}

}  // namespace twill
