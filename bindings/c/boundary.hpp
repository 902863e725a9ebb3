#pragma once

#include <twill.h>

#include <twill/algorithms/data/workspace.hpp>
#include <twill/bindings/detail/letters.hpp>
#include <twill/bindings/detail/staging.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/guest.hpp>
#include <twill/core/detail/text.hpp>

struct twill_context_s {
  twill::Communicator ranks;
};

// What every function of the C interface does at its boundary.
namespace twill::detail::c {

using bindings::Access;

/// An error that has a status of its own.
class StatusError : public Error {
 public:
  StatusError(int code, const std::string& message) : Error(message), status(code) {}

  int status;
};

/// Runs the work, and turns an exception into a status and this thread's message.
int status_of(const std::function<void()>& work) noexcept;

/// The same for work that needs Twill to be running, with the host's settings put aside.
int as_guest(const char* call, const std::function<void()>& work) noexcept;

/// Collective. `agree`, for a call that goes on to launch kernels.
void agree_as_guest(const Communicator& ranks, const char* call, const std::vector<CollectiveArgument>& arguments,
                    const std::function<void()>& check);

/// The rest is local, and throws an Error that names the call and the argument.
template <class Pointer>
Pointer non_null(const char* call, const char* name, Pointer pointer) {
  if (pointer == nullptr) throw Error(text(call, ": ", name, " is NULL"));
  return pointer;
}

void check_letter(const char* call, const char* name, char letter, const char* capitals);

/// The type and memory of a caller's arrays.
struct Storage {
  int type;
  int memory;

  void check(const char* call) const;
  Place place() const { return memory == TWILL_DEVICE ? Place::device : Place::host; }

  /// Calls work(zero), for a zero of the type.
  template <class Work>
  void with_type(const Work& work) const {
    if (type == TWILL_FLOAT) return work(0.0F);
    if (type == TWILL_COMPLEX_FLOAT) return work(Kokkos::complex<float>());
    if (type == TWILL_COMPLEX_DOUBLE) return work(Kokkos::complex<double>());
    work(0.0);
  }

  /// One column of this rank's entries.
  template <class T>
  bindings::StagedArray<T> column(const char* call, const char* name, const void* data, Index size, Access access,
                                  const Communicator& ranks) const {
    if (size > 0) non_null(call, name, data);
    return {{data, size, 1, size, place()}, access, shared_workspaces(ranks)};
  }
};

template <class T>
T scalar_of(const char* call, const char* name, twill_scalar value) {
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(value.real), static_cast<Real<T>>(value.imaginary)};
  } else {
    if (value.imaginary != 0) throw Error(text(call, ": ", name, " has an imaginary part, but the type is real"));
    return static_cast<T>(value.real);
  }
}

template <class T>
void require_apart(const char* call, const char* input_name, const bindings::StagedArray<T>& input,
                   const char* output_name, const bindings::StagedArray<T>& output) {
  if (input.shares_entries_with(output))
    throw Error(text(call, ": ", output_name, " shares entries with ", input_name));
}

template <class Number, class Value>
void set_if_wanted(Number* place, Value value) {
  if (place != nullptr) *place = static_cast<Number>(value);
}

template <class Handle>
void destroy(Handle* handle) noexcept {
  // Once Kokkos has ended, it can free no View.
  if (!guest_is_running()) return;
  const GuestVisit visit;
  delete handle;
}

}  // namespace twill::detail::c
