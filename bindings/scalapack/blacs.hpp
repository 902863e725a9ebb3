#pragma once

#include <mpi.h>

extern "C" {
void Cblacs_gridinfo(int context, int* rows, int* columns, int* row, int* column);
void Cblacs_get(int context, int what, int* value);
MPI_Comm Cblacs2sys_handle(int system_handle);
void Cfree_blacs_system_handle(int system_handle);
}

namespace twill::detail::scalapack {

/// This process in a BLACS context. All is -1 if it has no part in one of that number.
struct GridPlace {
  GridPlace() = default;
  explicit GridPlace(int context) { Cblacs_gridinfo(context, &rows, &columns, &row, &column); }

  int ranks() const { return rows * columns; }

  int rows = -1;
  int columns = -1;
  int row = -1;
  int column = -1;
};

}  // namespace twill::detail::scalapack
