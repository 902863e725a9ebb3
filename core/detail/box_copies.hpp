#pragma once

#include <twill/core/types.hpp>
#include <vector>

// Many small strided copies in one kernel.
namespace twill::detail {

/// The memory that copies refer to by number, so that one list of them serves any arrays of the same shapes.
struct Bases {
  static constexpr int most = 32;
  char* of[most] = {};
};

/// A box of words, with its fastest axis first. Offsets and strides are in bytes.
struct BoxCopy {
  static constexpr int axes = 4;

  struct Side {
    int slot;
    Index offset;
    Index strides[axes];
  };

  /// 1, 2, 4 or 8, and both sides are aligned to it.
  Index word_bytes;
  Index extents[axes];
  Side from;
  Side to;

  KOKKOS_INLINE_FUNCTION Index words() const { return extents[0] * extents[1] * extents[2] * extents[3]; }

  /// The same copy with the fewest axes.
  BoxCopy merged() const;

  /// Of a merged copy: whether both sides are without gaps.
  bool is_contiguous() const;
};

class BoxCopies {
 public:
  BoxCopies() = default;

  /// None of them writes what another one reads or writes.
  explicit BoxCopies(const std::vector<BoxCopy>& copies);

  /// It allocates nothing.
  void run(const char* label, const Bases& bases) const;

 private:
  Kokkos::View<const BoxCopy*, MemorySpace> tasks_;
  Index workers_ = 0;
};

}  // namespace twill::detail
