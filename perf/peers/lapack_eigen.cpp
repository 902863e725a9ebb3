#include <array>
#include <twill/perf/peers/peers.hpp>

#ifdef TWILL_PEER_LAPACK
#include <climits>
#include <twill/comm/broadcast.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/perf/peers/host_twin.hpp>
#include <twill/perf/peers/lapack_routines.hpp>
#include <twill/perf/peers/tuning.hpp>
#include <twill/perf/peers/whole_node.hpp>
#endif

namespace twill::perf {

#ifdef TWILL_PEER_LAPACK

namespace {

enum class Driver { syevd, syevd_2stage, syevr };

/// Rank 0's call, with room for the blocked form of every phase.
template <class T>
class LapackCall {
 public:
  /// It factors `overlap` in place, and keeps it.
  LapackCall(Driver driver, const char* triangle, Index order, const EigenTask& task, const HostMatrix<T>& overlap)
      : driver_(driver),
        triangle_(triangle),
        job_(task.has_vectors ? "V" : "N"),
        n_(static_cast<int>(order)),
        count_(static_cast<int>(task.count)),
        factor_(overlap),
        work_(peer_memory<T>((driver == Driver::syevd && task.has_vectors ? 2 * order * order : 0) + 320 * order +
                             65536)),
        rwork_(peer_memory<Real<T>>(is_complex<T> ? 2 * order * order + 5 * order + 1 : 0)),
        iwork_(10 * order + 3),
        supports_(2 * order) {
    if constexpr (!is_complex<T>) {
      if (factor_.size() > 0) routine_for<T>(spotrf_, dpotrf_)(triangle_, &n_, factor_.data(), &n_, &info_, 1);
    }
  }

  /// Only ?syevr writes `z`, and the others leave their vectors in `a`.
  void operator()(T* a, Real<T>* values, [[maybe_unused]] T* z) {
    const auto work_size = static_cast<int>(work_.size());
    const auto iwork_size = static_cast<int>(iwork_.size());
    if constexpr (is_complex<T>) {
      const auto rwork_size = static_cast<int>(rwork_.size());
      routine_for<T>(cheevd_, zheevd_)(job_, triangle_, &n_, a, &n_, values, work_.data(), &work_size, rwork_.data(),
                                       &rwork_size, iwork_.data(), &iwork_size, &info_, 1, 1);
    } else {
      const int first = 1;
      const T zero = 0;
      const T one = 1;
      int found = 0;
      if (factor_.size() > 0)
        routine_for<T>(ssygst_, dsygst_)(&first, triangle_, &n_, a, &n_, factor_.data(), &n_, &info_, 1);
      if (driver_ == Driver::syevr) {
        routine_for<T>(ssyevr_, dsyevr_)(job_, count_ == n_ ? "A" : "I", triangle_, &n_, a, &n_, &zero, &zero, &first,
                                         &count_, &zero, &found, values, z, &n_, supports_.data(), work_.data(),
                                         &work_size, iwork_.data(), &iwork_size, &info_, 1, 1, 1);
      } else {
        const auto routine = driver_ == Driver::syevd ? routine_for<T>(ssyevd_, dsyevd_)
                                                      : routine_for<T>(ssyevd_2stage_, dsyevd_2stage_);
        routine(job_, triangle_, &n_, a, &n_, values, work_.data(), &work_size, iwork_.data(), &iwork_size, &info_, 1,
                1);
      }
      if (factor_.size() == 0) return;
      routine_for<T>(strsm_, dtrsm_)("L", triangle_, *triangle_ == 'L' ? "T" : "N", "N", &n_, &n_, &one, factor_.data(),
                                     &n_, a, &n_, 1, 1, 1, 1);
    }
  }

 private:
  Driver driver_;
  const char* triangle_;
  const char* job_;
  int n_;
  int count_;
  int info_ = 0;
  HostMatrix<T> factor_;
  HostMatrix<T> work_;
  HostMatrix<Real<T>> rwork_;
  std::vector<int> iwork_;
  std::vector<int> supports_;
};

template <class T>
Contender lapack_contender(const EigenInput<T>& input, const WholeNode& node, Driver driver, const char* triangle) {
  const Communicator& ranks = input.communicator();
  const Index n = input.order();
  // One block holds everything, so it all lies on rank 0.
  const Matrix<T> given = input.matrix(Grid(ranks), {n, n});
  const Matrix<T> overwritten = given.clone();
  const bool overwrites = driver == Driver::syevd && input.task().has_vectors;
  const Matrix<T> vectors = overwrites ? overwritten : Matrix<T>(given.grid(), n, input.task().vectors(), {n, n});
  const auto a = host_twin(overwritten);
  const auto z = overwrites ? a : host_twin(vectors);
  const Eigenvalues<T> values("twill::perf::values", n);
  const auto call = std::make_shared<LapackCall<T>>(driver, triangle, ranks.rank() == 0 ? n : 0, input.task(),
                                                    host_twin(input.overlap(given.grid(), {n, n})));
  const auto run = [=] {
    detail::copy_across(a, given.local());
    return node.time([&] { (*call)(a.data(), values.data(), z.data()); });
  };
  const auto solve_in_twills_memory = [=] {
    detail::copy_across(z, vectors.local());
    run();
    detail::copy_across(vectors.local(), z);
    broadcast(ranks, values, 0);
  };
  const std::array names{is_complex<T> ? "lapack-heevd" : "lapack-syevd", "lapack-syevd-2stage", "lapack-syevr"};
  return {names[static_cast<int>(driver)],
          detail::text("one process, ", node.threads(), " threads, triangle ", triangle),
          run,
          [=] { return input.error_after(values, vectors, solve_in_twills_memory); },
          true,
          1,
          node.threads()};
}

}  // namespace

template <class T>
void add_lapack_eigensolvers(Problem& problem, const EigenInput<T>& input) {
  try {
    if (input.order() * input.order() > INT_MAX / 3) throw Error("its workspace exceeds 32-bit offsets");
    const WholeNode node(input.communicator());
    const EigenTask& task = input.task();
    std::vector<Driver> drivers;
    if (task.count == task.order) drivers.push_back(Driver::syevd);
    if (!is_complex<T> && !task.has_overlap) drivers.push_back(task.has_vectors ? Driver::syevr : Driver::syevd_2stage);
    for (const Driver driver : drivers) {
      problem.contenders.push_back(fastest_of(std::vector{"L", "U"}, [&](const char* triangle) {
        return lapack_contender(input, node, driver, triangle);
      }));
    }
  } catch (const Error& error) {
    problem.notes.push_back(detail::text("no LAPACK: ", error.what()));
  }
}

#else

template <class T>
void add_lapack_eigensolvers(Problem& problem, const EigenInput<T>& /*input*/) {
  problem.notes.emplace_back("this build has no LAPACK to compare with");
}

#endif

#define TWILL_INSTANTIATE(T) template void add_lapack_eigensolvers(Problem&, const EigenInput<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
