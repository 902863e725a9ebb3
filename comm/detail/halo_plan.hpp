#pragma once

#include <optional>
#include <twill/comm/detail/halo_pieces.hpp>
#include <twill/comm/detail/neighbour_messages.hpp>
#include <twill/comm/halo_options.hpp>

namespace twill::detail {

/// Point p, counted from the block's first, lies origin + p·strides bytes from a slot's address.
struct RegionLayout {
  int slot = 0;
  Index origin = 0;
  BoxPoint strides = {};
};

/// All but the regions must be the same on every rank. Ghosts need not lie in the same array as the block.
struct FieldLayout {
  Index point_bytes;
  Index alignment;
  /// The order in which points travel.
  bool first_axis_fastest;
  std::array<RegionLayout, region_count> regions = {};
};

/// Collective. Throws an Error on every rank, which starts with `call`, unless all pass the same valid options.
HaloPattern agree_on_pattern(const char* call, const DomainDecomposition& decomposition, const HaloOptions& options,
                             std::size_t fields);

/// The copies and messages of one halo exchange. It checks nothing.
class HaloPlan {
 public:
  /// The slots before it are the messages' buffers.
  static constexpr int first_field_slot = 2;

  /// Collective.
  HaloPlan(const DomainDecomposition& decomposition, const HaloPattern& pattern, const std::vector<FieldLayout>& fields,
           ThreadLevel thread_level, Lease fields_in_flight = nullptr);

  /// Of slot first_field_slot + field. Set it before begin().
  char*& field_address(int field) { return bases_.of[first_field_slot + field]; }

  void begin();
  bool test() { return !in_flight_ || messages_->test(); }
  void finish();
  bool in_flight() const { return in_flight_; }

 private:
  struct MessageBuffer {
    std::size_t bytes = 0;
    Lease memory;
    /// What MPI sees, which is a copy on the host if it cannot reach the device.
    Lease exposed;
  };

  BoxCopies pack_;
  BoxCopies keep_;
  BoxCopies unpack_;
  MessageBuffer outgoing_;
  MessageBuffer incoming_;
  Bases bases_;
  std::optional<NeighbourMessages> messages_;
  bool in_flight_ = false;
};

}  // namespace twill::detail
