#include <twill/algorithms/dense/detail/transfer.hpp>
#include <twill/algorithms/eigen/detail/back_transformation.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/blas.hpp>
#include <twill/core/detail/entrywise.hpp>
#include <twill/core/detail/pack.hpp>
#include <twill/core/detail/runs.hpp>

namespace twill::detail {
namespace {

/// Clears the entries below each reflector that a block of them spans.
template <class T>
struct ClearBelowReflectors {
  LocalMatrix<T> local;
  BlockCyclic rows;
  BlockCyclic columns;
  int row_index;
  int column_index;

  KOKKOS_INLINE_FUNCTION void operator()(Index below, Index j) const {
    const Index i = rows.count_below(columns.to_global(j, column_index), row_index) + below;
    if (i < static_cast<Index>(local.extent(0))) local(i, j) = 0;
  }
};

/// A block of reflectors is I - V·Fᵀ·Vᵀ. The upper triangular F solves F·(I + S·diag(τ)) = diag(τ), where S is the part
/// of VᵀV above its diagonal. An item is a pack of F's rows.
template <class T>
struct BlockFactor {
  LocalMatrix<T> factor;
  LocalMatrix<T> gram;
  const T* taus;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    using P = Pack<T>;
    const Index first = item * P::width;
    for (Index j = 0; j < static_cast<Index>(factor.extent(1)); ++j) {
      P column = P::from([&](int lane) { return first + lane == j ? 1 : 0; });
      for (Index l = first; l < j; ++l) column -= P::load(&factor(first, l)) * gram(l, j);
      (column * taus[j]).store(&factor(first, j));
    }
  }
};

/// Gives every rank of a row of the vectors' grid that row's part of some reflectors.
template <class T>
void gather_reflectors(const Spread<const T>& reflectors, const Placement& vectors, const Communicator& all,
                       const Communicator& row, Pool& pool, const LocalMatrix<T>& panel) {
  const BlockCyclic shares = evenly(reflectors.columns(), row.size());
  const auto share_of = [&](int rank) {
    return column_range(panel, std::min(shares.size, rank * shares.block), shares.local_size(rank));
  };
  const Spread<T> mine{vectors.with_axes(vectors.rows.window(0, reflectors.rows()), shares),
                       {share_of(row.rank()), {}, nullptr}};
  transfer<T>(all, pool, {{reflectors, mine}});
  std::vector<Request> requests;
  requests.reserve(row.size());
  for (int root = 0; root < row.size(); ++root) {
    requests.push_back(begin_broadcast(row, message_of(share_of(root), nullptr), root, {}));
  }
  for (Request& request : requests) request.finish();
}

}  // namespace

template <class T>
std::size_t back_transform(const CyclicTriangle<T>& reflectors, const T* taus, Index block, const Spread<T>& vectors,
                           const Grid& grid, Pool& pool) {
  const Index n = reflectors.order();
  const Placement& stored = reflectors.matrix.placement;
  const LocalMatrix<T>& z = vectors.local.stored;
  const Index columns = column_count(z);
  block = std::min(block, n);
  for_each_entry("twill::eigen::clear_below_reflectors", divide_up(block, stored.rows.processes),
                 stored.local_columns(),
                 ClearBelowReflectors<T>{reflectors.matrix.local.stored, stored.rows, stored.columns, stored.my_row,
                                         stored.my_column});
  const LeasedMatrix<T> panel_room = pool.take<T>(row_count(z), block);
  const LeasedMatrix<T> products_room = pool.take<T>(block, block + columns);
  const LeasedMatrix<T> scaled_room = pool.take<T>(block, columns);
  const LeasedMatrix<T> factor_room = pool.take<T>(in_whole_packs<T>(block), block);

  // The shortest reflectors act first, and their block is the narrow one.
  for (Index first = 1, width = (n - 2) % block + 1; first < n; first += width, width = block) {
    const Index height = first + width - 1;
    const LocalMatrix<T> top = vectors.window(0, 0, height, vectors.columns()).local.stored;
    const LocalMatrix<T> v(panel_room.view.data(), row_count(top), width);
    gather_reflectors(reflectors.matrix.read_only().window(0, first, height, width), vectors.placement,
                      reflectors.grid.communicator(), grid.row(), pool, v);

    const LocalMatrix<T> products(products_room.view.data(), width, width + columns);
    const LocalMatrix<T> gram = column_range(products, 0, width);
    const LocalMatrix<T> projections = column_range(products, width, columns);
    local_gemm<T>(1, v, {true}, v, {}, 0, gram);
    local_gemm<T>(1, v, {true}, top, {}, 0, projections);
    sum_over_ranks(grid.column(), products.data(), static_cast<Index>(products.size()));

    const LocalMatrix<T> factor = column_range(factor_room.view, 0, width);
    Kokkos::parallel_for("twill::eigen::block_factor", RangePolicy(0, divide_up(width, Pack<T>::width)),
                         BlockFactor<T>{factor, gram, taus + first});
    const LocalMatrix<T> scaled(scaled_room.view.data(), width, columns);
    local_gemm<T>(1, row_range(factor, 0, width), {true}, projections, {}, 0, scaled);
    local_gemm<T>(-1, v, {}, scaled, {}, 1, top);
  }
  return panel_room.view.size() * sizeof(T);
}

#define TWILL_INSTANTIATE(T)                                                                                       \
  template std::size_t back_transform<T>(const CyclicTriangle<T>&, const T*, Index, const Spread<T>&, const Grid&, \
                                         Pool&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
