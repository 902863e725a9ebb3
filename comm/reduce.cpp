#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/operation.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/comm/session.hpp>
#include <twill/comm/traffic.hpp>

namespace twill::detail {
namespace {

/// A complex number is summed as two reals.
std::pair<MPI_Datatype, int> mpi_type_and_size(Number number) {
  switch (number) {
    case Number::int32:
      return {MPI_INT32_T, 4};
    case Number::int64:
      return {MPI_INT64_T, 8};
    case Number::uint32:
      return {MPI_UINT32_T, 4};
    case Number::uint64:
      return {MPI_UINT64_T, 8};
    case Number::float32:
    case Number::complex64:
      return {MPI_FLOAT, 4};
    default:
      return {MPI_DOUBLE, 8};
  }
}

MPI_Op mpi_operation(Reduction reduction) {
  if (reduction == Reduction::sum) return MPI_SUM;
  return reduction == Reduction::min ? MPI_MIN : MPI_MAX;
}

void check_reduction(const Communicator& communicator, Number number, Reduction reduction, int root) {
  if (root != every_rank) check_root(communicator, "reduce", root);
  if (reduction != Reduction::sum && (number == Number::complex64 || number == Number::complex128)) {
    throw Error("reduce: complex numbers have no minimum or maximum");
  }
}

/// One message, of contiguous data. Unlike the non-blocking calls, these take device memory in every GPU-aware MPI.
void reduce_blocking(const Communicator& communicator, const Buffer& data, Number number, Reduction reduction,
                     int root) {
  const bool receives = root == every_rank || root == communicator.rank();
  const bool staged = data.place == Place::device && !uses_gpu_aware_mpi();
  const Lease staging =
      staged ? CommunicatorAccess::context(communicator).host_staging.take_bytes(data.bytes()) : nullptr;
  void* values = staged ? staging.get() : data.data;
  begin_copy(values, Place::host, data.data, data.place, data.bytes());
  if (data.place == Place::device) finish_kernels();
  const auto [type, size] = mpi_type_and_size(number);
  const int count = static_cast<int>(data.bytes()) / size;
  if (root == every_rank) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, mpi_operation(reduction), communicator.handle());
  } else {
    MPI_Reduce(receives ? MPI_IN_PLACE : values, receives ? values : nullptr, count, type, mpi_operation(reduction),
               root, communicator.handle());
  }
  if (receives) begin_copy(data.data, data.place, values, Place::host, data.bytes());
  count_collective();
  if (root != communicator.rank()) count_message(static_cast<Index>(data.bytes()));
}

/// Collective. A blocking call matches only another, and would stall the operations that are under way.
bool all_hand_over_device_memory(const Communicator& communicator, const Buffer& data) {
  if (!gpu_shaped || communicator.size() == 1 || !uses_gpu_aware_mpi()) return false;
  const Context& context = CommunicatorAccess::context(communicator);
  const bool can = data.place == Place::device && data.contiguous() && data.count > 0 &&
                   data.bytes() <= context.message_limit && context.active.empty();
  return all_reduce_value(communicator, can ? 1 : 0, Reduction::min) == 1;
}

}  // namespace

Request begin_reduce(const Communicator& communicator, const Buffer& data, Number number, Reduction reduction,
                     int root) {
  check_reduction(communicator, number, reduction, root);
  if (communicator.size() == 1) return {};

  const bool receives = root == every_rank || root == communicator.rank();
  auto operation = std::make_shared<Operation>(communicator);
  // Open MPI's non-blocking reductions do their arithmetic on the host, GPU-aware or not.
  char* values = operation->expose(data, receives ? Operation::Use::update : Operation::Use::read, true);
  const auto type = mpi_type_and_size(number);
  operation->split(data.bytes(), [&](std::size_t offset, int bytes) {
    char* piece = values + offset;
    const int count = bytes / type.second;
    if (root == every_rank) {
      MPI_Iallreduce(MPI_IN_PLACE, piece, count, type.first, mpi_operation(reduction), communicator.handle(),
                     operation->new_request());
    } else {
      MPI_Ireduce(receives ? MPI_IN_PLACE : piece, receives ? piece : nullptr, count, type.first,
                  mpi_operation(reduction), root, communicator.handle(), operation->new_request());
    }
    if (root != communicator.rank()) count_message(bytes);
  });
  return start(operation);
}

void sum_over_ranks(const Communicator& communicator, const Buffer& data, Number number) {
  Context& context = CommunicatorAccess::context(communicator);
  if (data.count == 0) return;
  if (data.bytes() > context.message_limit) {
    return begin_reduce(communicator, data, number, Reduction::sum, every_rank).finish();
  }
  // A ring that waits for this rank would not move while it is blocked.
  while (!context.active.empty()) advance_all(context);
  reduce_blocking(communicator, data, number, Reduction::sum, every_rank);
}

void reduce(const Communicator& communicator, const Buffer& data, Number number, Reduction reduction, int root) {
  agree(communicator, "reduce",
        {{"the element count", data.count},
         {"the element type", number},
         {"the reduction", reduction},
         {"the root", root},
         {"whether MPI takes device memory", gpu_shaped && uses_gpu_aware_mpi()}});
  check_reduction(communicator, number, reduction, root);
  if (all_hand_over_device_memory(communicator, data))
    return reduce_blocking(communicator, data, number, reduction, root);
  begin_reduce(communicator, data, number, reduction, root).finish();
}

}  // namespace twill::detail
