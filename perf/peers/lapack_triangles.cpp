#include <twill/perf/peers/peers.hpp>

#ifdef TWILL_PEER_LAPACK
#include <twill/perf/peers/host_twin.hpp>
#include <twill/perf/peers/lapack_routines.hpp>
#include <twill/perf/peers/tuning.hpp>
#include <twill/perf/peers/whole_node.hpp>
#endif

namespace twill::perf {

template <class T>
void add_lapack_triangles(Problem& problem, [[maybe_unused]] const TriangleInput<T>& input) {
#ifdef TWILL_PEER_LAPACK
  const WholeNode node(input.communicator());
  const bool factors = input.task() == TriangleTask::cholesky;
  const auto make = [&](Triangle triangle) {
    const auto n = static_cast<int>(input.order());
    // One block holds everything, so it all lies on rank 0.
    const TriangleOperands<T> operands = input.operands(Grid(input.communicator()), {n, n});
    const auto result = host_twin(operands.result);
    const auto run = [=, a = host_twin(operands.a)] {
      detail::copy_across(result, operands.start.local());
      return node.time([&] {
        const T one = 1;
        int info = 0;
        if (factors) return routine_for<T>(spotrf_, dpotrf_)(letter_of(triangle), &n, result.data(), &n, &info, 1);
        routine_for<T>(strsm_, dtrsm_)("L", "L", "N", "N", &n, &n, &one, a.data(), &n, result.data(), &n, 1, 1, 1, 1);
      });
    };
    const auto error = [=] {
      detail::copy_across(operands.result.local(), result);
      return input.error_of(operands, triangle);
    };
    const std::string setting =
        detail::text("one process, ", node.threads(), " threads, triangle ", letter_of(triangle));
    return as_peer(checked_after_run(factors ? "lapack-potrf" : "blas-trsm", setting, run, error), 1, node.threads());
  };
  add_or_note(problem, "LAPACK", [&] {
    return factors ? fastest_of(std::vector{Triangle::lower, Triangle::upper}, make) : make(Triangle::lower);
  });
#else
  problem.notes.emplace_back("this build has no LAPACK to compare with");
#endif
}

template void add_lapack_triangles(Problem&, const TriangleInput<float>&);
template void add_lapack_triangles(Problem&, const TriangleInput<double>&);

}  // namespace twill::perf
