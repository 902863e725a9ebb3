#pragma once

#include <twill/algorithms/dense/gemm.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/tests/support/matrices.hpp>

namespace twill::test {

/// Every algorithm that can run with C on this grid.
inline std::vector<GemmOptions> gemm_variants(const Grid& grid) {
  std::vector<GemmOptions> variants{{},
                                    {GemmAlgorithm::summa, Stationary::a},
                                    {GemmAlgorithm::summa, Stationary::b},
                                    {GemmAlgorithm::summa, Stationary::c},
                                    {GemmAlgorithm::summa_25d}};
  if (grid.rows() == grid.columns()) variants.push_back({GemmAlgorithm::cannon});
  const int ranks = grid.communicator().size();
  if (ranks > 3) variants.push_back({GemmAlgorithm::summa_25d, Stationary::c, 0, ranks});
  return variants;
}

inline std::string variant_text(const Grid& grid, const GemmOptions& options) {
  return detail::text(name(options.algorithm), " with ", name(options.stationary), " still and ", options.layers,
                      " layers on ", grid.rows(), 'x', grid.columns());
}

/// The reference: alpha·a·b + beta·c, each entry by a plain loop.
inline Entries triple_loop(Exact alpha, const Entries& a, const Entries& b, Index inner, Exact beta, const Entries& c) {
  return [=](Index i, Index j) {
    Exact sum = 0;
    for (Index k = 0; k < inner; ++k) sum += a(i, k) * b(k, j);
    return alpha * sum + beta * c(i, j);
  };
}

}  // namespace twill::test
