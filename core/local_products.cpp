#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <climits>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/device_gemm.hpp>
#include <twill/core/detail/free_memory.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/launch.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill {
namespace detail {
namespace {

// Kokkos Kernels picks the vendor's routine only for Views that name both their spaces.
template <class T>
using BlasMatrix =
    Kokkos::View<T**, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, MemorySpace>, Kokkos::MemoryUnmanaged>;

template <class T>
using BlasVector =
    Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, MemorySpace>, Kokkos::MemoryUnmanaged>;

template <class T>
const char* blas_letter(Op op) {
  if (!op.transpose) return "N";
  return is_complex<T> && op.conjugate ? "C" : "T";
}

/// c ← alpha·aᵀ·b + beta·c, for a few entries of c at a time. OpenBLAS's gemv reads memory a fifth slower.
template <class T>
struct DotColumns {
  static constexpr int group = 4;
  static constexpr Index width = Pack<T>::width;

  T alpha;
  LocalMatrix<const T> a;
  const T* b;
  T beta;
  T* c;
  Index rows;
  Index columns;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const Index first = item * group;
    const T* starts[group];
    for (int k = 0; k < group; ++k) starts[k] = &a(0, smaller(first + k, columns - 1));
    const Index whole = rows / width * width;
    const auto sums = lanes.template sum_packs<group>(0, whole, [&](Index i, Sums<T, group>& own) {
      TWILL_UNROLL
      for (int k = 0; k < group; ++k) own.of[k] += Pack<T>::load(starts[k] + i) * Pack<T>::load(b + i);
    });
    lanes.once([&] {
      for (int k = 0; k < smaller(group, columns - first); ++k) {
        T sum = sums.of[k].sum();
        for (Index i = whole; i < rows; ++i) sum += starts[k][i] * b[i];
        c[first + k] = beta == 0 ? alpha * sum : alpha * sum + beta * c[first + k];
      }
    });
  }
};

/// Without a vendor's library, Kokkos Kernels' gemm and gemv take minutes on a device at some shapes. A CPU keeps them.
constexpr bool calls_kokkos_kernels = vendor::has_blas || !on_gpu;

/// For an AᵀB with fewer entries, Kokkos Kernels leaves a device's library for a slow kernel of its own.
constexpr std::size_t least_vendor_entries = 1600;

/// A vendor's gemm counts as one launch, whose threads each take 16 entries of C.
template <class T>
LaunchWork vendor_gemm_work(const LocalMatrix<const T>& a, const LocalMatrix<const T>& b, const LocalMatrix<T>& c,
                            Index depth) {
  const auto entries = static_cast<double>(c.size());
  return {entries / 16, sizeof(T) * static_cast<double>(a.size() + b.size() + c.size()),
          (is_complex<T> ? 8 : 2) * entries * static_cast<double>(depth)};
}

void prepare_blas() {
  if constexpr (vendor::has_blas && !on_gpu) {
    claim_blas_buffer([] {
      // A smaller product would do without the buffer.
      const LocalMatrix<double> a("twill::core::first_gemm", 128, 128);
      local_gemm(1, a, {}, a, {}, 0, LocalMatrix<double>("twill::core::first_gemm", 128, 128));
    });
  }
}

/// Rows or columns of op(matrix).
template <class View>
View lines_of_operand(const View& matrix, bool are_stored_columns, Index first, Index count) {
  return are_stored_columns ? column_range(matrix, first, count) : row_range(matrix, first, count);
}

template <class T>
void gemm_by_halves(T alpha, const LocalMatrix<const T>& a, Op op_a, const LocalMatrix<const T>& b, Op op_b, T beta,
                    const LocalMatrix<T>& c) {
  const bool cuts_columns = column_count(c) >= row_count(c);
  const Index lines = cuts_columns ? column_count(c) : row_count(c);
  for (const auto& [first, count] : {std::pair(Index{0}, lines / 2), std::pair(lines / 2, lines - lines / 2)}) {
    local_gemm(alpha, cuts_columns ? a : lines_of_operand(a, op_a.transpose, first, count), op_a,
               cuts_columns ? lines_of_operand(b, !op_b.transpose, first, count) : b, op_b, beta,
               lines_of_operand(c, cuts_columns, first, count));
  }
}

template <class T>
void check_product(const char* call, const LocalMatrix<const T>& a, Op op_a, const LocalMatrix<const T>& b, Op op_b,
                   const LocalMatrix<T>& c) {
  const auto rows = [](const auto& x, Op op) { return x.extent(op.transpose ? 1 : 0); };
  const auto columns = [](const auto& x, Op op) { return x.extent(op.transpose ? 0 : 1); };
  if (columns(a, op_a) != rows(b, op_b) || rows(a, op_a) != c.extent(0) || columns(b, op_b) != c.extent(1)) {
    throw Error(text(call, ": ", rows(a, op_a), 'x', columns(a, op_a), " times ", rows(b, op_b), 'x', columns(b, op_b),
                     " does not give the output's ", c.extent(0), 'x', c.extent(1)));
  }
  if (is_complex<T> && ((op_a.conjugate && !op_a.transpose) || (op_b.conjugate && !op_b.transpose))) {
    throw Error(text(call, ": an operand can be conjugated only if it is transposed too"));
  }
}

}  // namespace
}  // namespace detail

