#pragma once

#include <cstddef>
#include <memory>
#include <twill/core/types.hpp>
#include <vector>

namespace twill::detail {

/// Keeps memory from being lent again, or freed, while a copy of it exists.
using Lease = std::shared_ptr<void>;

template <class T>
struct LeasedMatrix {
  LocalMatrix<T> view;
  Lease lease;
};

/// Lends out blocks of memory and keeps them for the next borrower, so that a repeated sequence of requests allocates
/// only in its first round. Lending a block again is safe while kernels still use it, since they run in order.
class Pool {
 public:
  enum class Kind { backend, pinned_host };

  explicit Pool(const char* label, Kind kind = Kind::backend) : label_(label), kind_(kind) {}

  Lease take_bytes(std::size_t bytes);

  /// Contiguous, with unspecified entries.
  template <class T>
  LeasedMatrix<T> take(Index rows, Index columns) {
    Lease lease = take_bytes(static_cast<std::size_t>(rows * columns) * sizeof(T));
    return {LocalMatrix<T>(static_cast<T*>(lease.get()), rows, columns), lease};
  }

  /// Frees idle blocks, largest first, until at most this much is held, or none is idle.
  void shrink_to(std::size_t bytes);

  std::size_t held_bytes() const;

 private:
  struct Block {
    Lease memory;
    std::size_t bytes;
    bool idle() const { return memory.use_count() == 1; }
  };

  const char* label_;
  Kind kind_;
  std::vector<Block> blocks_;
};

}  // namespace twill::detail
