#include <twill/perf/peers/peers.hpp>

#ifdef TWILL_PEER_CUSOLVER
#include <twill/core/local_algebra.hpp>
#include <twill/perf/peers/cuda_dense.hpp>
#include <twill/perf/peers/tuning.hpp>
#include <twill/perf/peers/whole_node.hpp>
#endif

namespace twill::perf {

template <class T>
void add_cuda_triangles(Problem& problem, [[maybe_unused]] const TriangleInput<T>& input) {
#ifdef TWILL_PEER_CUSOLVER
  const WholeNode node(input.communicator());
  const bool factors = input.task() == TriangleTask::cholesky;
  const auto make = [&](Triangle triangle) {
    // One block holds everything, so it all lies on rank 0.
    const TriangleOperands<T> operands = input.operands(Grid(input.communicator()), {input.order(), input.order()});
    const auto run = [=, cuda = std::make_shared<CudaDense>()] {
      local_copy(operands.start.local(), op_none, operands.result.local());
      return node.time([&] {
        if (factors) return cuda->factor(operands.result.local(), triangle);
        cuda->solve(CUBLAS_SIDE_LEFT, operands.a.local(), CUBLAS_OP_N, operands.result.local());
      });
    };
    return as_peer(
        checked_after_run(factors ? "cusolver" : "cublas", detail::text("one GPU, triangle ", letter_of(triangle)), run,
                          [=] { return input.error_of(operands, triangle); }),
        1, 0);
  };
  add_or_note(problem, "cuSOLVER", [&] {
    return factors ? fastest_of(std::vector{Triangle::lower, Triangle::upper}, make) : make(Triangle::lower);
  });
#else
  note_missing_cusolver(problem);
#endif
}

template void add_cuda_triangles(Problem&, const TriangleInput<float>&);
template void add_cuda_triangles(Problem&, const TriangleInput<double>&);

}  // namespace twill::perf
