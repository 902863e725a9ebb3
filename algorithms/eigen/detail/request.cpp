#include <twill/algorithms/data/detail/matrix_checks.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/eigen/detail/request.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::eigen {
namespace {

/// Local.
EighOptions checked_options(const char* call, Index n, EighOptions options) {
  if (options.first_index < 0 || options.first_index > n) {
    throw Error(text(call, ": first_index must be from 0 to the order, ", n, ", and is ", options.first_index));
  }
  const Index count = options.count.value_or(n - options.first_index);
  if (count < 0 || count > n - options.first_index) {
    throw Error(text(call, ": count must be from 0 to ", n - options.first_index, " for order ", n,
                     " and first_index = ", options.first_index, ", and is ", count));
  }
  for (const auto& [option, value] :
       {std::pair("panel_width", options.panel_width), std::pair("reflector_block", options.reflector_block)}) {
    if (value < 0) throw Error(text(call, ": ", option, " must be 0 (automatic) or more, and is ", value));
  }
  if (options.between && (options.count || options.first_index != 0)) {
    throw Error(text(call, ": give either an interval or first_index and count, not both"));
  }
  if (options.between && !(options.between->low <= options.between->high)) {
    throw Error(
        text(call, ": an interval needs low <= high, and has ", options.between->low, " and ", options.between->high));
  }
  if (!(options.overlap_threshold >= 0 && std::isfinite(options.overlap_threshold))) {
    throw Error(text(call, ": overlap_threshold must be finite and 0 or more, and is ", options.overlap_threshold));
  }
  if (!options.between && options.overlap_threshold == 0) options.count = count;
  // Wider blocks are no faster, and would take as much memory as the whole matrix.
  constexpr Index widest = 512;
  options.panel_width = std::min(options.panel_width, widest);
  options.reflector_block = std::min(options.reflector_block, widest);
  return options;
}

}  // namespace

template <class T>
void check_outputs(const char* call, const Matrix<const T>& a, const EighOptions& options,
                   const EighOutputs<T>& outputs) {
  if (outputs.values != nullptr && options.count && row_count(*outputs.values) != *options.count) {
    throw Error(text(call, ": ", *options.count, " values are asked for, but their View has room for ",
                     outputs.values->size()));
  }
  if (outputs.vectors == nullptr) return;
  const Matrix<T>& vectors = *outputs.vectors;
  const Index count =
      options.count.value_or(outputs.values != nullptr ? row_count(*outputs.values) : vectors.columns());
  if (vectors.rows() != a.rows() || vectors.columns() != count) {
    throw Error(text(call, ": the vectors are ", a.rows(), 'x', count, ", but their Matrix is ", size_text(vectors)));
  }
  check_same_processes(call, "A", a.grid(), "the vectors", vectors.grid());
}

template <class T>
EighOptions agree_on_problem(const char* call, const char* name, const Matrix<const T>& a, const EighOptions& options,
                             const EighOutputs<T>& outputs) {
  const Interval between = options.between.value_or(Interval{0, 0});
  const bool room_is_free = outputs.values != nullptr && (options.between || options.overlap_threshold > 0);
  std::vector<CollectiveArgument> arguments{{"the triangle", options.triangle},
                                            {"first_index", options.first_index},
                                            {"count (-1 for none)", options.count.value_or(-1)},
                                            {"the tridiagonal solver", options.tridiagonal},
                                            {"panel_width", options.panel_width},
                                            {"reflector_block", options.reflector_block},
                                            {"whether there is an interval", options.between.has_value()},
                                            {"the interval's low end", between.low},
                                            {"the interval's high end", between.high},
                                            {"the stages", options.stages},
                                            {"overlap_threshold", options.overlap_threshold},
                                            {"the room for values", room_is_free ? outputs.values->size() : 0},
                                            {"whether vectors are wanted", outputs.vectors != nullptr}};
  describe<T>(arguments, name, a);
  describe<T>(arguments, "the vectors", outputs.vectors != nullptr ? Matrix<const T>(*outputs.vectors) : a);
  EighOptions checked;
  agree_to_compute(a.grid().communicator(), call, arguments, [&] {
    if (a.columns() != a.rows()) throw Error(text(call, ": ", name, " must be square, and is ", size_text(a)));
    checked = checked_options(call, a.rows(), options);
    check_outputs(call, a, checked, outputs);
  });
  return checked;
}

template <class T>
void check_planned(const char* call, const Matrix<const T>& a, Index order, const Grid& grid) {
  if (a.rows() != order || a.columns() != order) {
    throw Error(text(call, ": the plan is for ", order, 'x', order, ", not ", size_text(a)));
  }
  if (!same_grid(a.grid(), grid)) throw Error(text(call, ": A must lie on the grid that the plan was made for"));
}

// The triangle takes a rank's share of n² numbers, and the tridiagonal solve up to twice that.
template <class T>
void require_workspace(const char* call, const Matrix<const T>& a, bool has_vectors, const EighOptions& options,
                       int more_matrices) {
  const Communicator& ranks = a.grid().communicator();
  const double share = std::pow(static_cast<double>(a.rows()), 2) * sizeof(T) / ranks.size();
  const bool triangle_alone = !has_vectors && options.tridiagonal != TridiagonalSolver::divide;
  if (share > unchecked_bytes) {
    require_memory(ranks, text(call, ": the workspace for order ", a.rows()),
                   ((triangle_alone ? 1 : 3) + more_matrices) * share);
  }
}

template <class T>
EighResults<T> place_results(const char* call, const Matrix<const T>& a, const EighOutputs<T>& outputs,
                             bool has_vectors, Index count) {
  if (outputs.values == nullptr) {
    const Eigenvalues<T> values("twill::eigen::values", count);
    if (!has_vectors) return {values};
    const Index column_block = count == a.columns() ? a.column_map().block : evenly(count, a.grid().columns()).block;
    return {values, Matrix<T>(a.grid(), a.rows(), count,
                              {a.row_map().block, column_block, a.row_map().source, a.column_map().source})};
  }
  if (count > row_count(*outputs.values)) {
    throw Error(
        text(call, ": there are ", count, " values to write, but their View has room for ", outputs.values->size()));
  }
  if (!has_vectors) return {*outputs.values};
  return {*outputs.values, outputs.vectors->window(0, 0, a.rows(), count)};
}

WorkspaceTrimmer::~WorkspaceTrimmer() {
  trim_shared_workspace(ranks_);
}

#define TWILL_INSTANTIATE(T)                                                                                      \
  template EighOptions agree_on_problem<T>(const char*, const char*, const Matrix<const T>&, const EighOptions&,  \
                                           const EighOutputs<T>&);                                                \
  template void check_outputs<T>(const char*, const Matrix<const T>&, const EighOptions&, const EighOutputs<T>&); \
  template void check_planned<T>(const char*, const Matrix<const T>&, Index, const Grid&);                        \
  template void require_workspace<T>(const char*, const Matrix<const T>&, bool, const EighOptions&, int);         \
  template EighResults<T> place_results<T>(const char*, const Matrix<const T>&, const EighOutputs<T>&, bool, Index);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
