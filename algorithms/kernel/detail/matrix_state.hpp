#pragma once

#include <twill/algorithms/kernel/detail/compression.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>
#include <twill/algorithms/kernel/kernel_matrix.hpp>

namespace twill::detail::kernel {

template <class T>
struct KernelMatrixState {
  KernelSystem<T> system;
  /// As the caller gave them.
  KernelMatrixOptions options;
  KernelMethod method;
  Distribution domain;
  Distribution range;
  /// Made at the first use, since a solve may need neither.
  mutable std::optional<Operator<T>> product = std::nullopt;
  mutable std::shared_ptr<const HierarchicalMatrix<T>> compressed = nullptr;
  /// What a nested product holds.
  mutable Compression nested = {};

  static const KernelMatrixState& of(const KernelMatrix<T>& matrix) { return *matrix.state_; }
};

}  // namespace twill::detail::kernel
