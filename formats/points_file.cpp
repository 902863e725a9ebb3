#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/formats/file_format.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/formats/points_file.hpp>

namespace twill::formats {
namespace {

/// A vector's blocks, in C order, are those of the file's transpose.
Matrix<double> as_turned_matrix(const Vector<double>& values, const std::vector<Index>& shape,
                                const std::vector<int>& ranks) {
  const Grid grid(values.distribution().communicator(), ranks[1], ranks[0], GridOrder::column_major);
  const MatrixLayout layout{divide_up(shape[1], grid.rows()), divide_up(shape[0], grid.columns())};
  const Index own_rows = std::clamp<Index>(shape[1] - grid.row_index() * layout.row_block, 1, layout.row_block);
  return Matrix<double>::wrap(grid, shape[1], shape[0], layout, values.local().data(), own_rows);
}

/// This rank's block, in C order. It is read in lines along the axis that is the file's fastest.
std::vector<double> read_block(const detail::InputFile& file, const NpyHeader& header,
                               const DomainDecomposition& blocks) {
  const int fast = header.fortran_order ? 0 : 2;
  const int slow = 2 - fast;
  const Index strides[] = {blocks.count(1) * blocks.count(2), blocks.count(2), 1};
  std::vector<double> block(blocks.count(0) * strides[0]);
  std::vector<double> line(blocks.count(fast));
  for (Index i = 0; i < blocks.count(slow); ++i) {
    for (Index j = 0; j < blocks.count(1); ++j) {
      const Index line_number = (blocks.first(slow) + i) * blocks.shape()[1] + blocks.first(1) + j;
      read_npy_items(file, header, line_number * blocks.shape()[fast] + blocks.first(fast), blocks.count(fast), false,
                     line.data());
      for (Index k = 0; k < blocks.count(fast); ++k)
        block[i * strides[slow] + j * strides[1] + k * strides[fast]] = line[k];
    }
  }
  return block;
}

void write_box(const std::string& path, const Vector<double>& values, const std::vector<Index>& shape) {
  const Communicator& communicator = values.distribution().communicator();
  const Vector<double> in_order(Distribution(communicator, values.rows()));
  redistribute(values, in_order);
  std::string bytes(in_order.local().size() * sizeof(double), 0);
  detail::copy_bytes(bytes.data(), detail::Place::host, in_order.local().data(), detail::place_of<MemorySpace>,
                     bytes.size());
  detail::OutputFile file(communicator, path);
  file.append(communicator.rank() == 0 ? npy_header_bytes(shape, false) : "");
  file.append(bytes);
  file.commit();
}

}  // namespace

PointsReader::PointsReader(const Communicator& communicator, const std::string& path, const TableOptions& options)
    : communicator_(communicator), path_(path) {
  detail::on_first_rank(communicator, [&] {
    const detail::InputFile file(path);
    if (format_of(path) == FileFormat::npy) header_ = read_npy_header(file, true);
  });
  header_ = detail::broadcast_value(communicator, header_, 0);
  if (header_.planes) {
    shape_ = {*header_.planes, header_.rows, header_.columns};
  } else {
    matrix_.emplace(communicator, path, options);
    shape_ = {matrix_->rows(), matrix_->columns()};
  }
  if (matrix_ ? matrix_->is_complex() : header_.is_complex()) throw Error(path + ": must be real, and is complex");
  if (*std::min_element(shape_.begin(), shape_.end()) < 3) {
    throw Error(detail::text(path, ": is ", detail::shape_text(shape_),
                             ", but each axis needs at least 3 points, boundary included"));
  }
}

Vector<double> PointsReader::read(const std::vector<int>& grid) {
  Vector<double> values(Distribution::tensor(communicator_, shape_, grid));
  if (matrix_) {
    redistribute(transposed(matrix_->read<double>(Grid(communicator_))), as_turned_matrix(values, shape_, grid));
    return values;
  }
  const DomainDecomposition blocks = detail::blocks_of_tensor(communicator_, shape_, grid);
  on_every_rank(communicator_, [&] {
    const std::vector<double> block = read_block(detail::InputFile(path_), header_, blocks);
    detail::copy_bytes(values.local().data(), detail::place_of<MemorySpace>, block.data(), detail::Place::host,
                       block.size() * sizeof(double));
  });
  return values;
}

void check_points_output(const Communicator& communicator, const std::string& path, const std::vector<Index>& shape) {
  if (shape.size() == 3 && format_of(path) != FileFormat::npy)
    throw Error(path + ": only a .npy file can hold three dimensions");
  check_output(communicator, path, false);
}

std::vector<std::string> write_points(const std::string& path, const Vector<double>& values,
                                      const std::vector<Index>& shape, const std::vector<int>& grid) {
  if (shape.size() == 3) {
    write_box(path, values, shape);
    return {};
  }
  const Matrix<double> matrix(Grid(values.distribution().communicator()), shape[0], shape[1]);
  redistribute(transposed(as_turned_matrix(values, shape, grid)), matrix);
  return write_matrix(path, matrix);
}

}  // namespace twill::formats
