#pragma once

#include <memory>
#include <string>
#include <twill/core/types.hpp>
#include <vector>

namespace twill::detail::kronecker {

enum class FactorKind { identity, dense, sparse };

struct FactorShape {
  FactorKind kind = FactorKind::identity;
  Index rows = 0;
  Index columns = 0;

  bool is_identity() const { return kind == FactorKind::identity; }
};

/// Dense factors cost least when they are applied in rising order of this, which puts those that shrink a vector first.
inline double growth(double rows, double columns) {
  return 1 / columns - 1 / rows;
}

inline double growth(const FactorShape& shape) {
  return growth(static_cast<double>(shape.rows), static_cast<double>(shape.columns));
}

/// A factor in host memory: column-major values, or compressed rows.
template <class T>
struct FactorData {
  FactorShape shape;
  std::vector<T> values = {};
  std::vector<Index> row_starts = {};
  std::vector<Index> column_indices = {};

  /// Throws an Error, which starts with `what`, unless the compressed rows are well formed.
  void check(const std::string& what) const;
  std::size_t checksum() const;

  FactorData transposed(bool conjugate_too) const;
  FactorData row_block(Index first, Index count) const;
  FactorData densified() const;
  /// The Kronecker product of two densified factors.
  FactorData times(const FactorData& right) const;
};

template <class T>
using SharedFactor = std::shared_ptr<const FactorData<T>>;

template <class T>
SharedFactor<T> shared(FactorData<T> data) {
  return std::make_shared<const FactorData<T>>(std::move(data));
}

}  // namespace twill::detail::kronecker
