#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/eigen/detail/phases.hpp>
#include <twill/algorithms/eigen/detail/request.hpp>
#include <twill/algorithms/eigen/eigh.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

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

/// Collective.
template <class T>
EighOptions agree_on_standard_problem(const char* call, const Matrix<const T>& a, EighOptions options,
                                      const EighOutputs<T>& outputs, bool has_vectors) {
  options.overlap_threshold = 0;
  const EighOptions checked = agree_on_problem(call, "A", a, options, outputs);
  require_workspace(call, a, has_vectors, checked);
  return checked;
}

template <class T>
EighResults<T> solve_standard(const char* call, const Matrix<const T>& a, const EighOptions& checked,
                              const WorkspacePair& workspace, const EighOutputs<T>& outputs, bool has_vectors) {
  const Region region("twill::eigen::eigh");
  EighPhases<T> phases(call, a.grid(), checked, has_vectors ? expected_vectors(checked, a.rows()) : 0, workspace);
  if (!phases.load({as_upper(a, checked.triangle, a.grid().communicator())})) {
    require_finite(call, "A", a, checked.triangle, workspace.device);
  }
  EighResults<T> results = place_results(call, a, outputs, has_vectors, phases.reduce());
  phases.solve(results.values.data(), results.vectors);
  results.report = phases.report();
  return results;
}

template <class T>
EighResults<T> solve_once(const Matrix<const T>& a, const EighOptions& options, const EighOutputs<T>& outputs,
                          bool has_vectors) {
  const char* call = has_vectors ? "eigh" : "eigvalsh";
  const EighOptions checked = agree_on_standard_problem(call, a, options, outputs, has_vectors);
  const Communicator& ranks = a.grid().communicator();
  const WorkspaceTrimmer trimmer(ranks);
  return solve_standard(call, a, checked, shared_workspaces(ranks), outputs, has_vectors);
}

template <class T>
std::unique_ptr<EighState> new_plan(const Matrix<const T>& a, const Matrix<T>* vectors, const EighOptions& options) {
  const EighOptions checked =
      agree_on_standard_problem<T>("EighPlan", a, options, {nullptr, vectors}, vectors != nullptr);
  return std::make_unique<EighState>(EighState{a.grid(), a.rows(), checked, vectors != nullptr});
}

template <class T>
EighReport apply_plan(EighState& plan, const Matrix<const T>& a, const EighOutputs<T>& outputs) {
  const char* call = "EighPlan::apply";
  const bool has_vectors = outputs.vectors != nullptr;
  check_planned(call, a, plan.order, plan.grid);
  if (has_vectors && !plan.has_vectors) throw Error(text(call, ": the plan was made without vectors"));
  check_outputs(call, a, plan.options, outputs);
  return solve_standard(call, a, plan.options, {plan.device, plan.host}, outputs, has_vectors).report;
}

}  // namespace

template <class T>
Eigenpairs<T> new_eigenpairs(const Matrix<const T>& a, const EighOptions& options) {
  return solve_once<T>(a, options, {}, true).pairs();
}

template <class T>
Eigenvalues<T> new_eigenvalues(const Matrix<const T>& a, const EighOptions& options) {
  return solve_once<T>(a, options, {}, false).values;
}

template <class T>
EighReport eigh_into(const Matrix<const T>& a, const Eigenvalues<T>& values, const Matrix<T>* vectors,
                     const EighOptions& options) {
  return solve_once<T>(a, options, {&values, vectors}, vectors != nullptr).report;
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

const char* name(ReductionStages stages) {
  return stages == ReductionStages::one ? "one-stage" : stages == ReductionStages::two ? "two-stage" : "auto";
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
  return detail::eigen::apply_plan(*state_, a, {&values, &vectors});
}

template <class T>
EighReport EighPlan<T>::apply(const Matrix<const T>& a, const Eigenvalues<T>& values) {
  return detail::eigen::apply_plan(*state_, a, {&values, nullptr});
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
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
