#pragma once

#include <twill/algorithms/data/vector.hpp>
#include <twill/formats/matrix_reader.hpp>

// A file holds the values at a rectangle's points with a row for each x, or at a box's as a .npy array of three
// dimensions. Vectors lie on Distribution::tensor(communicator, shape, grid).
namespace twill::formats {

class PointsReader {
 public:
  /// Collective. Throws an Error unless the values are real, with at least 3 along each axis.
  PointsReader(const Communicator& communicator, const std::string& path, const TableOptions& options);

  const std::vector<Index>& shape() const { return shape_; }

  /// On rank 0.
  std::vector<std::string> warnings() const { return matrix_ ? matrix_->warnings() : std::vector<std::string>(); }

  /// Collective, once.
  Vector<double> read(const std::vector<int>& grid);

 private:
  Communicator communicator_;
  std::string path_;
  std::vector<Index> shape_;
  /// For a box, and else the other.
  NpyHeader header_;
  std::optional<MatrixReader> matrix_;
};

/// Collective, as check_output.
void check_points_output(const Communicator& communicator, const std::string& path, const std::vector<Index>& shape);

/// Collective, as write_matrix.
std::vector<std::string> write_points(const std::string& path, const Vector<double>& values,
                                      const std::vector<Index>& shape, const std::vector<int>& grid);

}  // namespace twill::formats
