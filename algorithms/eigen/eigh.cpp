#include <twill/algorithms/data/detail/matrix_checks.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/eigen/detail/phases.hpp>
#include <twill/algorithms/eigen/eigh.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::eigen {

struct EighState {
  Grid grid;
  Index order;
  EighOptions options;
  bool has_vectors;
  Workspace device{"twill::workspace"};
  Workspace host{"twill::workspace", Workspace::Memory::pinned_host};
};

namespace {

/// Local. The options with their count filled in.
template <class T>
EighOptions checked_options(const char* call, const Matrix<const T>& a, EighOptions options) {
  const Index n = a.rows();
  if (a.columns() != n) throw Error(text(call, ": A must be square, and is ", size_text(a)));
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
  options.count = count;
  // Wider blocks are no faster, and would take as much memory as the whole matrix.
  constexpr Index widest = 512;
  options.panel_width = std::min(options.panel_width, widest);
  options.reflector_block = std::min(options.reflector_block, widest);
  return options;
}

/// Local.
template <class T>
void check_vectors(const char* call, const Matrix<const T>& a, const EighOptions& options, const Matrix<T>* vectors) {
  const Index count = options.count.value_or(0);
  if (vectors == nullptr) return;
  if (vectors->rows() != a.rows() || vectors->columns() != count) {
    throw Error(text(call, ": the vectors are ", a.rows(), 'x', count, ", but their Matrix is ", size_text(*vectors)));
  }
  check_same_processes(call, "A", a.grid(), "the vectors", vectors->grid());
}

/// Local.
template <class T>
void check_values(const char* call, const EighOptions& options, const Eigenvalues<T>* values) {
  const Index count = options.count.value_or(0);
  if (values != nullptr && row_count(*values) != count) {
    throw Error(text(call, ": ", count, " values are asked for, but their View has room for ", values->size()));
  }
}

/// Collective. The triangle takes a rank's share of n² numbers, and the tridiagonal solve up to twice that.
template <class T>
void require_workspace(const char* call, const Matrix<const T>& a, bool has_vectors, const EighOptions& options) {
  const Communicator& ranks = a.grid().communicator();
  const double share = std::pow(static_cast<double>(a.rows()), 2) * sizeof(T) / ranks.size();
  const bool triangle_alone = !has_vectors && options.tridiagonal != TridiagonalSolver::divide;
  if (share > unchecked_bytes) {
    require_memory(ranks, text(call, ": the workspace for order ", a.rows()), (triangle_alone ? 1 : 3) * share);
  }
}

/// Collective. Checks the outputs that exist already.
template <class T>
EighOptions agree_on_problem(const char* call, const Matrix<const T>& a, const EighOptions& options,
                             const Eigenvalues<T>* values = nullptr, const Matrix<T>* vectors = nullptr) {
  std::vector<CollectiveArgument> arguments{{"the triangle", options.triangle},
                                            {"first_index", options.first_index},
                                            {"count (-1 for none)", options.count.value_or(-1)},
                                            {"the tridiagonal solver", options.tridiagonal},
                                            {"panel_width", options.panel_width},
                                            {"reflector_block", options.reflector_block},
                                            {"whether vectors are wanted", vectors != nullptr}};
  describe<T>(arguments, "A", a);
  describe<T>(arguments, "the vectors", vectors != nullptr ? Matrix<const T>(*vectors) : a);
  EighOptions checked;
  agree_to_compute(a.grid().communicator(), call, arguments, [&] {
    checked = checked_options(call, a, options);
    check_values<T>(call, checked, values);
    check_vectors(call, a, checked, vectors);
  });
  return checked;
}

template <class T>
EighReport solve_once(const char* call, const Matrix<const T>& a, const EighOptions& checked,
                      const Eigenvalues<T>& values, const Matrix<T>* vectors) {
  require_workspace(call, a, vectors != nullptr, checked);
  const Communicator& ranks = a.grid().communicator();
  // Also after an error.
  const std::shared_ptr<const Communicator> trim(&ranks,
                                                 [](const Communicator* used) { trim_shared_workspace(*used); });
  return run_phases(call, a, checked, shared_workspaces(ranks), values.data(), vectors);
}

template <class T>
std::unique_ptr<EighState> new_plan(const Matrix<const T>& a, const Matrix<T>* vectors, const EighOptions& options) {
  const EighOptions checked = agree_on_problem<T>("EighPlan", a, options, nullptr, vectors);
  require_workspace("EighPlan", a, vectors != nullptr, checked);
  return std::make_unique<EighState>(EighState{a.grid(), a.rows(), checked, vectors != nullptr});
}

template <class T>
EighReport apply_plan(EighState& plan, const Matrix<const T>& a, const Eigenvalues<T>& values,
                      const Matrix<T>* vectors) {
  const char* call = "EighPlan::apply";
  if (a.rows() != plan.order || a.columns() != plan.order) {
    throw Error(text(call, ": the plan is for ", plan.order, 'x', plan.order, ", not ", size_text(a)));
  }
  if (!same_grid(a.grid(), plan.grid)) throw Error(text(call, ": A must lie on the grid that the plan was made for"));
  if (vectors != nullptr && !plan.has_vectors) throw Error(text(call, ": the plan was made without vectors"));
  check_values<T>(call, plan.options, &values);
  check_vectors(call, a, plan.options, vectors);
  return run_phases(call, a, plan.options, {plan.device, plan.host}, values.data(), vectors);
}

}  // namespace

