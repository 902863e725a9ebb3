#pragma once

#include <limits>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/algorithms/data/triangle.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/tests/support/matrices.hpp>

// Small complex matrices that every rank holds, with plain loops and LAPACK as the references for all scalar types.
extern "C" {
void zpotrf_(const char* triangle, const int* n, std::complex<double>* a, const int* lda, int* info, std::size_t);
void zhegv_(const int* type, const char* job, const char* triangle, const int* n, std::complex<double>* a,
            const int* lda, std::complex<double>* b, const int* ldb, double* values, std::complex<double>* work,
            const int* work_size, double* rwork, int* info, std::size_t, std::size_t);
}

namespace twill::test {

template <class T>
constexpr double epsilon_of = std::numeric_limits<Real<T>>::epsilon();

inline bool lies_in(Triangle triangle, Index i, Index j) {
  return triangle == Triangle::lower ? i >= j : i <= j;
}

struct Table {
  Table(Index height, Index width, const Entries& entry) : rows(height), columns(width), entries(height * width) {
    for (Index k = 0; k < rows * columns; ++k) entries[k] = entry(k % rows, k / rows);
  }

  Exact operator()(Index i, Index j) const { return entries[i + j * rows]; }

  Table adjoint() const {
    return {columns, rows, [&](Index i, Index j) { return std::conj((*this)(j, i)); }};
  }

  Table through(Op op) const {
    return {op.transpose ? columns : rows, op.transpose ? rows : columns, [&](Index i, Index j) {
              const Exact entry = op.transpose ? (*this)(j, i) : (*this)(i, j);
              return op.conjugate ? std::conj(entry) : entry;
            }};
  }

  Table within(Triangle triangle) const {
    return {rows, columns, [&](Index i, Index j) { return lies_in(triangle, i, j) ? (*this)(i, j) : 0; }};
  }

  /// Frobenius's.
  double norm() const {
    double sum = 0;
    for (const Exact& entry : entries) sum += std::norm(entry);
    return std::sqrt(sum);
  }

  Index rows;
  Index columns;
  std::vector<Exact> entries;
};

inline Table operator*(const Table& a, const Table& b) {
  Table c(a.rows, b.columns, all_equal(0));
  // As real numbers, which an unoptimized build multiplies several times sooner.
  const auto* const left = reinterpret_cast<const double*>(a.entries.data());
  for (Index k = 0; k < b.rows * b.columns; ++k) {
    const double real = b.entries[k].real();
    const double imaginary = b.entries[k].imag();
    const double* const from = left + 2 * (k % b.rows) * a.rows;
    double* const to = reinterpret_cast<double*>(c.entries.data()) + 2 * (k / b.rows) * a.rows;
    for (Index i = 0; i < 2 * a.rows; i += 2) {
      to[i] += from[i] * real - from[i + 1] * imaginary;
      to[i + 1] += from[i] * imaginary + from[i + 1] * real;
    }
  }
  return c;
}

inline Table operator*(Exact factor, const Table& a) {
  return {a.rows, a.columns, [&](Index i, Index j) { return factor * a(i, j); }};
}

inline Table operator+(const Table& a, const Table& b) {
  return {a.rows, a.columns, [&](Index i, Index j) { return a(i, j) + b(i, j); }};
}

inline Table operator-(const Table& a, const Table& b) {
  return a + Exact(-1) * b;
}

inline Table diagonal_table(const std::vector<double>& values) {
  const auto n = static_cast<Index>(values.size());
  return {n, n, [&](Index i, Index j) { return i == j ? values[i] : 0; }};
}

inline Table identity(Index n) {
  return diagonal_table(std::vector<double>(n, 1));
}

template <class T>
T rounded_to(Exact value) {
  if constexpr (is_complex<T>) {
    return T(static_cast<Real<T>>(value.real()), static_cast<Real<T>>(value.imag()));
  } else {
    return static_cast<T>(value.real());
  }
}

/// The Hermitian matrix with this lower triangle, as T holds it.
template <class T>
Table hermitian(Index n, const Entries& lower) {
  return {n, n, [&](Index i, Index j) {
            const Exact entry = exact(rounded_to<T>(lower(std::max(i, j), std::min(i, j))));
            return i == j ? entry.real() : i > j ? entry : std::conj(entry);
          }};
}

/// Its condition is below 10.
template <class T>
Table positive_definite(Index n, std::uint64_t seed) {
  return hermitian<T>(n, [&, random = random_entries<T>(seed)](Index i, Index j) {
    return random(i, j) / (3 * std::sqrt(n)) + (i == j ? 1.0 : 0.0);
  });
}

/// Collective.
template <class T>
void write(const Table& from, const Matrix<T>& to) {
  const HostMatrix<T> host("host", from.rows, from.columns);
  std::transform(from.entries.begin(), from.entries.end(), host.data(), rounded_to<T>);
  scatter(host, to);
}

/// Collective. What no routine may read is NaN: the other triangle, and the imaginary parts on a Hermitian diagonal.
template <class T>
void write_triangle(const Table& from, Triangle triangle, const Matrix<T>& to, bool is_hermitian = true) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  write(Table(from.rows, from.columns,
              [&](Index i, Index j) {
                if (i == j && is_hermitian) return Exact(from(i, j).real(), nan);
                return lies_in(triangle, i, j) ? from(i, j) : Exact(nan, nan);
              }),
        to);
}

/// Collective.
template <class T>
Table table_of(const Matrix<T>& matrix) {
  using Value = std::remove_const_t<T>;
  const HostMatrix<Value> host("host", matrix.rows(), matrix.columns());
  gather(matrix, host);
  broadcast(matrix.grid().communicator(), host, 0);
  return {matrix.rows(), matrix.columns(), [&](Index i, Index j) { return exact(host(i, j)); }};
}

/// Collective. A triangle that write_triangle filled, whose other one must still be NaN.
template <class T>
Table triangle_of(const Matrix<T>& matrix, Triangle triangle) {
  const Table table = table_of(matrix);
  for (Index k = 0; k < table.rows * table.rows; ++k) {
    if (lies_in(triangle, k % table.rows, k / table.rows) || std::isnan(table.entries[k].real())) continue;
    ADD_FAILURE() << "entry (" << k % table.rows << ", " << k / table.rows << ") has been written";
    break;
  }
  return table.within(triangle);
}

/// Collective. Clears the window to see that the rest of the frame is as it was.
template <class T>
void expect_frame_intact(const Framed<T>& framed) {
  framed.window.fill(Constant<T>{0});
  EXPECT_TRUE(framed.holds_inside(all_equal(0)));
}

/// LAPACK's factor, and its INFO.
inline std::pair<Table, int> lapack_factor(Table a, Triangle triangle) {
  const auto n = static_cast<int>(a.rows);
  int info = 0;
  if (n > 0) zpotrf_(triangle == Triangle::lower ? "L" : "U", &n, a.entries.data(), &n, &info, 1);
  return {a.within(triangle), info};
}

/// LAPACK's eigenvalues of A·z = λ·S·z.
inline std::vector<double> lapack_values(Table a, Table s) {
  const auto n = static_cast<int>(a.rows);
  const int type = 1;
  const int work_size = 2 * n;
  std::vector<double> values(n);
  std::vector<Exact> work(work_size);
  std::vector<double> rwork(3 * a.rows);
  int info = 0;
  if (n > 0) {
    zhegv_(&type, "N", "L", &n, a.entries.data(), &n, s.entries.data(), &n, values.data(), work.data(), &work_size,
           rwork.data(), &info, 1, 1);
  }
  EXPECT_EQ(info, 0);
  return values;
}

}  // namespace twill::test
