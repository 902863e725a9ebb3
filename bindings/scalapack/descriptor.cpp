#include <algorithm>
#include <twill/bindings/scalapack/descriptor.hpp>

namespace twill::detail::scalapack {
namespace {

/// The process that owns an index, and how many indices its block has from there on.
std::pair<int, Index> block_at(const AxisDescriptor& axis, Index index, int processes) {
  if (index < axis.first_block) return {axis.source, axis.first_block - index};
  const Index rest = index - axis.first_block;
  return {static_cast<int>((axis.source + 1 + rest / axis.block) % processes), axis.block - rest % axis.block};
}

Index owned_below(const AxisDescriptor& axis, Index index, int processes, int me) {
  const BlockCyclic rest{axis.size, axis.block, processes, (axis.source + 1) % processes};
  return (me == axis.source ? std::min(index, axis.first_block) : 0) +
         rest.count_below(std::max<Index>(0, index - axis.first_block), me);
}

/// The indices [first, first + count).
std::optional<BlockCyclic> window_of(const AxisDescriptor& axis, Index first, Index count, int processes) {
  if (count < 1 || first < 0 || first + count > axis.size || axis.first_block < 1 || axis.block < 1) return {};
  // A source of -1 replicates the axis, which changes nothing for one process.
  if (axis.source < (processes == 1 ? -1 : 0) || axis.source >= processes) return {};
  if (processes == 1) return BlockCyclic{count, count};
  const auto [owner, left] = block_at(axis, first, processes);
  if (left >= count) return BlockCyclic{count, count, processes, owner};
  if (left > axis.block) return {};
  return BlockCyclic{count, axis.block, processes, owner, axis.block - left};
}

bool axes_match(const AxisDescriptor& a, Index first_of_a, const AxisDescriptor& b, Index first_of_b, int processes) {
  return a.block > 0 && a.block == b.block && block_at(a, first_of_a, processes) == block_at(b, first_of_b, processes);
}

}  // namespace

Descriptor::Descriptor(const int* entries) : type(entries[0]) {
  if (type != 1 && type != 2) return;
  const int* const blocks = entries + (type == 1 ? 4 : 6);
  rows = {entries[2], entries[4], blocks[0], blocks[2]};
  columns = {entries[3], entries[5], blocks[1], blocks[3]};
  leading_dimension = blocks[4];
}

std::optional<LocatedMatrix> locate(const MatrixArgument& matrix, Index rows, Index columns, const GridPlace& place) {
  Descriptor whole(matrix.descriptor);
  const Index first_row = Index{*matrix.row} - 1;
  const Index first_column = Index{*matrix.column} - 1;
  const std::optional<BlockCyclic> row_map = window_of(whole.rows, first_row, rows, place.rows);
  const std::optional<BlockCyclic> column_map = window_of(whole.columns, first_column, columns, place.columns);
  if (!row_map || !column_map) return {};
  for (AxisDescriptor* axis : {&whole.rows, &whole.columns}) axis->source = std::max(axis->source, 0);
  const auto rows_below = [&](Index row) { return owned_below(whole.rows, row, place.rows, place.row); };
  const auto columns_below = [&](Index column) {
    return owned_below(whole.columns, column, place.columns, place.column);
  };
  const Index least = columns_below(whole.columns.size) > 0 ? rows_below(whole.rows.size) : 0;
  if (whole.leading_dimension < std::max<Index>(1, least)) return {};
  return LocatedMatrix{*row_map, *column_map,
                       rows_below(first_row) + columns_below(first_column) * whole.leading_dimension,
                       whole.leading_dimension};
}

bool starts_at_square_block(const MatrixArgument& matrix) {
  const Descriptor whole(matrix.descriptor);
  const Index block = whole.rows.block;
  return whole.type == 1 && block > 0 && block == whole.columns.block && (Index{*matrix.row} - 1) % block == 0 &&
         (Index{*matrix.column} - 1) % block == 0;
}

bool rows_match(const MatrixArgument& a, const MatrixArgument& b, const GridPlace& place) {
  const Descriptor of_b(b.descriptor);
  return of_b.type == 1 &&
         axes_match(Descriptor(a.descriptor).rows, Index{*a.row} - 1, of_b.rows, Index{*b.row} - 1, place.rows);
}

bool columns_match(const MatrixArgument& a, const MatrixArgument& b, const GridPlace& place) {
  const Descriptor of_b(b.descriptor);
  return of_b.type == 1 && axes_match(Descriptor(a.descriptor).columns, Index{*a.column} - 1, of_b.columns,
                                      Index{*b.column} - 1, place.columns);
}

}  // namespace twill::detail::scalapack
