#include <twill/perf/peers/plain_halo.hpp>

namespace twill::perf {
namespace {

/// Calls body(place in the array, place in a message).
template <class Face, class Body>
void for_face_points(const Face face, const Body& body) {
  for (Index row = 0; row < face.rows; ++row) {
    if (face.stride == 1) {
      for (Index i = 0; i < face.length; ++i) body(row * face.row_stride + i, row * face.length + i);
    } else {
      for (Index i = 0; i < face.length; ++i) body(row * face.row_stride + i * face.stride, row * face.length + i);
    }
  }
}

}  // namespace

template <class T>
PlainHalo<T>::PlainHalo(const DomainDecomposition& blocks) : ranks_(blocks.communicator().handle()) {
  const int axes = static_cast<int>(blocks.shape().size());
  std::vector<Index> strides(axes, 1);
  std::vector<int> rank_strides(axes, 1);
  Index first = 1;
  for (int axis = axes - 2; axis >= 0; --axis) {
    strides[axis] = strides[axis + 1] * (blocks.count(axis + 1) + 2);
    rank_strides[axis] = rank_strides[axis + 1] * blocks.grid()[axis + 1];
    first += strides[axis];
  }
  for (int axis = 0; axis < axes; ++axis) {
    const int fast = axis == axes - 1 ? axes - 2 : axes - 1;
    const int slow = axis == 0 ? 1 : 0;
    const int parts = blocks.grid()[axis];
    const int place = ranks_.rank() / rank_strides[axis] % parts;
    const auto neighbour = [&](int step) {
      return ranks_.rank() + ((place + step) % parts - place) * rank_strides[axis];
    };
    const Index last = first + (blocks.count(axis) - 1) * strides[axis];
    Axis& own =
        axes_.emplace_back(Axis{{axes == 3 ? blocks.count(slow) : 1, strides[slow], blocks.count(fast), strides[fast]},
                                {first, last},
                                {first - strides[axis], last + strides[axis]},
                                {neighbour(parts - 1), neighbour(1)}});
    if (own.face.rows == 1 && own.face.stride == 1) continue;
    own.outgoing.fill(std::vector<T>(own.face.rows * own.face.length));
    own.incoming = own.outgoing;
  }
}

template <class T>
void PlainHalo<T>::exchange(T* field) {
  const MPI_Datatype type = std::is_same_v<T, float> ? MPI_FLOAT : MPI_DOUBLE;
  const auto is_remote = [&](const Axis& axis) { return axis.neighbours[0] != ranks_.rank(); };
  std::array<MPI_Request, 12> requests{};
  int posted = 0;
  for (Axis& axis : axes_) {
    if (!is_remote(axis)) continue;
    const bool packs = !axis.outgoing[0].empty();
    const int count = static_cast<int>(axis.face.rows * axis.face.length);
    for (int side = 0; side < 2; ++side) {
      MPI_Irecv(packs ? axis.incoming[side].data() : field + axis.ghosts[side], count, type, axis.neighbours[side],
                1 - side, ranks_.handle(), &requests[posted++]);
    }
    for (int side = 0; side < 2; ++side) {
      const T* const edge = field + axis.edges[side];
      T* const message = axis.outgoing[side].data();
      if (packs) for_face_points(axis.face, [=](Index at, Index i) { message[i] = edge[at]; });
      MPI_Isend(packs ? message : edge, count, type, axis.neighbours[side], side, ranks_.handle(), &requests[posted++]);
    }
  }
  for (const Axis& axis : axes_) {
    if (is_remote(axis)) continue;
    for_face_points(axis.face, [field, edges = axis.edges, ghosts = axis.ghosts](Index at, Index /*i*/) {
      field[ghosts[0] + at] = field[edges[1] + at];
      field[ghosts[1] + at] = field[edges[0] + at];
    });
  }
  MPI_Waitall(posted, requests.data(), MPI_STATUSES_IGNORE);
  for (const Axis& axis : axes_) {
    for (int side = 0; side < 2 && is_remote(axis) && !axis.incoming[0].empty(); ++side) {
      T* const ghosts = field + axis.ghosts[side];
      const T* const message = axis.incoming[side].data();
      for_face_points(axis.face, [=](Index at, Index i) { ghosts[at] = message[i]; });
    }
  }
}

template class PlainHalo<float>;
template class PlainHalo<double>;

}  // namespace twill::perf
