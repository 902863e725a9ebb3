#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <twill/algorithms/kernel/kernel.hpp>
#include <twill/algorithms/kernel/kernel_options.hpp>
#include <twill/bindings/python/arrays.hpp>

// The module pytwill._core. Only the package's own Python calls it, and pytwill/_core.pyi has its signatures.
namespace twill::detail::python {

void bind_dense(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_helmholtz(nb::module_& module);
void bind_regression(nb::module_& module);

/// With the GIL.
inline nb::dict report_of(const SolveReport& report) {
  nb::dict fields;
  fields["converged"] = report.converged();
  fields["reason"] = name(report.reason);
  fields["iterations"] = report.iterations;
  fields["residual"] = report.residual;
  return fields;
}

inline KernelFamily family_named(const std::string& word) {
  return choice_of<KernelFamily>("kernel", word, static_cast<int>(KernelFamily::laplacian) + 1);
}

inline KernelMatrixOptions method_named(const std::string& word) {
  return {choice_of<KernelMethod>("method", word, static_cast<int>(KernelMethod::dense) + 1)};
}

inline KernelSolveOptions kernel_solve_options(std::optional<double> tolerance, std::optional<Index> max_iterations,
                                               const Communicator& ranks) {
  KernelSolveOptions options{tolerance};
  if (max_iterations) options.max_iterations = *max_iterations;
  check_interrupts_in(options.progress, ranks);
  check_interrupts_in(options.set_up_progress, ranks);
  return options;
}

}  // namespace twill::detail::python
