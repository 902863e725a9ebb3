#include <twill/comm/checks.hpp>
#include <twill/comm/detail/halo_plan.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/memory.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail {
namespace {

constexpr int outgoing_slot = 0;
constexpr int incoming_slot = 1;

/// A row at least this long is worth a message of its own, which needs no packing.
constexpr Index own_message_bytes = 2048;

bool mpi_reaches_backend() {
  return !gpu_shaped || uses_gpu_aware_mpi();
}

/// From the owner's points to the receiver's ghosts, as if both were this rank's.
BoxCopy copy_of_piece(const FieldLayout& field, const HaloPiece& piece) {
  const Index word = smaller(field.alignment, 8);
  const RegionLayout& points = field.regions[own_region];
  const RegionLayout& ghosts = field.regions[piece.region];
  BoxCopy copy{
      word, {field.point_bytes / word}, {points.slot, points.origin, {word}}, {ghosts.slot, ghosts.origin, {word}}};
  for (int axis = 0; axis < box_axes; ++axis) {
    const int place = field.first_axis_fastest ? axis + 1 : box_axes - axis;
    copy.extents[place] = piece.count[axis];
    copy.from.strides[place] = points.strides[axis];
    copy.from.offset += piece.in_owner[axis] * points.strides[axis];
    copy.to.strides[place] = ghosts.strides[axis];
    copy.to.offset += piece.in_receiver[axis] * ghosts.strides[axis];
  }
  return copy;
}

/// Lays out the messages of one direction. The sender and the receiver must cut them alike, so the cuts depend on
/// nothing but the pieces' sizes.
struct MessagePlanner {
  int slot;
  int axes;
  Index message_limit;
  Index buffer_bytes = 0;
  std::vector<BoxCopy> copies = {};

  std::vector<HaloMessage> plan(const std::vector<FieldLayout>& fields, const std::vector<HaloPiece>& pieces) {
    std::vector<HaloMessage> messages;
    std::vector<BoxCopy> together;
    for (const FieldLayout& field : fields) {
      for (const HaloPiece& piece : pieces) {
        const BoxCopy copy = copy_of_piece(field, piece);
        const Index row_bytes = piece.count[field.first_axis_fastest ? 0 : axes - 1] * field.point_bytes;
        if (row_bytes < own_message_bytes || row_bytes != copy.words() * copy.word_bytes) {
          together.push_back(copy);
        } else if (const BoxCopy row = through_buffer(copy, 0).merged(); row.is_contiguous() && mpi_reaches_backend()) {
          const BoxCopy::Side& in_field = slot == outgoing_slot ? row.from : row.to;
          add_message(messages, in_field.slot, in_field.offset, row_bytes);
        } else {
          add_packed(messages, {copy});
        }
      }
    }
    add_packed(messages, together);
    return messages;
  }

  BoxCopy through_buffer(BoxCopy copy, Index offset) const {
    BoxCopy::Side& side = slot == outgoing_slot ? copy.to : copy.from;
    side = {slot, offset, {copy.word_bytes}};
    for (int axis = 1; axis < BoxCopy::axes; ++axis)
      side.strides[axis] = side.strides[axis - 1] * copy.extents[axis - 1];
    return copy;
  }

  void add_packed(std::vector<HaloMessage>& messages, const std::vector<BoxCopy>& parts) {
    const auto align_to = [&](Index bytes) { return buffer_bytes = divide_up(buffer_bytes, bytes) * bytes; };
    const Index start = align_to(64);
    for (const BoxCopy& part : parts) {
      copies.push_back(through_buffer(part, align_to(part.word_bytes)));
      buffer_bytes += part.words() * part.word_bytes;
    }
    add_message(messages, slot, start, buffer_bytes - start);
  }

  void add_message(std::vector<HaloMessage>& messages, int in_slot, Index offset, Index bytes) const {
    for (Index done = 0; done < bytes; done += message_limit) {
      messages.push_back({in_slot, offset + done, static_cast<int>(smaller(message_limit, bytes - done))});
    }
  }
};

}  // namespace

HaloPlan::HaloPlan(const DomainDecomposition& decomposition, const HaloPattern& pattern,
                   const std::vector<FieldLayout>& fields, ThreadLevel thread_level, Lease fields_in_flight) {
  const DecompositionState& state = DecompositionState::of(decomposition);
  const Communicator& communicator = state.communicator;
  const int axes = static_cast<int>(state.shape.size());
  const auto limit = static_cast<Index>(CommunicatorAccess::context(communicator).message_limit);
  std::vector<Neighbour> neighbours;
  on_every_rank(communicator, [&] {
    MessagePlanner sends{outgoing_slot, axes, limit};
    MessagePlanner receives{incoming_slot, axes, limit};
    std::vector<BoxCopy> kept;
    for (int rank = 0; rank < communicator.size(); ++rank) {
      const std::vector<HaloPiece> wanted = halo_pieces(state.shape, pattern, state.own(), state.blocks[rank]);
      if (rank == communicator.rank()) {
        for (const FieldLayout& field : fields) {
          for (const HaloPiece& piece : wanted) kept.push_back(copy_of_piece(field, piece));
        }
      } else if (Neighbour neighbour{
                     rank, receives.plan(fields, wanted),
                     sends.plan(fields, halo_pieces(state.shape, pattern, state.blocks[rank], state.own()))};
                 !neighbour.receives.empty() || !neighbour.sends.empty()) {
        neighbours.push_back(std::move(neighbour));
      }
    }
    pack_ = BoxCopies(sends.copies);
    keep_ = BoxCopies(kept);
    unpack_ = BoxCopies(receives.copies);
    for (const auto& [buffer, planner] : {std::pair(&outgoing_, &sends), std::pair(&incoming_, &receives)}) {
      const char* label = "twill::halo::messages";
      buffer->bytes = planner->buffer_bytes;
      buffer->memory = Workspace(label).take_bytes(buffer->bytes);
      buffer->exposed = mpi_reaches_backend()
                            ? buffer->memory
                            : Workspace(label, Workspace::Memory::pinned_host).take_bytes(buffer->bytes);
      bases_.of[planner->slot] = static_cast<char*>(buffer->memory.get());
    }
  });
  messages_.emplace(communicator, std::move(neighbours), thread_level,
                    std::vector<Lease>{outgoing_.exposed, incoming_.exposed, std::move(fields_in_flight)});
}

void HaloPlan::begin() {
  in_flight_ = true;
  if (!messages_->empty()) {
    pack_.run("twill::halo::pack", bases_);
    copy_bytes(outgoing_.exposed.get(), Place::host, outgoing_.memory.get(), Place::device, outgoing_.bytes);
    // Kernels may still write what is sent, or read what is about to be overwritten.
    finish_kernels();
    Bases exposed = bases_;
    exposed.of[outgoing_slot] = static_cast<char*>(outgoing_.exposed.get());
    exposed.of[incoming_slot] = static_cast<char*>(incoming_.exposed.get());
    messages_->begin(exposed);
  }
  keep_.run("twill::halo::wrap", bases_);
}

void HaloPlan::finish() {
  if (!in_flight_) return;
  messages_->finish();
  // The next begin() waits for the device before any message can arrive.
  begin_copy(incoming_.memory.get(), Place::device, incoming_.exposed.get(), Place::host, incoming_.bytes);
  unpack_.run("twill::halo::unpack", bases_);
  in_flight_ = false;
}

}  // namespace twill::detail
