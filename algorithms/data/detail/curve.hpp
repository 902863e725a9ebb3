#pragma once

#include <twill/algorithms/data/detail/even_rows.hpp>
#include <twill/core/detail/sort.hpp>

// A point's Morton code interleaves the binary digits of its coordinates. Sorting by it walks the cells of a recursive
// bisection one after another, so every cell is a consecutive range of points.
namespace twill::detail {

/// Points in Morton's order, which keeps near ones together.
template <class T>
struct Curve {
  /// The code and the given index of each.
  Array<const Keyed> order;
  PointSet<T> points;
};

/// Local, and the same on every rank. Each bit of a code halves the longest side of its cell, in length scales.
template <class T>
Curve<T> along_curve(const PointSet<T>& points, const std::vector<double>& length_scales);

/// One column of a vector on even rows, as a whole copy in a curve's order on every rank.
template <class T>
class CurveVector {
 public:
  CurveVector(const Communicator& communicator, const Curve<T>& curve);

  /// Loops over packs may use point_padding finite entries beyond the last.
  T* data() const { return sorted_.data(); }

  /// Collective.
  void gather(const LocalMatrix<const T>& x, Index column) const;

  /// Collective. The sum of all ranks' copies.
  void sum_into(const LocalMatrix<T>& y, Index column) const;

 private:
  Communicator communicator_;
  EvenRows rows_;
  Array<const Keyed> order_;
  LocalMatrix<T> unsorted_;
  Array<T> sorted_;
};

}  // namespace twill::detail
