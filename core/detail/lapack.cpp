#include <algorithm>
#include <cfenv>
#include <climits>
#include <numeric>
#include <twill/core/detail/lapack.hpp>
#include <vector>

// Fortran passes the lengths of strings last.
extern "C" void dstemr_(const char* job, const char* range, const int* n, double* d, double* e, const double* lower,
                        const double* upper, const int* first, const int* last, int* found, double* values, double* z,
                        const int* ldz, const int* columns, int* supports, int* try_relative, double* work,
                        const int* work_size, int* iwork, const int* iwork_size, int* info, std::size_t, std::size_t);
extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* swaps, int* info);
extern "C" void dgeqrf_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
                        const int* work_size, int* info);
extern "C" void dtrtrs_(const char* triangle, const char* op, const char* diagonal, const int* n, const int* columns,
                        const double* a, const int* lda, double* b, const int* ldb, int* info, std::size_t, std::size_t,
                        std::size_t);
extern "C" void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info, std::size_t);
extern "C" void dpstrf_(const char* triangle, const int* n, double* a, const int* lda, int* pivots, int* rank,
                        const double* tolerance, double* work, int* info, std::size_t);
extern "C" void dtrtri_(const char* triangle, const char* diagonal, const int* n, double* a, const int* lda, int* info,
                        std::size_t, std::size_t);

namespace twill::detail {
namespace {

/// LAPACK computes with infinities and NaN on purpose, so an application's floating-point traps are off meanwhile.
class TrapsSuspended {
 public:
  TrapsSuspended() { std::feholdexcept(&earlier_); }
  ~TrapsSuspended() { std::fesetenv(&earlier_); }
  TrapsSuspended(const TrapsSuspended&) = delete;
  TrapsSuspended& operator=(const TrapsSuspended&) = delete;

 private:
  std::fenv_t earlier_{};
};

}  // namespace

bool lapack_mrrr(Index n, const double* diagonal, const double* off_diagonal, Index first, Index count,
                 double* vectors) {
  if (count == 0) return true;
  if (n * count > INT_MAX || 18 * n > INT_MAX) return false;
  std::vector<double> d(diagonal, diagonal + n);
  std::vector<double> e(n);
  std::copy_n(off_diagonal, n - 1, e.begin());
  std::vector<double> values(n);
  std::vector<double> work(18 * n);
  std::vector<int> iwork(10 * n);
  std::vector<int> supports(2 * n);
  const auto order = static_cast<int>(n);
  const auto columns = static_cast<int>(count);
  const auto from_one = static_cast<int>(first + 1);
  const auto last = static_cast<int>(first + count);
  const auto work_size = static_cast<int>(work.size());
  const auto iwork_size = static_cast<int>(iwork.size());
  const double unused = 0;
  int found = 0;
  int try_relative = 0;
  int info = 0;
  const TrapsSuspended suspended;
  dstemr_("V", count == n ? "A" : "I", &order, d.data(), e.data(), &unused, &unused, &from_one, &last, &found,
          values.data(), vectors, &order, &columns, supports.data(), &try_relative, work.data(), &work_size,
          iwork.data(), &iwork_size, &info, 1, 1);
  return info == 0 && found == columns;
}

std::vector<Index> lapack_pivot_rows(Index rows, Index columns, std::vector<double> a) {
  const auto m = static_cast<int>(rows);
  const auto n = static_cast<int>(columns);
  std::vector<int> swaps(std::min(m, n));
  int info = 0;
  const TrapsSuspended suspended;
  dgetrf_(&m, &n, a.data(), &m, swaps.data(), &info);
  std::vector<Index> order(rows);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 0; i < swaps.size(); ++i) std::swap(order[i], order[swaps[i] - 1]);
  return order;
}

void lapack_qr(Index rows, Index columns, double* a) {
  const auto m = static_cast<int>(rows);
  const auto n = static_cast<int>(columns);
  // Room for LAPACK's widest panels.
  const int work_size = 64 * n;
  std::vector<double> tau(std::min(m, n));
  std::vector<double> work(work_size);
  int info = 0;
  const TrapsSuspended suspended;
  dgeqrf_(&m, &n, a, &m, tau.data(), work.data(), &work_size, &info);
}

void lapack_solve_upper(Index n, const double* r, Index leading, double* b, Index columns) {
  const auto order = static_cast<int>(n);
  const auto lda = static_cast<int>(leading);
  const auto count = static_cast<int>(columns);
  int info = 0;
  const TrapsSuspended suspended;
  dtrtrs_("U", "N", "N", &order, &count, r, &lda, b, &order, &info, 1, 1, 1);
}

bool lapack_cholesky(Index n, double* a) {
  const auto order = static_cast<int>(n);
  int info = 0;
  const TrapsSuspended suspended;
  if (n > 0) dpotrf_("L", &order, a, &order, &info, 1);
  return info == 0;
}

std::vector<Index> lapack_pivoted_cholesky(Index n, double* a, double least_pivot) {
  // dpstrf takes the first pivot without comparing it.
  bool has_pivot = false;
  for (Index i = 0; i < n; ++i) has_pivot = has_pivot || a[i * n + i] > least_pivot;
  if (!has_pivot) return {};
  const auto order = static_cast<int>(n);
  std::vector<int> from_one(n);
  std::vector<double> work(2 * n);
  int rank = 0;
  int info = 0;
  const TrapsSuspended suspended;
  dpstrf_("L", &order, a, &order, from_one.data(), &rank, &least_pivot, work.data(), &info, 1);
  std::vector<Index> pivots(rank);
  for (int i = 0; i < rank; ++i) pivots[i] = from_one[i] - 1;
  return pivots;
}

void lapack_invert_triangle(Index n, double* a) {
  const auto order = static_cast<int>(n);
  int info = 0;
  const TrapsSuspended suspended;
  if (n > 0) dtrtri_("L", "N", &order, a, &order, &info, 1, 1);
}

}  // namespace twill::detail
