#pragma once

#include <twill/algorithms/kernel/detail/system.hpp>

// The exact products with K, without the ridge. Making one is collective, and gives every rank the targets.
namespace twill::detail::kernel {

template <class T>
EvenMap<T> fused_product(const KernelSystem<T>& system);

/// It makes its entries when it is first applied.
template <class T>
EvenMap<T> stored_product(const KernelSystem<T>& system);

/// What stored_product allocates on this rank.
template <class T>
double stored_bytes(const KernelSystem<T>& system, int rank) {
  return static_cast<double>(system.columns().count(rank)) * static_cast<double>(system.targets.count()) * sizeof(T);
}

}  // namespace twill::detail::kernel
