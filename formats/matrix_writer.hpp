#pragma once

#include <string>
#include <twill/algorithms/data/matrix.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <vector>

namespace twill::formats {

/// Collective. Throws now what write_matrix would throw about the path after a long computation. It leaves no file.
void check_output(const Communicator& communicator, const std::string& path, bool is_complex);

/// Collective. Throws an Error if the output would take the place of the input, whose content it does not hold.
void check_output_is_not(const Communicator& communicator, const std::string& path, const std::string& input);

/// Collective. Throws an Error, which says that `contents` need a file each, if two outputs are one file.
void check_outputs_differ(const Communicator& communicator, const std::string& path, const std::string& other,
                          const char* contents);

/// Local. On rank 0, a warning for each input that the output will replace.
std::vector<std::string> replaced_inputs(const Communicator& communicator, const std::string& path,
                                         const std::vector<std::string>& inputs);

/// Collective. Each rank writes its own part, and the file appears only when it is whole. T is double or
/// Kokkos::complex<double>. A list is one column, which a .npy file gives one dimension. On rank 0, it returns a
/// warning if an entry is not finite.
template <class T>
std::vector<std::string> write_matrix(const std::string& path, const Matrix<T>& matrix, bool is_list = false);

/// Collective. Writes rank 0's `list` as one column, or as a .npy array of one dimension. The caller commits the file.
std::vector<std::string> write_list(const Communicator& communicator, detail::OutputFile& file,
                                    const HostMatrix<const double>& list);

}  // namespace twill::formats
