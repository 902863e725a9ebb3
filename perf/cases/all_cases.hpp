#pragma once

#include <twill/perf/case.hpp>

namespace twill::perf {

/// Those of `twill study`.
std::vector<Case> all_cases(const StudyOptions& options);

/// Each is a file of this folder.
std::vector<Case> multiply_square_cases(const StudyOptions& options);
std::vector<Case> multiply_tall_cases(const StudyOptions& options);
std::vector<Case> multiply_broadcast_cases(const StudyOptions& options);
std::vector<Case> multiply_panel_cases(const StudyOptions& options);
std::vector<Case> triangle_cases(const StudyOptions& options);
std::vector<Case> eig_peer_cases(const StudyOptions& options);
std::vector<Case> eig_grid_cases(const StudyOptions& options);
std::vector<Case> kron_peer_cases(const StudyOptions& options);
std::vector<Case> kron_grid_cases(const StudyOptions& options);
std::vector<Case> kron_rank_cases(const StudyOptions& options);
std::vector<Case> helmholtz_jacobi_cases(const StudyOptions& options);
std::vector<Case> helmholtz_style_cases(const StudyOptions& options);
std::vector<Case> helmholtz_solve_cases(const StudyOptions& options);
std::vector<Case> helmholtz_peer_cases(const StudyOptions& options);
std::vector<Case> halo_cases(const StudyOptions& options);
std::vector<Case> kernel_product_cases(const StudyOptions& options);
std::vector<Case> kernel_solve_cases(const StudyOptions& options);
std::vector<Case> kernel_table_cases(const StudyOptions& options);
std::vector<Case> process_cases(const StudyOptions& options);
std::vector<Case> hierarchical_product_cases(const StudyOptions& options);
std::vector<Case> hierarchical_solve_cases(const StudyOptions& options);
std::vector<Case> nested_product_cases(const StudyOptions& options);
std::vector<Case> portable_nbody_cases(const StudyOptions& options);
std::vector<Case> portable_stencil_cases(const StudyOptions& options);
std::vector<Case> portable_triad_cases(const StudyOptions& options);

/// Whether the options select a case that needs MPI_THREAD_MULTIPLE. It works before MPI starts.
bool compares_threading_styles(const StudyOptions& options);

}  // namespace twill::perf
