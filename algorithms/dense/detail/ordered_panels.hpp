#pragma once

#include <twill/algorithms/dense/detail/product.hpp>

// SUMMA's panels for the routines that must take their columns in order. A panel is some consecutive columns of a
// matrix, of which every rank gets the rows that belong to its row of the grid.
namespace twill::detail::dense {

/// The indices [first, end).
struct Span {
  Index first;
  Index end;

  Index size() const { return end - first; }
};

/// Panels of about this width. They end with the axis's blocks unless those are narrow, since a panel with one owner
/// needs no other rank to begin.
std::vector<Span> panel_spans(const BlockCyclic& axis, Index width);

/// Work on a diagonal block is slower than gemm, and other ranks wait for it, so a small triangle has narrower panels
/// where those cost gemm nothing.
Index triangle_panel_width(const GemmContext& context, Index order);

/// Whether one process has the whole axis.
bool has_one_owner(const BlockCyclic& axis);

template <class T>
struct OrderedPanel {
  Oriented<T> rows;
  RequestQueue arriving;
  /// The root may use the panel while these are under way.
  RequestQueue leaving;

  void begin_broadcast(const GemmContext& context, const Oriented<T>& piece, int root);
};

/// Collective. Starts giving every rank the rows of `source` that it has of `target`, a matrix of as many rows on the
/// context's grid.
template <class T>
OrderedPanel<T> begin_sharing(const GemmContext& context, const DistributedView<const T>& source,
                              const Placement& target);

/// Collective in a column of the grid. From a panel for the rows of a square matrix, the conjugate one for its columns.
template <class T>
Oriented<const T> conjugate_for_columns(const GemmContext& context, const Oriented<const T>& panel,
                                        const Placement& square);

/// Collective among the ranks in the grid's columns that own some of `block`, which it gives to them whole. Rows that
/// one process holds are taken to be known on all.
template <class T>
Oriented<T> replicate(const GemmContext& context, const DistributedView<const T>& block);

/// Local. to ← the entries that this rank owns of `whole_matrix`.
template <class T>
void take_own_entries(const DistributedView<T>& to, const Oriented<T>& whole_matrix, Workspace& pool);

/// Local. The same for the lower triangle alone, and perhaps without the diagonal.
template <class T>
void take_own_lower_triangle(const DistributedView<T>& to, const Oriented<T>& whole_matrix, bool with_diagonal,
                             Workspace& pool);

}  // namespace twill::detail::dense
