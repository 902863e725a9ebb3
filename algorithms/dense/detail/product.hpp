#pragma once

#include <optional>
#include <twill/algorithms/data/detail/distributed_view.hpp>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/comm/detail/request_queue.hpp>
#include <twill/comm/request.hpp>
#include <vector>

// What the multiply algorithms share.
namespace twill::detail::dense {

/// c ← alpha·a·b + beta·c, with no size 0.
template <class T>
struct Product {
  T alpha;
  DistributedView<const T> a;
  DistributedView<const T> b;
  T beta;
  DistributedView<T> c;
  /// Confines it to a triangle of c. Only `summa` takes one, and with beta = 1.
  std::optional<Triangle> triangle = std::nullopt;
  OnDiagonal diagonal = OnDiagonal::real_part;

  Index inner() const { return a.columns(); }

  /// The same product, written as cᵀ ← alpha·bᵀ·aᵀ + beta·cᵀ.
  Product transposed() const { return {alpha, b.transposed(), a.transposed(), beta, c.transposed()}; }

  /// The terms from the inner indices [first, first + count). Only the slice from 0 applies beta.
  Product slice(Index first, Index count) const {
    return {alpha,
            a.column_window(first, count),
            b.window(first, 0, count, b.columns()),
            first == 0 ? beta : T(1),
            c,
            triangle,
            diagonal};
  }
};

/// Where and how a multiply runs.
struct GemmContext {
  /// The communicator whose ranks the placements name.
  Communicator all;
  /// The ranks that hold the same rows of the stationary matrix as this one, in the order of its columns; and vice
  /// versa.
  Communicator row;
  Communicator column;
  Index panel_width;
  BroadcastOptions broadcast;
  Workspace& pool;
  /// Whether every rank is one thread of a CPU, whose gemm is at its best even on narrow panels.
  bool has_single_threads = false;

  GemmContext transposed() const { return {all, column, row, panel_width, broadcast, pool, has_single_threads}; }
};

/// c ← alpha·a·b + beta·c on this rank, while `pending` moves: between pieces of the product on a CPU, and to its end
/// beside an asynchronous gemm. An operand can be conjugated only if it is stored in the other orientation than c.
template <class T>
void multiply_local(T alpha, const Oriented<const T>& a, const Oriented<const T>& b, T beta, const Oriented<T>& c,
                    RequestQueue& pending);

}  // namespace twill::detail::dense
