#include <twill/algorithms/data/detail/matrix_checks.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/eigen/detail/orthonormal_basis.hpp>
#include <twill/algorithms/eigen/detail/phases.hpp>
#include <twill/algorithms/eigen/detail/request.hpp>
#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::eigen {

template <class T>
struct GeneralizedState {
  /// Collective, for options that have been checked.
  GeneralizedState(const char* call, const Matrix<const T>& s, const EighOptions& checked)
      : options(checked), basis(call, s, checked) {
    const Index end = options.first_index + options.count.value_or(0);
    if (end <= basis.dimension()) return;
    throw Error(
        text(call, ": the lowest ", end, " pairs are asked for, but the overlap threshold leaves ", basis.dimension()));
  }

  EighOptions options;
  OrthonormalBasis<T> basis;
  Workspace device{"twill::workspace"};
  Workspace host{"twill::workspace", Workspace::Memory::pinned_host};
};

namespace {

template <class T>
EighResults<T> solve_generalized(const char* call, const GeneralizedState<T>& state, const WorkspacePair& workspace,
                                 const Matrix<const T>& a, const EighOutputs<T>& outputs, bool has_vectors) {
  const Region region("twill::eigen::generalized");
  const OrthonormalBasis<T>& basis = state.basis;
  const Communicator& ranks = basis.grid().communicator();
  EighPhases<T> phases(call, basis.grid(), state.options,
                       has_vectors ? expected_vectors(state.options, basis.dimension()) : 0, workspace);
  EighReport& report = phases.report();
  report.dropped = basis.order() - basis.dimension();

  std::optional<WorkMatrix<T>> w;
  measure_phase("twill::eigen::change_basis", report.change_of_basis,
                [&] { w = basis.half_of_standard_form(a, state.options.triangle, workspace.device); });
  const DistributedView<const T> term = view_of(w->matrix, ranks).read_only();
  const bool is_finite = phases.load({term, term.adjoint()});
  w.reset();
  if (!is_finite) {
    require_finite(call, "A", a, state.options.triangle, workspace.device);
    throw Error(text(call, ": the eigenvalues overflow; scale A down or S up"));
  }

  EighResults<T> results = place_results(call, a, outputs, has_vectors, phases.reduce());
  std::optional<Matrix<T>> in_basis;
  if (has_vectors) in_basis = results.vectors->window(0, 0, basis.dimension(), report.count);
  phases.solve(results.values.data(), in_basis);
  if (has_vectors) {
    measure_phase("twill::eigen::change_basis", report.change_of_basis,
                  [&] { basis.expand(*results.vectors, workspace.device); });
  }
  results.report = report;
  return results;
}

template <class T>
EighResults<T> solve_generalized_once(const char* call, const Matrix<const T>& a, const Matrix<const T>& s,
                                      const EighOptions& options, bool has_vectors) {
  const Communicator& ranks = s.grid().communicator();
  std::vector<CollectiveArgument> arguments;
  describe<T>(arguments, "A", a);
  agree(ranks, call, arguments, [&] {
    check_same_processes(call, "A", a.grid(), "S", s.grid());
    if (size_text(a) != size_text(s)) throw Error(text(call, ": A is ", size_text(a), ", but S is ", size_text(s)));
  });
  const EighOptions checked = agree_on_problem<T>(call, "S", s, options);
  require_workspace(call, s, has_vectors, checked, 2);
  const WorkspaceTrimmer trimmer(ranks);
  return solve_generalized<T>(call, {call, s, checked}, shared_workspaces(ranks), a, {}, has_vectors);
}

template <class T>
EighReport apply_generalized(GeneralizedState<T>& state, const Matrix<const T>& a, const EighOutputs<T>& outputs) {
  const char* call = "GeneralizedEighPlan::apply";
  check_planned(call, a, state.basis.order(), state.basis.grid());
  check_outputs(call, a, state.options, outputs);
  return solve_generalized(call, state, {state.device, state.host}, a, outputs, outputs.vectors != nullptr).report;
}

}  // namespace

template <class T>
Eigenpairs<T> new_eigenpairs(const Matrix<const T>& a, const Matrix<const T>& s, const EighOptions& options) {
  return solve_generalized_once("eigh", a, s, options, true).pairs();
}

template <class T>
Eigenvalues<T> new_eigenvalues(const Matrix<const T>& a, const Matrix<const T>& s, const EighOptions& options) {
  return solve_generalized_once("eigvalsh", a, s, options, false).values;
}

}  // namespace detail::eigen

template <class T>
GeneralizedEighPlan<T>::GeneralizedEighPlan(const Matrix<const T>& s, const EighOptions& options) {
  const char* call = "GeneralizedEighPlan";
  const EighOptions checked = detail::eigen::agree_on_problem<T>(call, "S", s, options);
  detail::eigen::require_workspace(call, s, false, checked, 2);
  state_ = std::make_unique<detail::eigen::GeneralizedState<T>>(call, s, checked);
}

template <class T>
GeneralizedEighPlan<T>::~GeneralizedEighPlan() = default;

template <class T>
GeneralizedEighPlan<T>::GeneralizedEighPlan(GeneralizedEighPlan&&) noexcept = default;

template <class T>
GeneralizedEighPlan<T>& GeneralizedEighPlan<T>::operator=(GeneralizedEighPlan&&) noexcept = default;

template <class T>
Index GeneralizedEighPlan<T>::dimension() const {
  return state_->basis.dimension();
}

template <class T>
EighReport GeneralizedEighPlan<T>::apply(const Matrix<const T>& a, const Eigenvalues<T>& values,
                                         const Matrix<T>& vectors) {
  return detail::eigen::apply_generalized(*state_, a, {&values, &vectors});
}

template <class T>
EighReport GeneralizedEighPlan<T>::apply(const Matrix<const T>& a, const Eigenvalues<T>& values) {
  return detail::eigen::apply_generalized(*state_, a, {&values, nullptr});
}

template <class T>
std::size_t GeneralizedEighPlan<T>::workspace_bytes() const {
  return state_->basis.bytes() + state_->device.held_bytes();
}

#define TWILL_INSTANTIATE(T)                                                                                \
  template Eigenpairs<T> detail::eigen::new_eigenpairs<T>(const Matrix<const T>&, const Matrix<const T>&,   \
                                                          const EighOptions&);                              \
  template Eigenvalues<T> detail::eigen::new_eigenvalues<T>(const Matrix<const T>&, const Matrix<const T>&, \
                                                            const EighOptions&);                            \
  template class GeneralizedEighPlan<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