template <class T>
Eigenpairs<T> new_eigenpairs(const Matrix<const T>& a, const EighOptions& options) {
  const EighOptions checked = agree_on_problem<T>("eigh", a, options);
  const Index count = checked.count.value_or(0);
  const Index column_block = count == a.columns() ? a.column_map().block : evenly(count, a.grid().columns()).block;
  const MatrixLayout layout{a.row_map().block, column_block, a.row_map().source, a.column_map().source};
  Eigenpairs<T> pairs{Eigenvalues<T>("twill::eigen::values", count), Matrix<T>(a.grid(), a.rows(), count, layout), {}};
  pairs.report = solve_once("eigh", a, checked, pairs.values, &pairs.vectors);
  return pairs;
}

template <class T>
Eigenvalues<T> new_eigenvalues(const Matrix<const T>& a, const EighOptions& options) {
  const EighOptions checked = agree_on_problem<T>("eigvalsh", a, options);
  Eigenvalues<T> values("twill::eigen::values", checked.count.value_or(0));
  solve_once<T>("eigvalsh", a, checked, values, nullptr);
  return values;
}

template <class T>
EighReport eigh_into(const Matrix<const T>& a, const Eigenvalues<T>& values, const Matrix<T>* vectors,
                     const EighOptions& options) {
  const char* call = vectors != nullptr ? "eigh" : "eigvalsh";
  return solve_once(call, a, agree_on_problem<T>(call, a, options, &values, vectors), values, vectors);
}

}  // namespace detail::eigen

const char* name(TridiagonalSolver solver) {
  switch (solver) {
    case TridiagonalSolver::divide:
      return "divide";
    case TridiagonalSolver::mrrr:
      return "mrrr";
    case TridiagonalSolver::bisection:
      return "bisection";
    case TridiagonalSolver::automatic:
      break;
  }
  return "auto";
}

template <class T>
EighPlan<T>::EighPlan(const Matrix<const T>& a, const EighOptions& options)
    : state_(detail::eigen::new_plan<T>(a, nullptr, options)) {}

template <class T>
EighPlan<T>::EighPlan(const Matrix<const T>& a, const Matrix<T>& vectors, const EighOptions& options)
    : state_(detail::eigen::new_plan(a, &vectors, options)) {}

template <class T>
EighPlan<T>::~EighPlan() = default;

template <class T>
EighPlan<T>::EighPlan(EighPlan&&) noexcept = default;

template <class T>
EighPlan<T>& EighPlan<T>::operator=(EighPlan&&) noexcept = default;

template <class T>
EighReport EighPlan<T>::apply(const Matrix<const T>& a, const Eigenvalues<T>& values, const Matrix<T>& vectors) {
  return detail::eigen::apply_plan(*state_, a, values, &vectors);
}

template <class T>
EighReport EighPlan<T>::apply(const Matrix<const T>& a, const Eigenvalues<T>& values) {
  return detail::eigen::apply_plan<T>(*state_, a, values, nullptr);
}

template <class T>
std::size_t EighPlan<T>::workspace_bytes() const {
  return state_->device.held_bytes();
}

#define TWILL_INSTANTIATE(T)                                                                                       \
  template Eigenpairs<T> detail::eigen::new_eigenpairs<T>(const Matrix<const T>&, const EighOptions&);             \
  template Eigenvalues<T> detail::eigen::new_eigenvalues<T>(const Matrix<const T>&, const EighOptions&);           \
  template EighReport detail::eigen::eigh_into<T>(const Matrix<const T>&, const Eigenvalues<T>&, const Matrix<T>*, \
                                                  const EighOptions&);                                             \
  template class EighPlan<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
