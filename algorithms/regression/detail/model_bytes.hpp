#pragma once

#include <twill/algorithms/regression/regression.hpp>

// A model as the content of its file. Both calls are collective, and only rank 0 has the bytes.
namespace twill::detail::regression {

template <class T>
std::string bytes_of_model(const char* call, const KernelModel<T>& model);

/// An Error names `source`.
template <class T>
KernelModel<T> model_from_bytes(const Communicator& communicator, const std::string& source, std::string bytes);

}  // namespace twill::detail::regression
