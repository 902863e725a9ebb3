#include <twill/perf/peers/peers.hpp>
#include <twill/perf/peers/vendor_blas.hpp>
#include <twill/perf/peers/whole_node.hpp>

namespace twill::perf {

template <class T>
void add_vendor_gemm(Problem& problem, const ProductInput<T>& input) {
  add_or_note(problem, "vendor gemm", [&]() -> Contender {
    const ProductShape& shape = input.shape();
    const Index largest = std::max({shape.m, shape.n, shape.k});
    const auto gemm = vendor_gemm<T>(largest);
    // One block holds everything, so it all lies on rank 0.
    const ProductOperands<T> operands = input.operands(Grid(input.communicator()), {largest, largest});
    const WholeNode node(input.communicator());
    const auto run = [=] {
      return node.time([&] {
        gemm({shape.m, shape.n, shape.k, shape.transpose_a, operands.a.local().data(), false, operands.b.local().data(),
              operands.c.local().data()});
      });
    };
    return {
        "vendor-gemm", detail::on_gpu ? "cuBLAS, one GPU" : detail::text("one process, ", node.threads(), " threads"),
        run,           [=] { return input.error_after(operands.c, run); },
        true,          1,
        node.threads()};
  });
}

template void add_vendor_gemm(Problem&, const ProductInput<float>&);
template void add_vendor_gemm(Problem&, const ProductInput<double>&);

}  // namespace twill::perf
