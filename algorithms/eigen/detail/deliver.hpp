#pragma once

#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

namespace twill::detail::eigen {

template <class To, class From>
struct ConvertEntry {
  LocalMatrix<To> to;
  LocalMatrix<From> from;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const { to(i, j) = static_cast<Real<To>>(from(i, j)); }
};

/// Collective. Sends the tridiagonal matrix's real vectors to the output, which may be complex or less precise.
template <class From, class To>
void deliver(const TridiagonalProblem& problem, const DistributedView<From>& from, const DistributedView<To>& to) {
  if constexpr (std::is_same_v<From, To>) {
    transfer<To>(problem.ranks, problem.workspace.device, {{from.read_only(), to}});
  } else {
    const DistributedView<To> converted = borrow<To>(problem.workspace.device, from.placement);
    for_each_entry("twill::eigen::convert", from.local.rows(), from.local.columns(),
                   ConvertEntry<To, From>{converted.local.stored, from.local.stored});
    deliver(problem, converted, to);
  }
}

}  // namespace twill::detail::eigen
