#pragma once

#include <twill/comm/communicator.hpp>

namespace twill {

/// How ranks are numbered on a grid; BLACS's "R" and "C".
enum class GridOrder { row_major, column_major };

/// The ranks of a communicator, arranged in rows and columns. Copies share their communicators.
class Grid {
 public:
  /// Collective. As near to square as the rank count allows, with no more rows than columns.
  explicit Grid(const Communicator& communicator);

  /// Collective. rows·columns must be the communicator's size.
  Grid(const Communicator& communicator, int rows, int columns, GridOrder order = GridOrder::row_major);

  int rows() const { return column_.size(); }
  int columns() const { return row_.size(); }
  GridOrder order() const { return order_; }

  /// This rank's place.
  int row_index() const { return column_.rank(); }
  int column_index() const { return row_.rank(); }

  /// The rank in communicator() of a place.
  int rank_at(int row_index, int column_index) const {
    return order_ == GridOrder::row_major ? row_index * columns() + column_index : column_index * rows() + row_index;
  }

  const Communicator& communicator() const { return all_; }
  /// The ranks in this rank's row, numbered by their column.
  const Communicator& row() const { return row_; }
  /// The ranks in this rank's column, numbered by their row.
  const Communicator& column() const { return column_; }

 private:
  Communicator all_;
  Communicator row_;
  Communicator column_;
  GridOrder order_;
};

}  // namespace twill
