#include <twill/perf/cases/all_cases.hpp>

namespace twill::perf {

std::vector<Case> all_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const auto list : {multiply_square_cases,
                          multiply_tall_cases,
                          multiply_broadcast_cases,
                          multiply_panel_cases,
                          triangle_cases,
                          eig_peer_cases,
                          eig_grid_cases,
                          kron_peer_cases,
                          kron_grid_cases,
                          kron_rank_cases,
                          helmholtz_jacobi_cases,
                          helmholtz_style_cases,
                          helmholtz_solve_cases,
                          helmholtz_peer_cases,
                          halo_cases,
                          kernel_product_cases,
                          kernel_solve_cases,
                          hierarchical_product_cases,
                          hierarchical_solve_cases,
                          nested_product_cases,
                          kernel_table_cases,
                          process_cases,
                          portable_nbody_cases,
                          portable_stencil_cases,
                          portable_triad_cases}) {
    for (const Case& one : list(options)) cases.push_back(one);
  }
  return cases;
}

}  // namespace twill::perf
