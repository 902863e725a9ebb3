#pragma once

#include <twill/algorithms/eigen/eigh_options.hpp>
#include <twill/comm/grid.hpp>

namespace twill::detail::eigen {

struct ProblemSize {
  Index order;
  Index vectors;
  std::size_t entry_bytes;
  bool is_complex;
};

/// Collective. The options' stages, or what `automatic` stands for.
ReductionStages resolve(const EighOptions& options, const Grid& grid, const ProblemSize& size);

}  // namespace twill::detail::eigen
