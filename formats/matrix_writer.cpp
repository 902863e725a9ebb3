#include <algorithm>
#include <cmath>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/formats/file_format.hpp>
#include <twill/formats/line_slabs.hpp>
#include <twill/formats/matrix_market.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/formats/npy.hpp>

namespace twill::formats {
namespace {

FileFormat output_format(const std::string& path, bool is_complex) {
  const FileFormat format = format_of(path);
  if (is_complex && format != FileFormat::npy && format != FileFormat::matrix_market) {
    throw Error(path + ": a table cannot hold complex numbers; write .npy or .mtx");
  }
  return format;
}

std::string header_of(FileFormat format, Index rows, Index columns, bool is_complex, bool is_list) {
  if (format == FileFormat::npy)
    return npy_header_bytes(is_list ? std::vector{rows} : std::vector{rows, columns}, is_complex);
  return format == FileFormat::matrix_market ? matrix_market_header(rows, columns, is_complex) : "";
}

/// `lines` has a column per line of the matrix.
template <class T>
std::string encode_lines(FileFormat format, const HostMatrix<T>& lines) {
  if (lines.size() == 0) return {};
  if (format == FileFormat::npy) return {reinterpret_cast<const char*>(lines.data()), lines.size() * sizeof(T)};
  const char separator = format == FileFormat::csv   ? ','
                         : format == FileFormat::tsv ? '\t'
                         : format == FileFormat::txt ? ' '
                                                     : '\n';
  std::string out;
  for (std::size_t line = 0; line < lines.extent(1); ++line) {
    for (std::size_t i = 0; i < lines.extent(0); ++i) {
      append_real(out, detail::real_part(lines(i, line)));
      if (is_complex<T>) append_real(out += ' ', detail::imaginary_part(lines(i, line)));
      out += separator;
    }
    out.back() = '\n';
  }
  return out;
}

template <class T>
Index count_not_finite(const HostMatrix<T>& values) {
  return std::count_if(values.data(), values.data() + values.size(), [](const T& value) {
    return !std::isfinite(detail::real_part(value)) || !std::isfinite(detail::imaginary_part(value));
  });
}

std::vector<std::string> overflow_warnings(const Communicator& communicator, const std::string& path, Index own_count) {
  const Index count = detail::all_reduce_value(communicator, own_count, Reduction::sum);
  if (count == 0 || communicator.rank() != 0) return {};
  return {detail::text(path, ": ", count, count == 1 ? " entry is" : " entries are",
                       " infinite or NaN, from the input or from overflow")};
}

}  // namespace

std::vector<std::string> replaced_inputs(const Communicator& communicator, const std::string& path,
                                         const std::vector<std::string>& inputs) {
  const auto is_output = [&](const std::string& input) {
    std::error_code is_missing;
    return std::filesystem::equivalent(path, input, is_missing);
  };
  if (communicator.rank() != 0 || std::none_of(inputs.begin(), inputs.end(), is_output)) return {};
  return {path + ": is an input too, and the output replaces it"};
}

void check_output_is_not(const Communicator& communicator, const std::string& path, const std::string& input) {
  detail::on_first_rank(communicator, [&] {
    if (!replaced_inputs(communicator, path, {input}).empty())
      throw Error(path + ": is an input too, and would be lost; give another output");
  });
}

void check_outputs_differ(const Communicator& communicator, const std::string& path, const std::string& other,
                          const char* contents) {
  detail::on_first_rank(communicator, [&] {
    const auto place = [](const std::string& name) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
    };
    if (place(path) == place(other)) throw Error(path + ": " + contents + " need a file each");
  });
}

void check_output(const Communicator& communicator, const std::string& path, bool is_complex) {
  output_format(path, is_complex);
  const detail::OutputFile never_committed(communicator, path);
}

template <class T>
std::vector<std::string> write_matrix(const std::string& path, const Matrix<T>& matrix, bool is_list) {
  const FileFormat format = output_format(path, is_complex<T>);
  const Communicator& communicator = matrix.grid().communicator();
  detail::OutputFile file(communicator, path);
  const std::string header = header_of(format, matrix.rows(), matrix.columns(), is_complex<T>, is_list);
  file.append(communicator.rank() == 0 ? header : "");

  Index not_finite = 0;
  const bool by_columns = format == FileFormat::matrix_market;
  const Index length = by_columns ? matrix.rows() : matrix.columns();
  const Index lines = by_columns ? matrix.columns() : matrix.rows();
  for_each_slab_of_lines<T>(communicator, length, lines,
                            [&](Index first, const Matrix<T>& slab, const HostMatrix<T>& host) {
                              const Index count = slab.columns();
                              redistribute(by_columns ? Operand<T>(matrix.window(0, first, length, count))
                                                      : transposed(matrix.window(first, 0, count, length)),
                                           slab);
                              detail::copy_across(host, slab.local());
                              not_finite += count_not_finite(host);
                              file.append(encode_lines(format, host));
                            });
  file.commit();
  return overflow_warnings(communicator, path, not_finite);
}

std::vector<std::string> write_list(const Communicator& communicator, detail::OutputFile& file,
                                    const HostMatrix<const double>& list) {
  const FileFormat format = format_of(file.path());
  const Index count = detail::row_count(list);
  const std::string header = header_of(format, count, 1, false, true);
  const HostMatrix<const double> mine(list.data(), 1, communicator.rank() == 0 ? count : 0);
  file.append(communicator.rank() == 0 ? header + encode_lines(format, mine) : "");
  return overflow_warnings(communicator, file.path(), count_not_finite(mine));
}

template std::vector<std::string> write_matrix(const std::string&, const Matrix<double>&, bool);
template std::vector<std::string> write_matrix(const std::string&, const Matrix<Kokkos::complex<double>>&, bool);

}  // namespace twill::formats
