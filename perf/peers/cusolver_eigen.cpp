#include <twill/perf/peers/peers.hpp>

#ifdef TWILL_PEER_CUSOLVER
#include <climits>
#include <twill/comm/broadcast.hpp>
#include <twill/core/detail/memory.hpp>
#include <twill/core/local_algebra.hpp>
#include <twill/perf/peers/cuda_dense.hpp>
#include <twill/perf/peers/whole_node.hpp>
#endif

namespace twill::perf {

#ifdef TWILL_PEER_CUSOLVER

namespace {

/// syevd or heevd, or syevdx for some of the pairs. The vectors replace the first columns of `a`.
template <class T>
void cusolver_eigenpairs(CudaDense& cuda, const LocalMatrix<T>& a, const EigenTask& task, Real<T>* values) {
  const cusolverEigMode_t job = task.has_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  const auto n = static_cast<int>(task.order);
  int size = 0;
  if constexpr (is_complex<T>) {
    using Entry = std::conditional_t<sizeof(T) == sizeof(cuComplex), cuComplex, cuDoubleComplex>;
    auto* const entries = reinterpret_cast<Entry*>(a.data());
    routine_for<T>(cusolverDnCheevd_bufferSize, cusolverDnZheevd_bufferSize)(cuda.solver(), job, lower, n, entries, n,
                                                                             values, &size);
    routine_for<T>(cusolverDnCheevd, cusolverDnZheevd)(cuda.solver(), job, lower, n, entries, n, values,
                                                       cuda.work<Entry>(size), size, cuda.info());
  } else if (task.count == n) {
    routine_for<T>(cusolverDnSsyevd_bufferSize, cusolverDnDsyevd_bufferSize)(cuda.solver(), job, lower, n, a.data(), n,
                                                                             values, &size);
    routine_for<T>(cusolverDnSsyevd, cusolverDnDsyevd)(cuda.solver(), job, lower, n, a.data(), n, values,
                                                       cuda.work<T>(size), size, cuda.info());
  } else {
    const auto count = static_cast<int>(task.count);
    int found = 0;
    routine_for<T>(cusolverDnSsyevdx_bufferSize, cusolverDnDsyevdx_bufferSize)(
        cuda.solver(), job, CUSOLVER_EIG_RANGE_I, lower, n, a.data(), n, 0, 0, 1, count, &found, values, &size);
    routine_for<T>(cusolverDnSsyevdx, cusolverDnDsyevdx)(cuda.solver(), job, CUSOLVER_EIG_RANGE_I, lower, n, a.data(),
                                                         n, 0, 0, 1, count, &found, values, cuda.work<T>(size), size,
                                                         cuda.info());
  }
}

}  // namespace

template <class T>
void add_cusolver(Problem& problem, const EigenInput<T>& input) {
  const Communicator& ranks = input.communicator();
  const EigenTask task = input.task();
  const Index n = task.order;
  if (n * n > INT_MAX / 3) {
    problem.notes.emplace_back("no cuSOLVER: its workspace exceeds 32-bit offsets");
    return;
  }
  // One block holds everything, so it all lies on rank 0.
  const Matrix<T> given = input.matrix(Grid(ranks), {n, n});
  const Matrix<T> factor = input.overlap(given.grid(), {n, n});
  const Matrix<T> a = given.clone();
  const Kokkos::View<Real<T>*, MemorySpace> on_device("twill::perf::values", n);
  const Eigenvalues<T> values("twill::perf::values", n);
  const WholeNode node(ranks);
  const auto cuda = std::make_shared<CudaDense>();
  if constexpr (!is_complex<T>) {
    if (task.has_overlap && ranks.rank() == 0) cuda->factor(factor.local(), Triangle::lower);
  }
  const auto run = [=] {
    // cuSOLVER's own sygvd would factor S again.
    const auto divide = [&]([[maybe_unused]] cublasSideMode_t side, [[maybe_unused]] cublasOperation_t op) {
      if constexpr (!is_complex<T>) {
        if (task.has_overlap) cuda->solve(side, factor.local(), op, a.local());
      }
    };
    local_copy(given.local(), op_none, a.local());
    return node.time([&] {
      divide(CUBLAS_SIDE_LEFT, CUBLAS_OP_N);
      divide(CUBLAS_SIDE_RIGHT, CUBLAS_OP_T);
      cusolver_eigenpairs(*cuda, a.local(), task, on_device.data());
      divide(CUBLAS_SIDE_LEFT, CUBLAS_OP_T);
    });
  };
  const auto solve = [=] {
    run();
    detail::copy_across(values, on_device);
    broadcast(ranks, values, 0);
  };
  const char* routine = is_complex<T>      ? "heevd"
                        : task.has_overlap ? "trsm and syevd"
                        : task.count == n  ? "syevd"
                                           : "syevdx";
  problem.contenders.push_back({"cusolver", detail::text(routine, ", one GPU"), run,
                                [=] { return input.error_after(values, a.window(0, 0, n, task.vectors()), solve); },
                                true, 1});
}

#else

template <class T>
void add_cusolver(Problem& problem, const EigenInput<T>& /*input*/) {
  note_missing_cusolver(problem);
}

#endif

#define TWILL_INSTANTIATE(T) template void add_cusolver(Problem&, const EigenInput<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
