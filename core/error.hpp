#pragma once

#include <stdexcept>

namespace twill {

/// A bad argument or input. Collective calls throw it on every rank, with the same message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request was sound but the system failed it, as when a disk fills.
class SystemError : public Error {
 public:
  using Error::Error;
};

}  // namespace twill
