#pragma once

#include <twill/algorithms/kernel/detail/system.hpp>
#include <vector>

namespace twill::detail::kernel {

/// How vectors lie: as EvenRows, or as the system's points do.
enum class RowsOf { even_shares, points };

/// Some exact rows of K. Both calls are collective, and give every rank the same rows, column by column.
template <class T>
class SampledRows {
 public:
  SampledRows(const KernelSystem<T>& system, Index count, RowsOf layout = RowsOf::even_shares);

  Index count() const { return static_cast<Index>(rows_.size()); }

  /// Of K·x.
  std::vector<double> product(const LocalMatrix<const T>& x) const;

  /// Of a vector on the targets' rows.
  std::vector<double> of(const LocalMatrix<const T>& y) const;

 private:
  std::vector<double> summed(const LocalMatrix<T>& own) const;

  const KernelSystem<T>& system_;
  std::vector<Index> rows_;
  bool is_even_;
};

/// Local. This rank's even rows of vectors whose entries are random, with a mean square of 1/3.
template <class T>
LocalMatrix<T> random_rows(const EvenRows& rows, Index columns);

/// Collective. An estimate of the root mean square of the norms of K's rows. Throws an Error on every rank if it is not
/// finite.
template <class T>
double typical_row_norm(const KernelSystem<T>& system);

/// Of the numbers, and of their differences from some others.
double root_mean_square(const std::vector<double>& values);
double root_mean_square_gap(std::vector<double> values, const std::vector<double>& others);

}  // namespace twill::detail::kernel
