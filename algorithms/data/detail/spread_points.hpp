#pragma once

#include <memory>
#include <optional>
#include <twill/algorithms/data/detail/even_rows.hpp>
#include <twill/algorithms/data/distribution.hpp>

namespace twill::detail {

/// Points of which each rank has a range, in rank order. It is a handle. The other ways to hold them are made at their
/// first use, and so are collective.
template <class T>
class SpreadPoints {
 public:
  /// Collective. A copy of the rows. Throws an Error on every rank, which calls them `what`, unless they are finite.
  SpreadPoints(const char* call, const char* what, const Communicator& communicator, const LocalMatrix<const T>& rows);

  /// Collective. It shares this rank's points.
  SpreadPoints(const Communicator& communicator, const PointSet<T>& own);

  /// Local. Every rank passes all of them, and owns its even rows.
  static SpreadPoints from_all(const Communicator& communicator, const PointSet<T>& all);

  Index count() const { return rows_.size(); }
  int axes() const { return held_->own.axes; }
  const Distribution& rows() const { return rows_; }

  /// This rank's, and the index of the first of them.
  Points<T> own() const { return held_->own; }
  Index first() const { return cuts_[rows_.communicator().rank()]; }

  /// Where each rank's start, and where the last end.
  const std::vector<Index>& cuts() const { return cuts_; }

  /// This rank's EvenRows.
  Points<T> even() const;

  /// All of them. Throws an Error on every rank if there is no room.
  const PointSet<T>& everywhere() const;

  /// Collective. Those at some rising indices, on every rank.
  PointSet<T> picked(const std::vector<Index>& indices) const;

 private:
  struct Held {
    PointSet<T> memory;
    Points<T> own;
    std::optional<PointSet<T>> even = std::nullopt;
    std::optional<PointSet<T>> all = std::nullopt;
  };

  SpreadPoints(const Communicator& communicator, std::vector<Index> cuts, Held held);

  std::vector<Index> cuts_;
  Distribution rows_;
  std::shared_ptr<Held> held_;
};

}  // namespace twill::detail
