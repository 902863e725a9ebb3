#pragma once

#include <mpi.h>

#include <twill/comm/detail/state.hpp>
#include <twill/comm/traffic.hpp>
#include <vector>

namespace twill::detail {

/// Messages that are under way together. Collectives and halo exchanges both post and complete theirs here.
class MessageSet {
 public:
  /// Posting so many messages then allocates nothing.
  void reserve(std::size_t count) { requests_.reserve(count); }

  void send(const char* data, int bytes, int to, int tag, MPI_Comm communicator) {
    MPI_Isend(data, bytes, MPI_BYTE, to, tag, communicator, new_request());
    count_message(bytes);
  }

  void receive(char* data, int bytes, int from, int tag, MPI_Comm communicator) {
    MPI_Irecv(data, bytes, MPI_BYTE, from, tag, communicator, new_request());
  }

  /// For one of MPI's own non-blocking collectives. The pointer is valid until the next message is added.
  MPI_Request* new_request() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  void take_over(MessageSet& other) {
    requests_.insert(requests_.end(), other.requests_.begin(), other.requests_.end());
    other.requests_.clear();
  }

  bool empty() const { return requests_.empty(); }

  /// Makes progress, and says whether all have completed. The set is then empty.
  bool test() {
    if (empty() && !mpi_is_running()) return true;
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) requests_.clear();
    return done != 0;
  }

 private:
  std::vector<MPI_Request> requests_;
};

}  // namespace twill::detail
