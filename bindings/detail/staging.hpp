#pragma once

#include <twill/algorithms/data/matrix.hpp>
#include <twill/core/detail/mirrored.hpp>

// A caller's arrays, as kernels can reach them.
namespace twill::detail::bindings {

/// Column-major.
struct CallerArray {
  const void* data;
  Index rows;
  Index columns;
  Index leading_dimension;
  Place place;
};

enum class Access { read, write, update };

/// The array itself where kernels can work on it, and otherwise a copy in the backend's memory. All is local.
template <class T>
class StagedArray {
 public:
  StagedArray(const CallerArray& array, Access access, const WorkspacePair& workspace);

  const LocalMatrix<T>& view() const { return view_; }

  /// Of the caller's arrays, since copies never do.
  bool shares_entries_with(const StagedArray& other) const { return overlap(original_, other.original_); }

  /// Returns when the results, or their first columns, are in the caller's array.
  void write_back() const { write_back(array_.columns); }
  void write_back(Index columns) const;

 private:
  void copy(Index columns, bool to_caller) const;

  CallerArray array_;
  Workspace* host_pool_;
  /// It only tells where the caller's entries lie, which may be beyond a kernel's reach.
  LocalMatrix<T> original_;
  Lease copy_;
  LocalMatrix<T> view_;
};

/// This rank's part of a distributed matrix.
template <class T>
struct StagedMatrix {
  StagedMatrix(const MatrixShape& shape, const void* data, Index leading_dimension, Place place, Access access,
               const WorkspacePair& workspace)
      : local({data, shape.local_rows(), shape.local_columns(), leading_dimension, place}, access, workspace),
        matrix(MatrixAccess::wrap(shape, local.view())) {}

  void write_back() const { local.write_back(); }
  void write_back(Index columns) const {
    local.write_back(matrix.column_map().count_below(columns, matrix.grid().column_index()));
  }

  StagedArray<T> local;
  Matrix<T> matrix;
};

}  // namespace twill::detail::bindings
