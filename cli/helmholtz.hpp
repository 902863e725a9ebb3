#pragma once

#include <twill/algorithms/krylov/solve_options.hpp>
#include <twill/cli/commands.hpp>
#include <twill/formats/points_file.hpp>

// What the helmholtz command's two paths share: the methods of a Helmholtz operator, and multigrid.
namespace twill::cli {

/// `rhs` is empty for the model problem.
ExitStatus solve_by_multigrid(const Console& console, const HelmholtzArguments& arguments,
                              const std::vector<Index>& shape, std::optional<formats::PointsReader>& rhs);

/// Collective. Refuses an output that cannot be written, and warns of options that this method does not use.
void check_before_solve(const Console& console, const HelmholtzArguments& arguments, const std::vector<Index>& shape,
                        const std::string& method);

/// Collective. Writes u if that was asked for, unless it has overflowed.
void save_solution(const Console& console, const HelmholtzArguments& arguments, const SolveReport& report,
                   const Vector<double>& u, const std::vector<Index>& shape, const std::vector<int>& grid);

/// Says that a tolerance was missed, if it was.
ExitStatus status_after(const Console& console, const SolveReport& report, const std::string& method);

}  // namespace twill::cli
