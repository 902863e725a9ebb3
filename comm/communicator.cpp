#include <algorithm>
#include <numeric>
#include <twill/comm/checks.hpp>
#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/operation.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill {
namespace {

MPI_Comm duplicate(MPI_Comm communicator) {
  if (!detail::mpi_is_running())
    throw Error("Communicator: MPI is not running; create a twill::Session or call MPI_Init first");
  if (communicator == MPI_COMM_NULL) throw Error("Communicator: the MPI communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  MPI_Comm_test_inter(communicator, &joins_two_groups);
  if (joins_two_groups != 0) throw Error("Communicator: an intercommunicator cannot be used");
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(communicator, &copy);
  // A failed message cannot be recovered from, so no call checks MPI's return code.
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

void free_handle(MPI_Comm* handle) {
  if (*handle != MPI_COMM_NULL && detail::mpi_is_running()) MPI_Comm_free(handle);
  delete handle;
}

}  // namespace

Communicator::Communicator(MPI_Comm communicator)
    : Communicator(std::make_shared<detail::CommunicatorState>(duplicate(communicator), detail::new_context())) {}

Communicator::Communicator(std::shared_ptr<detail::CommunicatorState> state) : state_(std::move(state)) {
  if (*state_->handle == MPI_COMM_NULL) return;
  MPI_Comm_rank(*state_->handle, &rank_);
  MPI_Comm_size(*state_->handle, &size_);
}

Communicator Communicator::split(int color, int key) const {
  agree(*this, "split", {}, [&] {
    if (color < 0) throw Error(detail::text("split: the color must be 0 or more, and is ", color, " on rank ", rank_));
  });
  return detail::CommunicatorAccess::split(*this, color, key);
}

Communicator Communicator::split_by_node() const {
  if (size_ == 1) return *this;
  barrier();  // lets unfinished rings through before MPI blocks
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  return Communicator(std::make_shared<detail::CommunicatorState>(node, state_->context));
}

void Communicator::barrier() const {
  if (size_ == 1) return;
  auto operation = std::make_shared<detail::Operation>(*this);
  operation->fence();
  MPI_Ibarrier(handle(), operation->new_request());
  detail::start(operation).finish();
}

MPI_Comm Communicator::handle() const {
  return *state_->handle;
}

namespace detail {

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

CommunicatorState::CommunicatorState(MPI_Comm owned, std::shared_ptr<Context> shared)
    : handle(new MPI_Comm(owned), free_handle), context(std::move(shared)) {}

Communicator CommunicatorAccess::alone() {
  return Communicator(std::make_shared<CommunicatorState>(MPI_COMM_NULL, new_context()));
}

Communicator CommunicatorAccess::split(const Communicator& communicator, int color, int key) {
  if (communicator.size() == 1) return communicator;
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(communicator.handle(), color, key, &group);
  return Communicator(std::make_shared<CommunicatorState>(group, communicator.state_->context));
}

std::vector<int> translate_ranks(const Communicator& from, const Communicator& to) {
  std::vector<int> ranks(from.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  if (from.handle() == to.handle() || (from.size() == 1 && to.size() == 1)) return ranks;

  if (from.handle() == MPI_COMM_NULL || to.handle() == MPI_COMM_NULL) {
    std::fill(ranks.begin(), ranks.end(), -1);
    return ranks;
  }

  MPI_Group from_group = MPI_GROUP_NULL;
  MPI_Group to_group = MPI_GROUP_NULL;
  MPI_Comm_group(from.handle(), &from_group);
  MPI_Comm_group(to.handle(), &to_group);
  std::vector<int> translated(from.size());
  MPI_Group_translate_ranks(from_group, from.size(), ranks.data(), to_group, translated.data());
  MPI_Group_free(&from_group);
  MPI_Group_free(&to_group);
  std::replace(translated.begin(), translated.end(), int{MPI_UNDEFINED}, -1);
  return translated;
}

bool same_processes(const Communicator& a, const Communicator& b) {
  const std::vector<int> ranks = translate_ranks(a, b);
  return a.size() == b.size() && std::count(ranks.begin(), ranks.end(), -1) == 0;
}

}  // namespace detail
}  // namespace twill
