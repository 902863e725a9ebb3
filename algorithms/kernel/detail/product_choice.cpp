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

constexpr Index most_flat_points = 2000000;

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

// Which forms are worth weighing, for a matrix that may be compressed.

template <class T>
bool may_nest(const KernelMatrixState<T>& matrix, double tolerance) {
  if (is_compressed(matrix.method)) return matrix.method == KernelMethod::nested;
  return can_nest(matrix.system) && tolerance >= least_nested_tolerance(matrix.system.axes());
}

/// In one and two dimensions nested bases win at any size. In three, stored blocks multiply faster while they fit, but
/// every rank would hold and send whole vectors.
template <class T>
bool may_be_flat(const KernelMatrixState<T>& matrix, double tolerance) {
  const KernelSystem<T>& system = matrix.system;
  if (!may_nest(matrix, tolerance)) return true;
  return matrix.method != KernelMethod::nested && system.axes() == 3 &&
         std::max(system.size(), system.targets.count()) <= most_flat_points;
}

/// Fitted to even points in a cube, in entries of the fused product.
template <class T>
ProductCost nested_cost(const KernelSystem<T>& system, const Costs& costs, double tolerance) {
  const double digits = std::max(3.0, -std::log10(tolerance));
  const double entries_per_point = (system.axes() < 3 ? 8 : 200) * digits * digits;
  const auto points = static_cast<double>(system.targets.count() + system.size()) / 2;
  const double each = points * entries_per_point * costs.flop * flops_of_entry(system.axes());
  // Only a few ranks find a skeleton at once.
  const double skeletons =
      system.axes() < 3 ? 0 : 2e4 * std::pow(digits, 7) * std::max(1.0, system.communicator.size() / 3.0);
  return {KernelMethod::nested, latency_of_compression(costs) + skeletons + 2 * each, each + costs.of_latency(40, 1)};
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
  // An entry costs in proportion to its block's rank, which is about three times as high in space as in a plane.
  const double to_store = flops_to_store * (matrix.system.axes() == 3 ? 3 : 1);
  return {KernelMethod::hierarchical, latency_of_compression(costs) + stored * costs.flop * to_store,
          stored * costs.read + (entries - stored) * costs.flop * flops_to_recompute};
}

/// For so many products. Of equal ones it is the first.
ProductCost cheapest(const std::vector<ProductCost>& candidates, double products) {
  return *std::min_element(candidates.begin(), candidates.end(), [&](const ProductCost& a, const ProductCost& b) {
    return a.set_up + products * a.each < b.set_up + products * b.each;
  });
}

/// For one product, with nothing kept. `is_met` is false if no compression is as tight as the caller needs.
template <class T>
KernelMethod method_for_once(const KernelMatrixState<T>& matrix, double tolerance, bool is_met, double row_norm) {
  if (is_compressed(matrix.method) || !is_met) return matrix.method;
  const Costs costs = costs_on(matrix.system.communicator);
  std::vector<ProductCost> candidates{exact_cost(matrix, costs)};
  if (may_nest(matrix, tolerance)) candidates.push_back(nested_cost(matrix.system, costs, tolerance));
  if (may_be_flat(matrix, tolerance)) {
    candidates.push_back({KernelMethod::hierarchical, latency_of_compression(costs),
                          entries_at(matrix, tolerance, row_norm) * costs.flop * flops_to_recompute});
  }
  return cheapest(candidates, 1).method;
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
  std::vector<ProductCost> candidates;
  if (!must_compress) candidates.push_back(exact);
  if (may_nest(matrix, likely)) candidates.push_back(nested_cost(system, costs, likely));
  if (may_be_flat(matrix, likely)) candidates.push_back(flat_cost(matrix, costs, likely, row_norm));
  return cheapest(candidates, usual_iterations);
}

template <class T>
bool nested_check_pays(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance) {
  if (!may_compress(matrix) || !can_nest(matrix.system)) return false;
  // The weights may be as large as b over the ridge.
  const double needed = tolerance * matrix.system.ridge / typical_row_norm(matrix.system);
  if (!(needed >= 4 * least_compression_tolerance<T>) || !may_nest(matrix, needed / 2)) return false;
  const ProductCost nested = nested_cost(matrix.system, costs, needed);
  return 2 * (nested.set_up + usual_iterations * nested.each) < exact_cost(matrix, costs).each;
}

template <class T>
void multiply_once(const KernelMatrix<T>& matrix, const Vector<const T>& x, const Vector<T>& y) {
  const KernelMatrixState<T>& state = KernelMatrixState<T>::of(matrix);
  const KernelSystem<T>& system = state.system;
  if (!may_compress(state) && !is_compressed(state.method)) return matrix.apply(1, x, 0, y);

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
  // Only the flat form can keep to a fixed rank alone.
  const bool is_nested = state.method == KernelMethod::nested;
  const double wanted =
      kept * (is_nested ? nested_tolerance<T>(options) : hierarchical::compression_tolerance<T>(options));
  const double tolerance = std::max(wanted, least_compression_tolerance<T>);
  const KernelMethod method = method_for_once(state, tolerance, wanted == tolerance, row_norm);
  if (!is_compressed(method)) return matrix.apply(1, x, 0, y);

  if (method == KernelMethod::nested) {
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
  template bool nested_check_pays(const KernelMatrixState<T>&, const Costs&, double);        \
  template void multiply_once(const KernelMatrix<T>&, const Vector<const T>&, const Vector<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
