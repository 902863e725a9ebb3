#include <algorithm>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/kernel/detail/compression.hpp>
#include <twill/algorithms/kernel/detail/nested_product.hpp>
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
  const double to_make = costs.flop * flops_of_entry(system.axes()) * (system.is_symmetric ? 0.5 : 1);
  return {matrix.method, 0, entries * (matrix.method == KernelMethod::stored ? costs.read : to_make)};
}

bool is_compressed(KernelMethod method) {
  return method == KernelMethod::hierarchical || method == KernelMethod::nested;
}

/// Of a matrix that is to be compressed. Where nested bases serve, they build so much faster that they always win.
template <class T>
bool nests(const KernelMatrixState<T>& matrix) {
  return matrix.method != KernelMethod::hierarchical && can_nest(matrix.system);
}

/// Fitted to even points in a cube, the costliest shape.
template <class T>
ProductCost nested_cost(const KernelSystem<T>& system, const Costs& costs, double tolerance) {
  const double digits = std::max(3.0, -std::log10(tolerance));
  const double entries_per_point = system.axes() < 3 ? 50 * digits : 1.5 * std::pow(digits, 4);
  const auto points = static_cast<double>(system.targets.count() + system.size()) / 2;
  const double each = points * entries_per_point * costs.flop * flops_of_entry(system.axes());
  const double bases = system.axes() < 3 ? 0 : 5000 * std::pow(digits, 7);
  return {KernelMethod::nested, latency_of_compression(costs) + bases + 4 * each, each + costs.of_latency(40, 1)};
}

template <class T>
double entries_at(const KernelMatrixState<T>& matrix, double tolerance, double row_norm) {
  const double own =
      forecast_entries(partition_of(entry_source(matrix.system, row_norm), matrix.options.hierarchical, tolerance));
  return all_reduce_value(matrix.system.communicator, own, Reduction::sum);
}

template <class T>
ProductCost flat_cost(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance, double row_norm) {
  const Communicator& ranks = matrix.system.communicator;
  const double entries = entries_at(matrix, tolerance, row_norm);
  const HierarchicalOptions& options = matrix.options.hierarchical;
  const double room = options.storage == BlockStorage::recomputed ? 0 : hierarchical::storage_room(ranks, options);
  const double stored = std::min(entries, room * ranks.size() / sizeof(T));
  return {KernelMethod::hierarchical, latency_of_compression(costs) + stored * costs.flop * flops_to_store,
          stored * costs.read + (entries - stored) * costs.flop * flops_to_recompute};
}

}  // namespace

template <class T>
ProductCost product_for_solve(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance) {
  const KernelSystem<T>& system = matrix.system;
  const bool must_compress = is_compressed(matrix.method);
  const ProductCost exact = exact_cost(matrix, costs);
  if (!may_compress(matrix) && !must_compress) return exact;
  // A functor's entries may not be finite, which only the solver may report.
  if (system.entries.formula() == nullptr)
    return {matrix.method, 0, 2000 * costs.read * static_cast<double>(system.size())};

  const double row_norm = typical_row_norm(system);
  const double likely =
      std::clamp(tolerance * std::max(10 * system.ridge, 1e-4) / row_norm, least_compression_tolerance<T>, 1e-3);
  const ProductCost compressed =
      nests(matrix) ? nested_cost(system, costs, likely) : flat_cost(matrix, costs, likely, row_norm);
  return must_compress || compressed.set_up + usual_iterations * compressed.each < usual_iterations * exact.each
             ? compressed
             : exact;
}

template <class T>
void multiply_once(const KernelMatrix<T>& matrix, const Vector<const T>& x, const Vector<T>& y) {
  const KernelMatrixState<T>& state = KernelMatrixState<T>::of(matrix);
  const KernelSystem<T>& system = state.system;
  const bool must_compress = is_compressed(state.method);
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
  const double wanted =
      kept * (nests(state) ? nested_tolerance<T>(options) : hierarchical::compression_tolerance<T>(options));
  const double tolerance = std::max(wanted, least_compression_tolerance<T>);
  const auto pays = [&] {
    const Costs costs = costs_on(system.communicator);
    const double exact = exact_cost(state, costs).each;
    if (nests(state)) return nested_cost(system, costs, tolerance).set_up < exact;
    return latency_of_compression(costs) + entries_at(state, tolerance, row_norm) * costs.flop * flops_to_recompute <
           exact;
  };
  if (!must_compress && (wanted < tolerance || !pays())) return matrix.apply(1, x, 0, y);

  if (nests(state)) {
    const SortedSystem<T> sorted = sorted_along_curve(system);
    const RowMap<T> map =
        in_given_order(nested_product(sorted, options, tolerance, row_norm).map, sorted.sources, sorted.targets);
    return operator_in_place(map, system.ridge, matrix.domain(), matrix.range()).apply(1, x, 0, y);
  }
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
