#include <gtest/gtest.h>
#include <mpi.h>

#include <string>
#include <twill/comm/session.hpp>

namespace {

/// Lets rank 0 report every rank's failures when a test ends. It uses plain MPI, so that it works when Twill does not.
class FailureGatherer : public testing::EmptyTestEventListener {
 public:
  FailureGatherer(int rank, int ranks) : rank_(rank), ranks_(ranks) { MPI_Comm_dup(MPI_COMM_WORLD, &communicator_); }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (rank_ == 0 || !result.failed() || failures_.size() > 2000) return;
    failures_ += std::string(result.file_name() != nullptr ? result.file_name() : "?") + ':' +
                 std::to_string(result.line_number()) + ": " + result.message() + '\n';
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    if (rank_ != 0) MPI_Ssend(failures_.data(), static_cast<int>(failures_.size()), MPI_CHAR, 0, 0, communicator_);
    failures_.clear();
    for (int rank = 1; rank_ == 0 && rank < ranks_; ++rank) {
      MPI_Status status;
      int length = 0;
      MPI_Probe(rank, 0, communicator_, &status);
      MPI_Get_count(&status, MPI_CHAR, &length);
      std::string theirs(length, ' ');
      MPI_Recv(theirs.data(), length, MPI_CHAR, rank, 0, communicator_, MPI_STATUS_IGNORE);
      if (length > 0) ADD_FAILURE() << "On rank " << rank << ":\n" << theirs;
    }
  }

 private:
  int rank_;
  int ranks_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::string failures_;
};

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new FailureGatherer(rank, ranks));
  return RUN_ALL_TESTS();
}
