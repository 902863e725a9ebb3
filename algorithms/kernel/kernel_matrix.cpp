#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/kernel/detail/compression.hpp>
#include <twill/algorithms/kernel/detail/matrix_state.hpp>
#include <twill/algorithms/kernel/detail/nested_product.hpp>
#include <twill/algorithms/kernel/detail/product_choice.hpp>
#include <twill/algorithms/kernel/detail/products.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>
#include <twill/comm/detail/node.hpp>

namespace twill {
namespace detail::kernel {
namespace {

/// From so many axes on, making an entry takes longer than reading it twice.
constexpr int costly_axes = 32;

template <class T>
KernelMethod product_method(const KernelSystem<T>& system, KernelMethod wanted) {
  const Communicator& communicator = system.communicator;
  const bool is_small = stored_bytes(system, 0) <= unchecked_bytes;
  if (wanted == KernelMethod::stored && !is_small) {
    try {
      require_memory(communicator, text("storing a ", system.targets.count(), 'x', system.size(), " kernel matrix"),
                     stored_bytes(system, communicator.rank()));
    } catch (const Error& error) {
      throw Error(text(error.what(), "; the fused method stores no entries"));
    }
  }
  const bool is_empty = system.size() == 0 || system.targets.count() == 0;
  if (wanted == KernelMethod::low_rank || wanted == KernelMethod::dense || is_empty) return KernelMethod::fused;
  if (wanted == KernelMethod::nested && !can_nest(system)) return KernelMethod::hierarchical;
  if (wanted != KernelMethod::automatic) return wanted;

  const bool is_costly = system.entries.formula() == nullptr || system.axes() >= costly_axes;
  const bool stores =
      is_costly && system.is_symmetric && (is_small || stored_bytes(system, 0) < free_bytes_per_rank(communicator) / 2);
  return stores ? KernelMethod::stored : KernelMethod::fused;
}

/// Without targets it is symmetric.
template <class T>
std::shared_ptr<const KernelMatrixState<T>> kernel_matrix_of(const Communicator& communicator,
                                                             const LocalMatrix<const T>* targets,
                                                             const LocalMatrix<const T>& sources,
                                                             const Kernel<T>& kernel, double ridge,
                                                             const KernelMatrixOptions& options) {
  const char* call = "KernelMatrix";
  const Index axes = column_count(sources);
  agree_to_compute(communicator, call,
                   {{"whether there are targets", targets != nullptr},
                    {"the entry size", sizeof(T)},
                    {"the ridge", ridge},
                    {"the method", static_cast<int>(options.method)}},
                   [&] {
                     if (!(ridge >= 0 && ridge <= std::numeric_limits<T>::max())) {
                       throw Error(text(call, ": the ridge must be finite and 0 or more, and is ", ridge));
                     }
                     if (targets != nullptr) check_columns(call, "targets", column_count(*targets), "sources", axes);
                     if (options.method == KernelMethod::nested && axes > most_nested_axes) {
                       throw Error(text(call, ": the nested method takes points of 1 to ", most_nested_axes,
                                        " axes, and these have ", axes, "; use the hierarchical method"));
                     }
                   });
  agree_on_kernel(call, communicator, kernel.built_in(), axes);
  hierarchical::agree_on_compression<T>(call, communicator, options.hierarchical);

  const bool is_symmetric = targets == nullptr;
  const SpreadPoints<T> points(call, is_symmetric ? "the points" : "the sources", communicator, sources);
  const SpreadPoints<T> rows = is_symmetric ? points : SpreadPoints<T>(call, "the targets", communicator, *targets);
  const KernelSystem<T> system{communicator, {kernel, axes}, points, rows, is_symmetric, ridge};
  const KernelMatrixState<T> matrix{system, options, product_method(system, options.method), points.rows(),
                                    rows.rows()};
  // Every method but the nested one gathers the targets, and a lack of room should show now.
  if (matrix.method != KernelMethod::nested && !(may_compress(matrix) && can_nest(system))) rows.everywhere();
  return std::make_shared<KernelMatrixState<T>>(matrix);
}

template <class T>
const Operator<T>& product_of(const KernelMatrixState<T>& matrix) {
  if (matrix.product) return *matrix.product;
  const KernelSystem<T>& system = matrix.system;
  const HierarchicalOptions& options = matrix.options.hierarchical;
  if (matrix.method == KernelMethod::nested) {
    const SortedSystem<T> sorted = sorted_along_curve(system);
    const NestedProduct<T> nested =
        nested_product(sorted, options, nested_tolerance<T>(options), typical_row_norm(system));
    matrix.nested = nested.compression;
    return matrix.product.emplace(operator_in_place(in_given_order(nested.map, sorted.sources, sorted.targets),
                                                    system.ridge, matrix.domain, matrix.range));
  }
  EvenMap<T> map;
  if (matrix.method == KernelMethod::hierarchical) {
    matrix.compressed = std::make_shared<HierarchicalMatrix<T>>(entry_source(system, typical_row_norm(system)), options,
                                                                hierarchical::compression_tolerance<T>(options));
    map = std::cref(*matrix.compressed);
  } else {
    map = matrix.method == KernelMethod::stored ? stored_product(system) : fused_product(system);
  }
  return matrix.product.emplace(operator_of(map, system.ridge, matrix.domain, matrix.range));
}

}  // namespace
}  // namespace detail::kernel

const char* name(KernelMethod method) {
  switch (method) {
    case KernelMethod::stored:
      return "stored";
    case KernelMethod::fused:
      return "fused";
    case KernelMethod::low_rank:
      return "low-rank";
    case KernelMethod::hierarchical:
      return "hierarchical";
    case KernelMethod::nested:
      return "nested";
    case KernelMethod::dense:
      return "dense";
    case KernelMethod::automatic:
      break;
  }
  return "auto";
}

template <class T>
KernelMatrix<T>::KernelMatrix(const Communicator& communicator, const LocalMatrix<const T>& points,
                              const Kernel<T>& kernel, double ridge, const KernelMatrixOptions& options)
    : state_(detail::kernel::kernel_matrix_of<T>(communicator, nullptr, points, kernel, ridge, options)) {}

template <class T>
KernelMatrix<T>::KernelMatrix(const Communicator& communicator, const LocalMatrix<const T>& targets,
                              const LocalMatrix<const T>& sources, const Kernel<T>& kernel,
                              const KernelMatrixOptions& options)
    : state_(detail::kernel::kernel_matrix_of<T>(communicator, &targets, sources, kernel, 0, options)) {}

template <class T>
const Distribution& KernelMatrix<T>::domain() const {
  return state_->domain;
}

template <class T>
const Distribution& KernelMatrix<T>::range() const {
  return state_->range;
}

template <class T>
KernelMethod KernelMatrix<T>::method() const {
  return state_->method;
}

template <class T>
Compression KernelMatrix<T>::compression() const {
  const KernelMethod wanted = state_->options.method;
  if (wanted != KernelMethod::hierarchical && wanted != KernelMethod::nested) {
    throw Error(
        detail::text("KernelMatrix::compression: the method is ", name(method()), ", and not hierarchical or nested"));
  }
  detail::kernel::product_of(*state_);
  return state_->compressed ? measure(state_->system, *state_->compressed) : state_->nested;
}

template <class T>
void KernelMatrix<T>::apply(T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) const {
  detail::check_application("KernelMatrix::apply", domain(), range(), x, y);
  detail::kernel::product_of(*state_).apply(alpha, x, beta, y);
}

template class KernelMatrix<float>;
template class KernelMatrix<double>;

}  // namespace twill
