#include <Kokkos_Timer.hpp>
#include <limits>
#include <twill/algorithms/eigen/detail/back_transformation.hpp>
#include <twill/algorithms/eigen/detail/band_reduction.hpp>
#include <twill/algorithms/eigen/detail/bisection.hpp>
#include <twill/algorithms/eigen/detail/phases.hpp>
#include <twill/algorithms/eigen/detail/reduction.hpp>
#include <twill/algorithms/eigen/detail/stage_choice.hpp>
#include <twill/algorithms/eigen/detail/sweep_back_transformation.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal_solver.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail::eigen {
namespace {

template <class T>
void scale_back(const char* call, const std::vector<double>& found, int exponent, Index first, T* values) {
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double value = std::ldexp(found[i], exponent);
    if (std::abs(value) > std::numeric_limits<T>::max()) {
      throw Error(text(call, ": eigenvalue ", first + i, " (counting from 0) is too large for ",
                       sizeof(T) == sizeof(float) ? "float" : "double", "; scale the matrix down"));
    }
    values[i] = static_cast<T>(value);
  }
}

void run_phase(const char* label, const Communicator& ranks, PhaseCost& cost, const std::function<void()>& work) {
  measure_phase(label, cost, [&] { abort_on_error(ranks, work); });
}

}  // namespace

void measure_phase(const char* label, PhaseCost& cost, const std::function<void()>& work) {
  const Region region(label);
  const Traffic before = traffic() - cost.traffic;
  const Kokkos::Timer timer;
  work();
  finish_kernels();
  cost = {cost.seconds + timer.seconds(), traffic() - before};
}

template <class T>
void require_finite(const char* call, const char* name, const Matrix<const T>& a, Triangle triangle, Workspace& pool) {
  const Communicator& ranks = a.grid().communicator();
  std::optional<std::pair<Index, Index>> place;
  abort_on_error(ranks, [&] {
    const CyclicTriangle<T> copy({as_upper(a, triangle, ranks)}, a.grid(), pool);
    if (std::isinf(copy.largest_entry())) place = copy.first_not_finite();
  });
  if (!place) return;
  if (triangle == Triangle::lower) std::swap(place->first, place->second);
  throw Error(text(call, ": entry (", place->first, ", ", place->second, ") of ", name,
                   ", counting from 0, is NaN or infinite"));
}

template <class T>
EighPhases<T>::EighPhases(const char* call, const Grid& grid, const EighOptions& options, Index vectors,
                          const WorkspacePair& workspace)
    : call_(call), grid_(grid), options_(options), expected_vectors_(vectors), workspace_(workspace) {}

template <class T>
bool EighPhases<T>::load(const std::vector<DistributedView<const T>>& terms) {
  const Index n = terms[0].rows();
  double largest = 0;
  run_phase("twill::eigen::redistribute", grid_.communicator(), report_.redistribution, [&] {
    report_.stages = resolve(options_, grid_, {n, expected_vectors_, sizeof(T), is_complex<T>});
    const CyclicTriangle<T>& triangle = triangle_.emplace(terms, grid_, workspace_.device);
    taus_ = workspace_.device.take<T>(n + 1);
    tridiagonal_.emplace(Tridiagonal{n, {workspace_, n + 1}, {workspace_, n + 1}});
    if (report_.stages == ReductionStages::two) {
      sweeps_ = {Band<T>{n, nullptr}.blocks(), grid_.communicator().rank(), grid_.communicator().size(), nullptr};
      // Now, so that they do not take the larger block that a generalized problem's terms are about to leave.
      if (expected_vectors_ > 0) sweeps_lease_ = workspace_.device.take<T>(sweeps_.size()).lease;
      sweeps_.entries = static_cast<T*>(sweeps_lease_.get());
    }
    largest = triangle.largest_entry();
    if (std::isinf(largest)) return;
    // The largest entry comes into [1, 2), so that no square overflows.
    exponent_ = largest == 0 ? 0 : std::ilogb(largest);
    triangle.multiply_by_power_of_two(-exponent_);
  });
  if (std::isinf(largest)) triangle_.reset();
  return triangle_.has_value();
}

template <class T>
void EighPhases<T>::reduce_in_two_stages() {
  Workspace& pool = workspace_.device;
  const BorrowedBand<T> room(pool, triangle_->order());
  reduce_to_band(*triangle_, room.band, taus_.view.data(), expected_vectors_ > 0, pool);
  chase_bulges(room.band, sweeps_, *tridiagonal_, pool);
}

template <class T>
Index EighPhases<T>::reduce() {
  const Index n = triangle_->order();
  report_.first_index = options_.first_index;
  report_.count = options_.count.value_or(n - options_.first_index);
  if (report_.count > 0) {
    run_phase("twill::eigen::reduce", grid_.communicator(), report_.reduction, [&] {
      if (report_.stages == ReductionStages::two) {
        reduce_in_two_stages();
      } else {
        reduce_to_tridiagonal(*triangle_, options_.panel_width, workspace_, *tridiagonal_, taus_.view.data());
      }
      tridiagonal_->share(grid_.communicator());
    });
  }
  if (options_.between && n > 0) {
    report_.first_index = count_up_to(*tridiagonal_, std::ldexp(options_.between->low, -exponent_));
    report_.count =
        larger(0, count_up_to(*tridiagonal_, std::ldexp(options_.between->high, -exponent_)) - report_.first_index);
  }
  report_.tridiagonal = resolve(options_.tridiagonal, n, report_.count, expected_vectors_ > 0);
  return report_.count;
}

template <class T>
void EighPhases<T>::solve(Real<T>* values, const std::optional<Matrix<T>>& vectors) {
  const Communicator& ranks = grid_.communicator();
  Workspace& pool = workspace_.device;
  const Index count = report_.count;
  const bool has_sweeps = report_.stages == ReductionStages::two;
  if (count == 0) return;

  const DistributedView<T> output = vectors ? view_of(*vectors, ranks) : DistributedView<T>();
  const TridiagonalSolver asked = report_.tridiagonal;
  std::vector<double> found(count);
  run_phase("twill::eigen::solve_tridiagonal", ranks, report_.tridiagonal_solve, [&] {
    // A little more than the tridiagonal solver's largest block, which then takes this one and not another.
    if (vectors && has_sweeps) pool.take<T>(room_for_sweeps(sweeps_, count));
    const TridiagonalProblem problem{
        ranks, workspace_, *tridiagonal_, report_.first_index, count, std::numeric_limits<Real<T>>::epsilon()};
    report_.tridiagonal = solve_tridiagonal(problem, asked, found.data(), vectors ? &output : nullptr);
  });
  report_.fell_back = report_.tridiagonal != asked;
  scale_back(call_, found, exponent_, report_.first_index, values);
  if (!vectors) return;

  run_phase("twill::eigen::back_transform", ranks, report_.back_transformation, [&] {
    if (has_sweeps) apply_sweeps(ranks, sweeps_, output, pool);
    const Index block =
        options_.reflector_block > 0 ? options_.reflector_block : default_reflector_block(triangle_->order(), count);
    report_.reflector_bytes =
        (triangle_->matrix.local.stored.size() + (has_sweeps ? sweeps_.size() : 0)) * sizeof(T) +
        back_transform(*triangle_, taus_.view.data(), has_sweeps ? bandwidth : 1, block, output, vectors->grid(), pool);
  });
}

#define TWILL_INSTANTIATE(T)                                                                               \
  template void require_finite<T>(const char*, const char*, const Matrix<const T>&, Triangle, Workspace&); \
  template class EighPhases<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
