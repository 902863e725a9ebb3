#include <twill/bindings/c/boundary.hpp>
#include <twill/comm/detail/state.hpp>

namespace twill::detail::c {
namespace {

thread_local std::string last_message;

int failure(int status, const char* message) {
  last_message = message;
  return status;
}

}  // namespace

int status_of(const std::function<void()>& work) noexcept {
  try {
    work();
    last_message.clear();
    return TWILL_SUCCESS;
  } catch (const StatusError& error) {
    return failure(error.status, error.what());
  } catch (const PivotError& error) {
    return failure(TWILL_NOT_DEFINITE, error.what());
  } catch (const SystemError& error) {
    return failure(TWILL_SYSTEM_ERROR, error.what());
  } catch (const Error& error) {
    return failure(TWILL_BAD_INPUT, error.what());
  } catch (const std::exception& error) {
    return failure(TWILL_SYSTEM_ERROR, error.what());
  }
}

int as_guest(const char* call, const std::function<void()>& work) noexcept {
  return status_of([&] {
    if (!guest_is_running()) throw Error(text(call, ": Twill runs only from the first context until MPI_Finalize"));
    const GuestVisit visit;
    work();
  });
}

void agree_as_guest(const Communicator& ranks, const char* call, const std::vector<CollectiveArgument>& arguments,
                    const std::function<void()>& check) {
  agree(ranks, call, arguments, [&] {
    require_guest_thread();
    check();
  });
}

void check_letter(const char* call, const char* name, char letter, const char* capitals) {
  if (bindings::is_among(letter, capitals)) return;
  const bool is_printable = std::isprint(static_cast<unsigned char>(letter)) != 0;
  throw Error(text(call, ": ", name, " must be one of the letters ", capitals, ", and is ",
                   is_printable ? text('\'', letter, '\'') : text(int{letter})));
}

void Storage::check(const char* call) const {
  if (type < TWILL_FLOAT || type > TWILL_COMPLEX_DOUBLE) {
    throw Error(text(call, ": the type must be TWILL_FLOAT, TWILL_DOUBLE or their TWILL_COMPLEX_ twin, and is ", type));
  }
  if (memory != TWILL_HOST && memory != TWILL_DEVICE) {
    throw Error(text(call, ": the memory must be TWILL_HOST or TWILL_DEVICE, and is ", memory));
  }
}

extern "C" {

const char* twill_error_message() {
  return last_message.c_str();
}

int twill_set_device(int device) {
  return status_of([&] { choose_guest_device(device); });
}

int twill_context_create(MPI_Comm communicator, twill_context* context) {
  if (context != nullptr) *context = nullptr;
  return status_of([&] {
    const char* call = "twill_context_create";
    if (!mpi_is_running()) throw Error(text(call, ": MPI is not running; call MPI_Init first"));
    const Communicator ranks(communicator);
    on_every_rank(ranks, [&] { non_null(call, "the place for the handle", context); });
    start_as_guest(ranks);
    *context = new twill_context_s{ranks};
  });
}

int twill_context_create_from_fortran(MPI_Fint communicator, twill_context* context) {
  return twill_context_create(mpi_is_running() ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL, context);
}

void twill_context_destroy(twill_context context) {
  destroy(context);
}
}

}  // namespace twill::detail::c
