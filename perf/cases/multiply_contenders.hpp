#pragma once

#include <twill/algorithms/dense/gemm.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/product_input.hpp>
#include <twill/perf/timing.hpp>

// The contenders that the multiply cases share.
namespace twill::perf {

/// The one-shot gemm, so its checks and allocations are timed too.
template <class T>
Contender twill_gemm(const std::string& application, const ProductInput<T>& input, const ProductOperands<T>& operands,
                     const GemmOptions& options) {
  const Operand<T> a(operands.a, input.shape().transpose_a);
  const Grid& grid = operands.c.grid();
  const GemmReport chosen = GemmPlan<T>(a, operands.b, operands.c, options).report();
  const auto multiply = [=] { gemm(1, a, operands.b, 0, operands.c, options); };
  return {application,
          detail::text(name(chosen.algorithm), ' ', grid.rows(), 'x', grid.columns(), ", ",
                       chosen.layers > 1 ? detail::text(chosen.layers, " layers")
                                         : detail::text(name(chosen.stationary), " still"),
                       ", panel ", chosen.panel_width),
          [=] { return time_together(input.communicator(), multiply); },
          [=] { return input.error_after(operands.c, multiply); }};
}

/// Twill's default, each of its algorithms, and the peers.
template <class T>
Problem every_algorithm_and_peer(const ProductInput<T>& input, const Grid& grid) {
  Problem problem = input.problem();
  const ProductOperands<T> operands = input.operands(grid);
  problem.contenders.push_back(twill_gemm("twill", input, operands, {}));
  problem.contenders.push_back(twill_gemm("twill-summa", input, operands, {GemmAlgorithm::summa, Stationary::c}));
  problem.contenders.push_back(twill_gemm("twill-2.5d", input, operands, {GemmAlgorithm::summa_25d}));
  if (const Grid square(input.communicator()); square.rows() == square.columns()) {
    problem.contenders.push_back(twill_gemm("twill-cannon", input,
                                            grid.rows() == square.rows() ? operands : input.operands(square),
                                            {GemmAlgorithm::cannon}));
  } else {
    problem.notes.emplace_back("Cannon's algorithm needs 1, 4, 9, ... ranks");
  }
  add_vendor_gemm(problem, input);
  add_scalapack_gemm(problem, input);
  return problem;
}

}  // namespace twill::perf