template <class T>
void local_gemm(detail::NotDeduced<T> alpha, const detail::NotDeduced<LocalMatrix<const T>>& a, Op op_a,
                const detail::NotDeduced<LocalMatrix<const T>>& b, Op op_b, detail::NotDeduced<T> beta,
                const LocalMatrix<T>& c) {
  using namespace detail;
  check_product("local_gemm", a, op_a, b, op_b, c);
  prepare_blas();
  if (c.size() == 0) return;
  // Kokkos Kernels 3.4 returns without applying beta when k = 0.
  if (a.size() == 0) return scale(c, beta);
  const Index largest = std::max({leading_dimension(a), leading_dimension(b), leading_dimension(c), column_count(a),
                                  column_count(b), column_count(c)});
  if (largest > INT_MAX) throw Error(text("BLAS takes local sizes up to ", INT_MAX, ", and one is ", largest));
  if (static_cast<Index>(c.size()) > limits().gemm_entries) return gemm_by_halves(alpha, a, op_a, b, op_b, beta, c);
  if constexpr (calls_kokkos_kernels) {
    if (!gpu_shaped || !op_a.transpose || op_b.transpose || c.size() >= least_vendor_entries) {
      const Index depth = op_a.transpose ? row_count(a) : column_count(a);
      return count_as_launch("twill::core::vendor_gemm", vendor_gemm_work(a, b, c, depth), [&] {
        KokkosBlas::gemm(blas_letter<T>(op_a), blas_letter<T>(op_b), alpha, BlasMatrix<const T>(a),
                         BlasMatrix<const T>(b), beta, BlasMatrix<T>(c));
      });
    }
  }
  device_gemm(alpha, a, op_a, b, op_b, beta, c);
}

#define TWILL_INSTANTIATE(T)                                                                          \
  template void local_gemm<T>(T, const LocalMatrix<const T>&, Op, const LocalMatrix<const T>&, Op, T, \
                              const LocalMatrix<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

template <class T>
void local_gemv(detail::NotDeduced<T> alpha, const detail::NotDeduced<LocalMatrix<const T>>& a, Op op_a,
                const detail::NotDeduced<LocalMatrix<const T>>& x, detail::NotDeduced<T> beta,
                const LocalMatrix<T>& y) {
  using namespace detail;
  check_product("local_gemv", a, op_a, x, op_none, y);
  if (column_count(y) != 1 || a.size() == 0 || std::max(leading_dimension(a), column_count(a)) > INT_MAX) {
    return local_gemm(alpha, a, op_a, x, {}, beta, y);
  }
  // A vendor's gemv counts as one launch, whose threads each take 32 entries of A.
  [[maybe_unused]] const LaunchWork work{static_cast<double>(a.size()) / 32, sizeof(T) * static_cast<double>(a.size())};
  if constexpr (!on_gpu && !is_complex<T>) {
    if (op_a.transpose) {
      describe_launch([&] { return work; });
      return for_each_on_lanes<T>("twill::core::dot_columns", divide_up(column_count(a), DotColumns<T>::group),
                                  DotColumns<T>{alpha, a, x.data(), beta, y.data(), row_count(a), column_count(a)});
    }
  }
  if constexpr (calls_kokkos_kernels) {
    prepare_blas();
    // Some libraries multiply the old entries by a beta of 0, which keeps NaN.
    if (beta == T(0)) scale(y, 0);
    count_as_launch("twill::core::vendor_gemv", work, [&] {
      KokkosBlas::gemv(blas_letter<T>(op_a), alpha, BlasMatrix<const T>(a), BlasVector<const T>(x.data(), x.size()),
                       beta == T(0) ? T(1) : beta, BlasVector<T>(y.data(), y.size()));
    });
  } else {
    local_gemm(alpha, a, op_a, x, {}, beta, y);
  }
}

#define TWILL_INSTANTIATE(T)                                                                      \
  template void local_gemv<T>(T, const LocalMatrix<const T>&, Op, const LocalMatrix<const T>&, T, \
                              const LocalMatrix<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
