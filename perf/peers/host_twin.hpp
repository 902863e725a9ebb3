#pragma once

#include <twill/algorithms/dense/matrix.hpp>
#include <twill/core/detail/memory.hpp>

namespace twill::perf {

/// This rank's entries on the host. On a CPU this is Twill's own memory, so both get the same pages.
template <class T>
auto host_twin(const Matrix<T>& matrix) {
  auto twin = Kokkos::create_mirror_view(matrix.local());
  detail::copy_across(twin, matrix.local());
  return twin;
}

}  // namespace twill::perf
