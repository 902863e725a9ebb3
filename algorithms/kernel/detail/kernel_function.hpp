#pragma once

#include <twill/algorithms/data/detail/points.hpp>
#include <twill/algorithms/hierarchical/cross_approximation.hpp>
#include <twill/algorithms/kernel/detail/nested/group_product.hpp>
#include <twill/core/launch.hpp>
#include <twill/core/tile.hpp>
#include <utility>

// A device cannot call from compiled code into a user's, so a kernel is erased as launches that make many entries.
namespace twill::detail::kernel {

template <class T>
struct Formula;

template <class T>
class KernelFunction {
 public:
  virtual ~KernelFunction() = default;
  virtual void fill(const EntryBatch<T>& batch) const = 0;
  virtual void approximate(const hierarchical::CrossLaunch<T>& launch) const = 0;
  virtual void multiply_groups(const GroupBatch<T>& batch) const = 0;
  /// What compiled code can evaluate in registers; null for a user's functor.
  virtual const Formula<T>* formula() const { return nullptr; }
};

/// For the profile.
template <class T>
LaunchWork work_of_filling(const EntryBatch<T>& batch) {
  const Index lanes = lanes_in(LaunchUnit::team);
  LaunchWork work;
  for (const EntryBlock& block : downloaded(batch.blocks, batch.count)) {
    work.threads += static_cast<double>(smaller(Index{block.rows} * block.columns, lanes));
    work.bytes += static_cast<double>(Index{block.rows} * block.columns * sizeof(T));
  }
  return work;
}

template <class T, class Functor>
struct LineByFunctor {
  Functor functor;

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Points<T>& points, Index first, Index count, Index other,
                                              Pack<T> (&values)[Count]) const {
    constexpr Index width = Pack<T>::width;
    T entries[Count * width] = {};
    for (Index i = 0; i < smaller(count, Count * width); ++i) {
      entries[i] = static_cast<T>(functor(points.point(first + i), points.point(other)));
    }
    for (int pack = 0; pack < Count; ++pack) values[pack] = Pack<T>::load(entries + pack * width);
  }
};

template <class T, class Functor>
struct FillByFunctor {
  EntryBatch<T> batch;
  Functor functor;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const EntryBlock block = batch.blocks[team.index()];
    team.for_each(block.columns, block.rows, [&](int j, int i) {
      batch.out[block.offset + i + j * block.leading] = static_cast<T>(
          functor(batch.row_points.point(block.first_row + i), batch.column_points.point(block.first_column + j)));
    });
  }
};

template <class T, class Functor>
class UsersFunction final : public KernelFunction<T> {
 public:
  explicit UsersFunction(Functor functor) : functor_(std::move(functor)) {}

  void fill(const EntryBatch<T>& batch) const override {
    describe_launch([&] { return work_of_filling(batch); });
    for_each_tile<TileSchedule::dynamic>("twill::kernel::fill", batch.count, 0,
                                         FillByFunctor<T, Functor>{batch, functor_});
  }

  void approximate(const hierarchical::CrossLaunch<T>& launch) const override {
    hierarchical::launch_crosses(launch, LineByFunctor<T, Functor>{functor_});
  }

  void multiply_groups(const GroupBatch<T>& batch) const override {
    launch_group_product(batch, GroupEntriesByFunctor<T, Functor>{functor_});
  }

 private:
  Functor functor_;
};

}  // namespace twill::detail::kernel
