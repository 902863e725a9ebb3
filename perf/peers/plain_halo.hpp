#pragma once

#include <array>
#include <twill/comm/decomposition.hpp>

namespace twill::perf {

/// The exchange that one writes by hand with MPI_Isend and MPI_Irecv: one layer of faces on a periodic grid, in a host
/// array in C order. Contiguous faces are not packed, and a rank that is its own neighbour only copies.
template <class T>
class PlainHalo {
 public:
  /// Collective. The decomposition has a grid, 2 or 3 axes, and no empty block.
  explicit PlainHalo(const DomainDecomposition& blocks);

  void exchange(T* field);

 private:
  /// `rows` rows of `length` points.
  struct Face {
    Index rows;
    Index row_stride;
    Index length;
    Index stride;
  };

  /// For the lower side and the upper.
  struct Axis {
    Face face;
    std::array<Index, 2> edges;
    std::array<Index, 2> ghosts;
    std::array<int, 2> neighbours;
    std::array<std::vector<T>, 2> outgoing = {};
    std::array<std::vector<T>, 2> incoming = {};
  };

  Communicator ranks_;
  std::vector<Axis> axes_;
};

}  // namespace twill::perf
