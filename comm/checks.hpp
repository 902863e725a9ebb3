#pragma once

#include <functional>
#include <twill/comm/communicator.hpp>
#include <twill/core/error.hpp>
#include <vector>

// How an error reaches every rank, so that none is left waiting for one that has thrown. An exception that is no Error
// arrives as a SystemError with its message.
namespace twill {

/// A number, bool or enumerator that must be the same on every rank. It is compared as a double. An error calls it
/// `name`, followed by "of `owner`" if there is one. The texts are not copied.
struct CollectiveArgument {
  template <class Value>
  CollectiveArgument(const char* argument_name, Value argument_value, const char* argument_owner = nullptr)
      : name(argument_name), owner(argument_owner), value(static_cast<double>(argument_value)) {}

  const char* name;
  const char* owner;
  double value;
};

/// Collective, with one reduction. Throws the same Error on every rank if the arguments differ between ranks, or if
/// `check` throws on any. All ranks pass equally many arguments, `check` does not communicate, and `call` starts the
/// message about a difference.
void agree(const Communicator& communicator, const char* call, const std::vector<CollectiveArgument>& arguments,
           const std::function<void()>& check = {});

/// Collective. Runs work that does not communicate. If it throws on any rank, all throw the lowest such rank's error.
void on_every_rank(const Communicator& communicator, const std::function<void()>& work);

/// Runs work that communicates. Other ranks may be waiting when it throws, so that ends the job with its message. On a
/// communicator of one rank, the error is thrown instead.
void abort_on_error(const Communicator& communicator, const std::function<void()>& work);

namespace detail {

/// `agree` for a call that goes on to launch kernels, which every rank must be able to, and by the same description
/// of the machine.
void agree_to_compute(const Communicator& communicator, const char* call,
                      const std::vector<CollectiveArgument>& arguments, const std::function<void()>& check = {});

/// Throws an Error on every rank unless all have read the same description of the machine, or none.
void agree_on_machine(const Communicator& communicator);

/// on_every_rank for work that rank 0 does alone.
void on_first_rank(const Communicator& communicator, const std::function<void()>& work);

}  // namespace detail
}  // namespace twill
