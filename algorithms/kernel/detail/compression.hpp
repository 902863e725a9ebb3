#pragma once

#include <twill/algorithms/hierarchical/hierarchical_matrix.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>

// A kernel matrix as a hierarchical one.
namespace twill::detail::kernel {

using hierarchical::HierarchicalMatrix;
using hierarchical::least_compression_tolerance;

/// Collective. `row_norm` is typical_row_norm(system).
template <class T>
hierarchical::EntrySource<T> entry_source(const KernelSystem<T>& system, double row_norm) {
  const KernelEntries<T>& entries = system.entries;
  return {system.communicator,
          system.targets.everywhere(),
          system.sources.everywhere(),
          system.is_symmetric,
          entries.length_scales(),
          entries.family() == KernelFamily::laplacian,
          [entries](const EntryBatch<T>& batch) { entries.fill(batch); },
          [entries](const hierarchical::CrossLaunch<T>& launch) { entries.approximate(launch); },
          [entries](double entry) { return entries.reach(entry); },
          row_norm};
}

/// Collective. What it holds, and the error of its product with a random vector on a sample of exact rows.
template <class T>
Compression measure(const KernelSystem<T>& system, const HierarchicalMatrix<T>& compressed) {
  const LocalMatrix<T> x = random_rows<T>(system.columns(), 1);
  const auto y = allocate<LocalMatrix<T>>("twill::kernel::check", system.rows().count(), 1);
  Compression found = compressed.survey(x, y);
  const SampledRows<T> sample(system, 256);
  const double gap = root_mean_square_gap(sample.of(y), sample.product(x));
  found.error = gap == 0 ? 0 : gap * std::sqrt(3) / compressed.row_norm();
  return found;
}

}  // namespace twill::detail::kernel
