#pragma once

#include <twill/perf/drop_in/scalapack.hpp>

namespace twill::drop_in {

/// The arguments of syev, syevd, syevr, syevx or sygvx, beside the matrices.
template <class T>
struct Eigensolver {
  using Real = RealOf<T>;

  Eigensolver(std::string routine_stem, int order, const Context& grid)
      : stem(std::move(routine_stem)),
        n(order),
        values(order, -77),
        failures(order, -77),
        clusters(2 * static_cast<std::size_t>(grid.rows * grid.columns), -77),
        gaps(clusters.size() / 2, -77) {}

  /// Only sygvx takes b.
  void solve(void* routine, Array<T>& a, Array<T>& b, Array<T>& z) {
    const bool is_expert = stem.back() == 'x';
    const bool has_range = is_expert || stem == "syevr";
    Arguments list;
    if (stem == "sygvx") list.add(type);
    list.add(job);
    if (has_range) list.add(range);
    list.add(triangle, n, a);
    if (stem == "sygvx") list.add(b);
    if (has_range) list.add(low, high, first, last);
    if (is_expert) list.add(tolerance);
    if (has_range) list.add(values_found, vectors_found);
    list.add(values);
    if (is_expert) list.add(reorthogonalize);
    list.add(z, work, work_size);
    if (is_hermitian<T>) list.add(real_work, real_work_size);
    if (stem != "syev") list.add(integer_work, integer_work_size);
    if (is_expert) list.add(failures, clusters, gaps);
    list.add(info).call(routine);
  }

  /// Asks for the workspace, and allocates it with so many entries more.
  void query(void* routine, Array<T>& a, Array<T>& b, Array<T>& z, int spare = 0) {
    work_size = real_work_size = integer_work_size = -1;
    solve(routine, a, b, z);
    const auto allocate = [&](auto& array, int& size, int more) {
      size = static_cast<int>(std::real(array[0])) + more;
      array.resize(std::max(size, 4));
    };
    allocate(work, work_size, spare);
    allocate(real_work, real_work_size, spare);
    allocate(integer_work, integer_work_size, 0);
  }

  std::string stem;
  int n;
  int type = 1;
  char job = 'V';
  char range = 'A';
  char triangle = 'U';
  Real low = 0;
  Real high = 0;
  int first = 0;
  int last = 0;
  Real tolerance = 0;
  Real reorthogonalize = -1;
  int values_found = -77;
  int vectors_found = -77;
  std::vector<Real> values;
  std::vector<int> failures;
  std::vector<int> clusters;
  std::vector<Real> gaps;
  std::vector<T> work = std::vector<T>(4);
  std::vector<Real> real_work = std::vector<Real>(4);
  std::vector<int> integer_work = std::vector<int>(4);
  int work_size = -1;
  int real_work_size = -1;
  int integer_work_size = -1;
  int info = -77;
};

}  // namespace twill::drop_in
