#include <algorithm>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/kernel/detail/compression.hpp>
#include <twill/algorithms/kernel/detail/product_choice.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>
#include <twill/comm/detail/host_values.hpp>

namespace twill::detail::kernel {
namespace {

// For each entry that compression leaves.
constexpr double flops_to_store = 500;
constexpr double flops_to_recompute = 250;

constexpr double usual_iterations = 12;

/// Of making the trees and the blocks, at any size.
double latency_of_compression(const Costs& costs) {
  return costs.of_latency(500, 250);
}

template <class T>
ProductCost exact_cost(const KernelMatrixState<T>& matrix, const Costs& costs) {
  const KernelSystem<T>& system = matrix.system;
  const double entries = static_cast<double>(system.targets.count()) * static_cast<double>(system.size());
  const double to_make = costs.flop * flops_of_entry(system.sources.all().axes) * (system.is_symmetric ? 0.5 : 1);
  return {matrix.method, 0, entries * (matrix.method == KernelMethod::stored ? costs.read : to_make)};
}

/// Only a built-in kernel is known to be smooth enough. In more dimensions or with fewer points, even the forecast
/// would cost too much.
template <class T>
bool may_compress(const KernelMatrixState<T>& matrix) {
  const KernelSystem<T>& system = matrix.system;
  return matrix.options.method == KernelMethod::automatic && system.entries.formula() != nullptr &&
         system.sources.all().axes <= 4 && std::min(system.targets.count(), system.size()) >= 8192;
}

template <class T>
double entries_at(const KernelMatrixState<T>& matrix, double tolerance, double row_norm) {
  const double own =
      forecast_entries(partition_of(entry_source(matrix.system, row_norm), matrix.options.hierarchical, tolerance));
  return all_reduce_value(matrix.system.communicator, own, Reduction::sum);
}

}  // namespace

template <class T>
ProductCost product_for_solve(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance) {
  const KernelSystem<T>& system = matrix.system;
  const bool must_compress = matrix.method == KernelMethod::hierarchical;
  const ProductCost exact = exact_cost(matrix, costs);
  if (!may_compress(matrix) && !must_compress) return exact;
  // A functor's entries may not be finite, which only the solver may report.
  if (system.entries.formula() == nullptr)
    return {matrix.method, 0, 2000 * costs.read * static_cast<double>(system.size())};

  const double row_norm = typical_row_norm(system);
  const double likely =
      std::clamp(tolerance * std::max(10 * system.ridge, 1e-4) / row_norm, least_compression_tolerance<T>, 1e-3);
  const double entries = entries_at(matrix, likely, row_norm);
  const HierarchicalOptions& options = matrix.options.hierarchical;
  const double room =
      options.storage == BlockStorage::recomputed ? 0 : hierarchical::storage_room(system.communicator, options);
  const double stored = std::min(entries, room * system.communicator.size() / sizeof(T));
  const ProductCost compressed{KernelMethod::hierarchical,
                               latency_of_compression(costs) + stored * costs.flop * flops_to_store,
                               stored * costs.read + (entries - stored) * costs.flop * flops_to_recompute};
  return must_compress || compressed.set_up + usual_iterations * compressed.each < usual_iterations * exact.each
             ? compressed
             : exact;
}

template <class T>
void multiply_once(const KernelMatrix<T>& matrix, const Vector<const T>& x, const Vector<T>& y) {
  const KernelMatrixState<T>& state = KernelMatrixState<T>::of(matrix);
  const KernelSystem<T>& system = state.system;
  const bool must_compress = state.method == KernelMethod::hierarchical;
  if (!may_compress(state) && !must_compress) return matrix.apply(1, x, 0, y);

  const double row_norm = typical_row_norm(system);
  const Vector<T> even(Distribution(system.communicator, system.size()), x.columns());
  redistribute(x, even);
  double kept = 1;
  for (Index j = 0; j < x.columns(); ++j) {
    const Vector<const T> column = even.column_window(j);
    const double uncancelled = row_norm * norm(column) / std::sqrt(static_cast<double>(system.size()));
    kept = std::min(kept, root_mean_square(SampledRows<T>(system, 128).product(column.local())) / uncancelled);
  }
  HierarchicalOptions options = state.options.hierarchical;
  const double wanted = kept * hierarchical::compression_tolerance<T>(options);
  const double tolerance = std::max(wanted, least_compression_tolerance<T>);
  const auto pays = [&] {
    const Costs costs = costs_on(system.communicator);
    return latency_of_compression(costs) + entries_at(state, tolerance, row_norm) * costs.flop * flops_to_recompute <
           exact_cost(state, costs).each;
  };
  if (!must_compress && (wanted < tolerance || !pays())) return matrix.apply(1, x, 0, y);

  if (x.columns() == 1 && options.storage == BlockStorage::automatic) options.storage = BlockStorage::recomputed;
  const HierarchicalMatrix<T> compressed(entry_source(system, row_norm), options, tolerance);
  operator_of<T>(std::cref(compressed), system.ridge, matrix.domain(), matrix.range()).apply(1, x, 0, y);
}

#define TWILL_INSTANTIATE(T)                                                                 \
  template ProductCost product_for_solve(const KernelMatrixState<T>&, const Costs&, double); \
  template void multiply_once(const KernelMatrix<T>&, const Vector<const T>&, const Vector<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
