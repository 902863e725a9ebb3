#include <algorithm>
#include <twill/comm/detail/operation.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/comm/session.hpp>
#include <twill/comm/traffic.hpp>

namespace twill::detail {
namespace {

constexpr int tag_count = 32768;  // the fewest that MPI promises

// Pinned memory is slow to allocate, so some is kept between operations.
constexpr std::size_t idle_staging_bytes = std::size_t{1} << 30U;

}  // namespace

Operation::Operation(const Communicator& communicator)
    : communicator_(communicator),
      handle_(CommunicatorAccess::state(communicator).handle),
      context_(&CommunicatorAccess::context(communicator)),
      tag_(CommunicatorAccess::state(communicator).next_tag),
      message_limit_(context().message_limit) {
  CommunicatorAccess::state(communicator).next_tag = (tag_ + 1) % tag_count;
  count_collective();
}

void Operation::fence() {
  if (!fenced_) finish_kernels();
  fenced_ = true;
}

char* Operation::expose(const Buffer& buffer, Use use, bool host_only) {
  const bool addressable = buffer.place == Place::host || (!host_only && uses_gpu_aware_mpi());
  Buffer stand_in = buffer;
  if (buffer.count > 0 && !(addressable && buffer.contiguous())) {
    const bool stays_on_device = addressable && buffer.place == Place::device;
    Lease memory = (stays_on_device ? context().device_staging : context().host_staging).take_bytes(buffer.bytes());
    stand_in = buffer_at(static_cast<char*>(memory.get()), buffer.bytes(),
                         stays_on_device ? Place::device : Place::host, memory);
    if (use != Use::write) copy_buffer(context(), stand_in, buffer);
    fenced_ = false;
  }
  // Kernels may still write what is sent, or read what is about to be overwritten.
  if (buffer.count > 0) fence();
  exposed_.push_back({buffer, stand_in, use != Use::read && stand_in.data != buffer.data});
  return stand_in.data;
}

void Operation::send(const char* data, std::size_t bytes, int to) {
  split(bytes, [&](std::size_t offset, int piece) { messages_.send(data + offset, piece, to, tag_, *handle_); });
}

void Operation::receive(char* data, std::size_t bytes, int from) {
  split(bytes, [&](std::size_t offset, int piece) { messages_.receive(data + offset, piece, from, tag_, *handle_); });
}

void Operation::relay(char* data, std::size_t bytes, int from, int to) {
  split(bytes, [&](std::size_t offset, int piece) {
    Relay& relay = relays_.emplace_back(Relay{MPI_REQUEST_NULL, data + offset, piece, to});
    MPI_Irecv(relay.data, piece, MPI_BYTE, from, tag_, *handle_, &relay.arrival);
  });
}

Place Operation::place_of_address(const char* address) const {
  const std::less<> before;
  for (const Exposed& exposed : exposed_) {
    const Buffer& memory = exposed.stand_in;
    if (!before(address, memory.data) && before(address, memory.data + memory.bytes())) return memory.place;
  }
  return Place::host;
}

void Operation::keep(char* to, const char* from, std::size_t bytes) {
  copy_bytes(to, place_of_address(to), from, place_of_address(from), bytes);
}

void Operation::advance() {
  int done = 0;
  // In order, since the next rank matches messages by their order.
  for (; !relays_.empty(); relays_.pop_front()) {
    Relay& relay = relays_.front();
    MPI_Test(&relay.arrival, &done, MPI_STATUS_IGNORE);
    if (done == 0) return;
    send(relay.data, relay.bytes, relay.to);
  }
  if (!messages_.test()) return;
  for (const Exposed& exposed : exposed_) {
    if (!exposed.copy_back) continue;
    const Buffer& to = exposed.buffer;
    if (to.place == Place::device && to.contiguous()) {
      // Waiting for the kernels that are queued would keep the other operations from moving.
      begin_copy(to.data, to.place, exposed.stand_in.data, exposed.stand_in.place, to.bytes());
    } else {
      copy_buffer(context(), to, exposed.stand_in);
    }
  }
  exposed_.clear();
  context().host_staging.shrink_to(idle_staging_bytes);
  context().device_staging.shrink_to(idle_staging_bytes);
  finished_ = true;
}

Request start(const std::shared_ptr<Operation>& operation) {
  operation->context().active.push_back(operation);
  const auto with_communicator = std::make_shared<std::pair<Communicator, std::shared_ptr<Operation>>>(
      *std::exchange(operation->communicator_, std::nullopt), operation);
  return Request({with_communicator, operation.get()});
}

}  // namespace twill::detail
