#pragma once

#include <optional>
#include <twill/algorithms/data/triangle.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/core/error.hpp>

namespace twill {

/// Where the triangular or Hermitian matrix stands in a product.
enum class Side { left, right };

struct PanelOptions {
  /// About the most columns in a panel, whatever the matrices' blocks; 0 chooses it.
  Index panel_width = 0;
  BroadcastOptions broadcast = {};
};

struct TriangularOptions {
  /// Whether A's diagonal counts as ones, and is not read.
  bool unit_diagonal = false;
  /// For trmm: B is square and holds zeros outside this triangle, which saves a third or two thirds of the work.
  std::optional<Triangle> b_triangle = std::nullopt;
  PanelOptions panels = {};
};

/// A leading minor is not positive definite or, of a triangular matrix, is singular.
class PivotError : public Error {
 public:
  PivotError(const std::string& message, Index order) : Error(message), order_(order) {}

  /// Of the first such minor, from 1, as LAPACK's INFO.
  Index order() const { return order_; }

 private:
  Index order_;
};

}  // namespace twill
