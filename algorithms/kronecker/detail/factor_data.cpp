#include <algorithm>
#include <numeric>
#include <string_view>
#include <twill/algorithms/kronecker/detail/factor_data.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail::kronecker {
namespace {

template <class Value>
std::size_t hash_of_bytes(const std::vector<Value>& values) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)});
}

}  // namespace

template <class T>
void FactorData<T>::check(const std::string& what) const {
  if (shape.kind != FactorKind::sparse) return;
  if (shape.rows < 0 || static_cast<Index>(row_starts.size()) != shape.rows + 1 || row_starts.front() < 0 ||
      !std::is_sorted(row_starts.begin(), row_starts.end()) ||
      row_starts.back() > static_cast<Index>(std::min(values.size(), column_indices.size()))) {
    throw Error(
        text(what, " has a row map that does not fit its ", shape.rows, " rows and ", values.size(), " entries"));
  }
  for (Index k = row_starts.front(); k < row_starts.back(); ++k) {
    if (column_indices[k] < 0 || column_indices[k] >= shape.columns) {
      throw Error(text(what, " has ", shape.columns, " columns, and an entry in column ", column_indices[k]));
    }
  }
}

template <class T>
std::size_t FactorData<T>::checksum() const {
  return hash_of_bytes(values) + 3 * hash_of_bytes(row_starts) + 5 * hash_of_bytes(column_indices);
}

template <class T>
FactorData<T> FactorData<T>::transposed(bool conjugate_too) const {
  FactorData result{{shape.kind, shape.columns, shape.rows}, std::vector<T>(values.size())};
  const auto value = [&](Index k) { return conjugate_too ? conjugate(values[k]) : values[k]; };
  if (shape.kind == FactorKind::dense) {
    for (Index j = 0; j < shape.columns; ++j) {
      for (Index i = 0; i < shape.rows; ++i) result.values[j + i * shape.columns] = value(i + j * shape.rows);
    }
  } else if (shape.kind == FactorKind::sparse) {
    std::vector<Index> next(shape.columns + 1);
    for (Index k = row_starts.front(); k < row_starts.back(); ++k) ++next[column_indices[k] + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    result.row_starts = next;
    result.column_indices.resize(values.size());
    for (Index i = 0; i < shape.rows; ++i) {
      for (Index k = row_starts[i]; k < row_starts[i + 1]; ++k) {
        const Index place = next[column_indices[k]]++;
        result.column_indices[place] = i;
        result.values[place] = value(k);
      }
    }
  }
  return result;
}

template <class T>
FactorData<T> FactorData<T>::row_block(Index first, Index count) const {
  FactorData result{{shape.kind, count, shape.is_identity() ? count : shape.columns}};
  if (shape.kind == FactorKind::dense) {
    for (Index j = 0; j < shape.columns; ++j) {
      std::copy_n(values.begin() + first + j * shape.rows, count, std::back_inserter(result.values));
    }
  } else if (shape.kind == FactorKind::sparse) {
    const Index begin = row_starts[first];
    const Index end = row_starts[first + count];
    result.values.assign(values.begin() + begin, values.begin() + end);
    result.column_indices.assign(column_indices.begin() + begin, column_indices.begin() + end);
    for (Index i = first; i <= first + count; ++i) result.row_starts.push_back(row_starts[i] - begin);
  }
  return result;
}

template <class T>
FactorData<T> FactorData<T>::densified() const {
  if (shape.kind == FactorKind::dense) return *this;
  FactorData result{{FactorKind::dense, shape.rows, shape.columns}, std::vector<T>(shape.rows * shape.columns, T(0))};
  for (Index i = 0; i < shape.rows; ++i) {
    if (shape.is_identity()) {
      result.values[i + i * shape.rows] = 1;
      continue;
    }
    for (Index k = row_starts[i]; k < row_starts[i + 1]; ++k) {
      result.values[i + column_indices[k] * shape.rows] += values[k];
    }
  }
  return result;
}

template <class T>
FactorData<T> FactorData<T>::times(const FactorData& right) const {
  const FactorShape& inner = right.shape;
  FactorData result{{FactorKind::dense, shape.rows * inner.rows, shape.columns * inner.columns}};
  for (Index j = 0; j < result.shape.columns; ++j) {
    for (Index i = 0; i < result.shape.rows; ++i) {
      result.values.push_back(values[i / inner.rows + j / inner.columns * shape.rows] *
                              right.values[i % inner.rows + j % inner.columns * inner.rows]);
    }
  }
  return result;
}

#define TWILL_INSTANTIATE(T) template struct FactorData<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kronecker
