#ifdef TWILL_PEER_CUBLAS
#include <cublas_v2.h>
#endif

#include <climits>
#include <memory>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/peers/whole_node.hpp>

#ifdef TWILL_PEER_BLAS
extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);
}
#endif

namespace twill::perf {

#if defined(TWILL_PEER_BLAS) || defined(TWILL_PEER_CUBLAS)

namespace {

/// Calls the library itself, so that nothing of Twill's or Kokkos Kernels' is in the peer's time.
template <class T>
std::function<void()> vendor_call(const ProductShape& shape, const ProductOperands<T>& operands) {
  const int m = static_cast<int>(shape.m);
  const int n = static_cast<int>(shape.n);
  const int k = static_cast<int>(shape.k);
  const int lda = shape.transpose_a ? k : m;
  const T one = 1;
  const T zero = 0;
#ifdef TWILL_PEER_CUBLAS
  cublasHandle_t created = nullptr;
  cublasCreate(&created);
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  return [=] {
    routine_for<T>(cublasSgemm, cublasDgemm)(handle.get(), shape.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N,
                                             m, n, k, &one, operands.a.local().data(), lda, operands.b.local().data(),
                                             k, &zero, operands.c.local().data(), m);
  };
#else
  return [=] {
    routine_for<T>(sgemm_, dgemm_)(shape.transpose_a ? "T" : "N", "N", &m, &n, &k, &one, operands.a.local().data(),
                                   &lda, operands.b.local().data(), &k, &zero, operands.c.local().data(), &m);
  };
#endif
}

}  // namespace

template <class T>
void add_vendor_gemm(Problem& problem, const ProductInput<T>& input) {
  const ProductShape& shape = input.shape();
  const Index largest = std::max({shape.m, shape.n, shape.k});
  try {
    if (largest > INT_MAX) throw Error("the sizes exceed 32 bits");
    // One block holds everything, so it all lies on rank 0.
    const ProductOperands<T> operands = input.operands(Grid(input.communicator()), {largest, largest});
    const WholeNode node(input.communicator());
    const auto run = [node, call = vendor_call(shape, operands)] { return node.time(call); };
    problem.contenders.push_back(
        {"vendor-gemm", detail::on_gpu ? "cuBLAS, one GPU" : detail::text("one process, ", node.threads(), " threads"),
         run, [=] { return input.error_after(operands.c, run); }, true, 1, node.threads()});
  } catch (const Error& error) {
    problem.notes.push_back(detail::text("no vendor gemm: ", error.what()));
  }
}

#else

template <class T>
void add_vendor_gemm(Problem& problem, const ProductInput<T>& /*input*/) {
  problem.notes.emplace_back("this build has no vendor BLAS to compare with");
}

#endif

template void add_vendor_gemm(Problem&, const ProductInput<float>&);
template void add_vendor_gemm(Problem&, const ProductInput<double>&);

}  // namespace twill::perf
