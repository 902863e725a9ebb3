#pragma once

#include <twill/algorithms/data/operator.hpp>
#include <twill/algorithms/kernel/kernel.hpp>
#include <twill/algorithms/kernel/kernel_options.hpp>

namespace twill {

namespace detail::kernel {
template <class T>
struct KernelMatrixState;
}

/// The matrix of a kernel at given points, as an operator. It is a handle, and keeps a copy of the points.
///
/// Each rank passes some of the points, a row for each, and vectors have their rows in that order. The work is shared
/// evenly, however many each rank passes. The nested method keeps only a rank's share of them, and the other methods
/// gather them on every rank.
template <class T>
class KernelMatrix {
 public:
  using value_type = T;

  /// Collective. k(points, points) + ridge·I.
  KernelMatrix(const Communicator& communicator, const LocalMatrix<const T>& points, const Kernel<T>& kernel,
               double ridge = 0, const KernelMatrixOptions& options = {});

  /// Collective. k(targets, sources), with a row for each target.
  KernelMatrix(const Communicator& communicator, const LocalMatrix<const T>& targets,
               const LocalMatrix<const T>& sources, const Kernel<T>& kernel, const KernelMatrixOptions& options = {});

  const Distribution& domain() const;
  const Distribution& range() const;

  /// How `apply` works: never `automatic`, `low_rank` or `dense`.
  KernelMethod method() const;

  /// Collective. For the hierarchical and nested methods: builds the blocks, unless a product has, and measures them
  /// with one.
  Compression compression() const;

  /// Collective, but it checks only locally. y ← alpha·K·x + beta·y, where x and y share no entry.
  void apply(T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) const;

 private:
  friend struct detail::kernel::KernelMatrixState<T>;

  std::shared_ptr<const detail::kernel::KernelMatrixState<T>> state_;
};

template <class T, class... Properties, class... Rest>
KernelMatrix(const Communicator&, const Kokkos::View<T**, Properties...>&, const Rest&...)
    -> KernelMatrix<std::remove_const_t<T>>;

namespace detail::kernel {

/// Collective. y ← K·x, with nothing kept. A compression's tolerance is relative to y here, however much
/// cancels in it.
template <class T>
void multiply_once(const KernelMatrix<T>& matrix, const Vector<const T>& x, const Vector<T>& y);

}  // namespace detail::kernel
}  // namespace twill
