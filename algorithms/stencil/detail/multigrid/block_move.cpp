#include <twill/algorithms/stencil/detail/multigrid/block_move.hpp>

namespace twill::detail::stencil {
namespace {

/// The copies from this rank's array, in slot 0, into a buffer in slot 1, of what each rank has in `others`.
struct SharedBoxes {
  std::vector<BoxCopy> copies;
  std::vector<Index> bytes;
  Index total = 0;

  SharedBoxes(const Partition& partition, const Partition& others, Index entry_bytes) {
    const Box own = partition.own();
    const PaddedBlock block = partition.padded();
    for (int rank = 0; rank < partition.communicator.size(); ++rank) {
      const Box other = others.block_of(rank);
      BoxCopy copy{entry_bytes, {1, 1, 1, 1}, {0, 0, {}}, {1, total, {}}};
      Index stride = entry_bytes;
      for (int axis = 2; axis >= 0; --axis) {
        const Index first = larger(own.first[axis], other.first[axis]);
        const Index end = smaller(own.first[axis] + own.count[axis], other.first[axis] + other.count[axis]);
        copy.extents[2 - axis] = larger(0, end - first);
        copy.from.strides[2 - axis] = block.stride(axis) * entry_bytes;
        copy.from.offset += (first - own.first[axis]) * block.stride(axis) * entry_bytes;
        copy.to.strides[2 - axis] = std::exchange(stride, stride * copy.extents[2 - axis]);
      }
      if (stride > 0) copies.push_back(copy);
      bytes.push_back(stride);
      total += stride;
    }
  }
};

}  // namespace

BlockMove::BlockMove(const Partition& from, const Partition& to, Index entry_bytes) : communicator_(from.communicator) {
  const SharedBoxes sent(from, to, entry_bytes);
  SharedBoxes received(to, from, entry_bytes);
  for (BoxCopy& copy : received.copies) std::swap(copy.from, copy.to);
  bytes_ = {sent.bytes, received.bytes};
  pack_ = BoxCopies(sent.copies);
  unpack_ = BoxCopies(received.copies);
  outgoing_ = allocate<Array<char>>("twill::stencil::moved", sent.total);
  incoming_ = allocate<Array<char>>("twill::stencil::moved", received.total);
}

void BlockMove::run(const void* from, void* to) const {
  pack_.run("twill::stencil::gather", {{static_cast<char*>(const_cast<void*>(from)), outgoing_.data()}});
  twill::begin_all_to_all(communicator_, outgoing_, incoming_, bytes_).finish();
  unpack_.run("twill::stencil::gather", {{static_cast<char*>(to), incoming_.data()}});
}

}  // namespace twill::detail::stencil
