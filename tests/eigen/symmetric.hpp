#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <twill/core/random.hpp>
#include <vector>

// Symmetric matrices on the host, the same on every rank.
namespace twill::test {

struct Symmetric {
  /// `entry` is asked only for the lower triangle.
  Symmetric(Index order, const std::function<double(Index, Index)>& entry) : n(order), entries(order * order) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) entries[i + j * n] = entries[j + i * n] = entry(i, j);
    }
  }

  double operator()(Index i, Index j) const { return entries[i + j * n]; }

  Index n;
  std::vector<double> entries;
  /// In rising order, if they are known.
  std::vector<double> values;
};

inline std::vector<double> list_of(Index count, const std::function<double(double)>& entry) {
  std::vector<double> list(count);
  for (Index i = 0; i < count; ++i) list[i] = entry(static_cast<double>(i));
  return list;
}

inline Symmetric with_values(Symmetric matrix, std::vector<double> values) {
  std::sort(values.begin(), values.end());
  matrix.values = std::move(values);
  return matrix;
}

inline Symmetric random_symmetric(Index n, std::uint64_t seed) {
  return {n, RandomEntries<double>(seed)};
}

inline Symmetric diagonal(const std::vector<double>& values) {
  return with_values({static_cast<Index>(values.size()), [&](Index i, Index j) { return i == j ? values[i] : 0; }},
                     values);
}

inline Symmetric frank(Index n) {
  const auto order = static_cast<double>(n);
  return with_values({n, [&](Index i, Index /*j*/) { return static_cast<double>(n - i); }}, list_of(n, [&](double k) {
                       return 0.25 / std::pow(std::sin((2 * k + 1) * M_PI / (4 * order + 2)), 2);
                     }));
}

/// scale·tridiag(-1, 2, -1).
inline Symmetric second_difference(Index n, double scale) {
  return with_values(
      {n, [&](Index i, Index j) { return i == j       ? 2 * scale
                                         : i == j + 1 ? -scale
                                                      : 0; }},
      list_of(n, [&](double k) { return scale * (2 - 2 * std::cos((k + 1) * M_PI / static_cast<double>(n + 1))); }));
}

inline Symmetric glued_wilkinson(Index blocks, double glue) {
  return {21 * blocks, [&](Index i, Index j) {
            if (i == j) return static_cast<double>(std::abs(i % 21 - 10));
            return i > j + 1 ? 0 : i % 21 == 0 ? glue : 1;
          }};
}

/// Q·diag(values)·Qᵀ plus symmetric noise, where Q is the matrix of a sine transform.
inline Symmetric with_spectrum(const std::vector<double>& values, double noise = 0) {
  const auto n = static_cast<Index>(values.size());
  const auto points = static_cast<double>(n + 1);
  const Symmetric q(n, [&](Index i, Index j) {
    return std::sqrt(2 / points) * std::sin(M_PI * static_cast<double>((i + 1) * (j + 1) % (2 * n + 2)) / points);
  });
  const RandomEntries<double> random(5);
  const auto entry = [&](Index i, Index j) {
    double sum = 0;
    for (Index k = 0; k < n; ++k) sum += q(k, i) * values[k] * q(k, j);
    return sum + noise * random(i, j);
  };
  return with_values({n, entry}, values);
}

}  // namespace twill::test
