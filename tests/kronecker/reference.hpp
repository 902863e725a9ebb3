#pragma once

#include <twill/tests/support/vectors.hpp>
#include <twill/twill.hpp>

// Kronecker products on the host, by their definition.
namespace twill::test {

enum class Storage { dense, sparse, identity };

struct PlainFactor {
  Storage storage;
  Index rows;
  Index columns;
  /// Row by row.
  std::vector<Exact> entries = {};

  Exact operator()(Index i, Index j) const {
    return storage == Storage::identity ? Exact(i == j ? 1 : 0) : entries[i * columns + j];
  }
};

using PlainProduct = std::vector<PlainFactor>;

/// Scaled so that a product's entries stay near 1. A sparse one has about three entries in a row.
template <class T>
PlainFactor random_factor(Storage storage, Index rows, Index columns, std::uint64_t seed) {
  PlainFactor factor{storage, rows, columns};
  const double density = storage == Storage::sparse ? std::min(0.5, 3.0 / static_cast<double>(columns)) : 1;
  const double scale = std::ldexp(1.0, -std::ilogb(1 + density * static_cast<double>(columns)) / 2);
  for (Index k = 0; storage != Storage::identity && k < rows * columns; ++k) {
    const bool present = std::abs(RandomEntries<double>(seed)(k, 1)) <= density;
    factor.entries.push_back(present ? scale * exact(RandomEntries<T>(seed)(k, 0)) : 0);
  }
  return factor;
}

template <class T>
PlainProduct random_squares(const std::vector<Index>& orders, Storage storage = Storage::dense) {
  PlainProduct product;
  for (const Index n : orders) product.push_back(random_factor<T>(storage, n, n, product.size()));
  return product;
}

template <class T>
KroneckerFactor<T> as_factor(const PlainFactor& plain) {
  if (plain.storage == Storage::identity) return KroneckerFactor<T>::identity(plain.rows);
  std::vector<Index> starts{0};
  std::vector<Index> indices;
  std::vector<T> values;
  const HostMatrix<T> host("host", plain.rows, plain.columns);
  for (Index i = 0; i < plain.rows; ++i) {
    for (Index j = 0; j < plain.columns; ++j) {
      host(i, j) = rounded<T>(plain(i, j));
      if (plain(i, j) == 0.0) continue;
      indices.push_back(j);
      values.push_back(host(i, j));
    }
    starts.push_back(static_cast<Index>(values.size()));
  }
  if (plain.storage == Storage::sparse)
    return KroneckerFactor<T>::sparse(plain.rows, plain.columns, starts, indices, values);
  const LocalMatrix<T> device("device", plain.rows, plain.columns);
  detail::copy_across(device, host);
  return device;
}

template <class T>
std::vector<KroneckerFactor<T>> as_factors(const PlainProduct& product) {
  std::vector<KroneckerFactor<T>> factors;
  for (const PlainFactor& factor : product) factors.push_back(as_factor<T>(factor));
  return factors;
}

/// Entry (i, j) of the explicit product.
inline Exact product_entry(const PlainProduct& product, Index i, Index j) {
  Exact entry = 1;
  for (auto factor = product.rbegin(); factor != product.rend(); ++factor) {
    entry *= (*factor)(i % factor->rows, j % factor->columns);
    i /= factor->rows;
    j /= factor->columns;
  }
  return entry;
}

/// For sizes at which the explicit product is too large: one factor at a time, on a vector of `size` entries.
inline std::vector<Exact> product_by_axes(const PlainProduct& product, const Entries& x, Index size) {
  std::vector<Exact> vector(size);
  for (Index i = 0; i < size; ++i) vector[i] = x(i, 0);
  Index outer = 1;
  for (const PlainFactor& factor : product) {
    const Index inner = static_cast<Index>(vector.size()) / outer / factor.columns;
    std::vector<Exact> next(outer * factor.rows * inner);
    for (Index k = 0; k < factor.rows * factor.columns; ++k) {
      const Exact entry = factor(k / factor.columns, k % factor.columns);
      for (Index o = 0; entry != 0.0 && o < outer; ++o) {
        Exact* const to = &next[(o * factor.rows + k / factor.columns) * inner];
        const Exact* const from = &vector[(o * factor.columns + k % factor.columns) * inner];
        for (Index i = 0; i < inner; ++i) to[i] += entry * from[i];
      }
    }
    vector = std::move(next);
    outer *= factor.rows;
  }
  return vector;
}

inline std::string description(const PlainProduct& product, const KroneckerOptions& options) {
  std::string result = testing::PrintToString(options.grid) + " or " + std::to_string(options.leading_factors) +
                       " leading, chunks of " + std::to_string(options.chunk_bytes) + ':';
  for (const PlainFactor& factor : product) {
    result += std::string(" ") + "dsi"[static_cast<int>(factor.storage)] + std::to_string(factor.rows) + 'x' +
              std::to_string(factor.columns);
  }
  return result;
}

}  // namespace twill::test
