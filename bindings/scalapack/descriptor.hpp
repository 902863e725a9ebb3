#pragma once

#include <optional>
#include <twill/bindings/scalapack/blacs.hpp>
#include <twill/core/block_cyclic.hpp>

namespace twill::detail::scalapack {

/// ScaLAPACK's four arguments for a matrix: this rank's array, the first row and column from 1, and the descriptor.
struct MatrixArgument {
  const void* data;
  const int* row;
  const int* column;
  const int* descriptor;

  int context() const { return descriptor[1]; }
};

/// One axis of a descriptor.
struct AxisDescriptor {
  Index size = 0;
  Index first_block = 0;
  Index block = 0;
  int source = 0;
};

/// Type 1 has 9 entries. Type 2, which only PBLAS takes, has 11, and its first blocks have sizes of their own.
struct Descriptor {
  explicit Descriptor(const int* entries);

  int type;
  AxisDescriptor rows;
  AxisDescriptor columns;
  Index leading_dimension = 0;
};

/// A submatrix as Twill deals it, and where this rank's part starts in its array.
struct LocatedMatrix {
  BlockCyclic rows;
  BlockCyclic columns;
  Index first_entry;
  Index leading_dimension;
};

/// Nothing if the arguments are illegal on this rank, or if the submatrix is empty, is replicated, or starts with a
/// block that is larger than the others.
std::optional<LocatedMatrix> locate(const MatrixArgument& matrix, Index rows, Index columns, const GridPlace& place);

/// What ScaLAPACK's routines ask beyond PBLAS's: type 1, square blocks, and a start at the corner of one.
bool starts_at_square_block(const MatrixArgument& matrix);

/// Whether b has type 1, and its rows are dealt as a's are; or its columns.
bool rows_match(const MatrixArgument& a, const MatrixArgument& b, const GridPlace& place);
bool columns_match(const MatrixArgument& a, const MatrixArgument& b, const GridPlace& place);

}  // namespace twill::detail::scalapack
