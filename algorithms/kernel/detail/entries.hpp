#pragma once

#include <memory>
#include <twill/algorithms/kernel/kernel.hpp>
#include <twill/comm/communicator.hpp>
#include <twill/core/detail/growing_buffer.hpp>
#include <vector>

namespace twill::detail::kernel {

/// A kernel that is ready for points of a given dimension. Its calls are local.
template <class T>
class KernelEntries {
 public:
  KernelEntries(const Kernel<T>& kernel, Index axes);

  const std::vector<double>& length_scales() const { return length_scales_; }
  const Formula<T>* formula() const { return function_->formula(); }

  /// Empty for a functor.
  std::optional<KernelFamily> family() const { return family_; }

  /// The distance, in length scales, beyond which every entry is below this; infinite for a functor.
  double reach(double entry) const;

  void fill(const EntryBatch<T>& batch) const { function_->fill(batch); }
  void approximate(const hierarchical::CrossLaunch<T>& launch) const { function_->approximate(launch); }
  void multiply_groups(const GroupBatch<T>& batch) const { function_->multiply_groups(batch); }

  /// out(i, j) = k(rows[i], columns[j]).
  void fill(const Points<T>& rows, const Points<T>& columns, const LocalMatrix<T>& out) const;

  /// out[i] = k(points[i], points[i]).
  void fill_diagonal(const Points<T>& points, T* out) const;

 private:
  std::optional<KernelFamily> family_;
  std::vector<double> length_scales_;
  std::shared_ptr<const KernelFunction<T>> function_;
  std::shared_ptr<GrowingBuffer<EntryBlock>> blocks_ = std::make_shared<GrowingBuffer<EntryBlock>>();
};

}  // namespace twill::detail::kernel
