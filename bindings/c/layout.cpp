#include <twill/bindings/c/layout.hpp>

namespace twill::detail::c {
namespace {

Index global_index(const BlockCyclic& axis, int me, Index local) {
  return local >= 0 && local < axis.local_size(me) ? axis.to_global(local, me) : -1;
}

}  // namespace

extern "C" {

int twill_grid_create(twill_context context, int rows, int columns, char order, twill_grid* grid) {
  const char* call = "twill_grid_create";
  if (grid != nullptr) *grid = nullptr;
  return as_guest(call, [&] {
    const Communicator& ranks = non_null(call, "the context", context)->ranks;
    const bool is_chosen = rows == 0 && columns == 0;
    agree_as_guest(ranks, call, {{"whether the shape is given", is_chosen}}, [&] {
      non_null(call, "the place for the handle", grid);
      check_letter(call, "the order", order, "RC");
    });
    const int height = is_chosen ? Grid(ranks).rows() : rows;
    *grid = new twill_grid_s{Grid(ranks, height, is_chosen ? ranks.size() / height : columns,
                                  bindings::capital(order) == 'R' ? GridOrder::row_major : GridOrder::column_major)};
  });
}

int twill_grid_place(twill_grid grid, int* rows, int* columns, int* row, int* column) {
  return status_of([&] {
    const Grid& ranks = non_null("twill_grid_place", "the grid", grid)->grid;
    set_if_wanted(rows, ranks.rows());
    set_if_wanted(columns, ranks.columns());
    set_if_wanted(row, ranks.row_index());
    set_if_wanted(column, ranks.column_index());
  });
}

void twill_grid_destroy(twill_grid grid) {
  destroy(grid);
}

int twill_layout_create(twill_grid grid, int type, int memory, int64_t rows, int64_t columns, int64_t row_block,
                        int64_t column_block, int source_row, int source_column, int64_t leading_dimension,
                        twill_layout* layout) {
  const char* call = "twill_layout_create";
  if (layout != nullptr) *layout = nullptr;
  return as_guest(call, [&] {
    const Grid& on = non_null(call, "the grid", grid)->grid;
    const Storage storage{type, memory};
    const MatrixShape shape = new_shape(on, rows, columns, {row_block, column_block, source_row, source_column});
    agree_as_guest(on.communicator(), call, {{"the type", type}}, [&] {
      non_null(call, "the place for the handle", layout);
      storage.check(call);
      if (leading_dimension == 0 || leading_dimension >= shape.local_rows()) return;
      throw Error(text(call, ": rank ", on.communicator().rank(), " owns ", shape.local_rows(),
                       " rows, but its leading dimension is ", leading_dimension));
    });
    *layout = new twill_layout_s{storage, shape, std::max<Index>(leading_dimension, shape.local_rows())};
  });
}

int twill_layout_window(twill_layout whole, int64_t first_row, int64_t first_column, int64_t rows, int64_t columns,
                        twill_layout* window) {
  const char* call = "twill_layout_window";
  if (window != nullptr) *window = nullptr;
  return as_guest(call, [&] {
    twill_layout_s part = *non_null(call, "the layout", whole);
    const MatrixShape& shape = whole->shape;
    agree_as_guest(whole->ranks(), call,
                   {{"the first row", first_row},
                    {"the first column", first_column},
                    {"the row count", rows},
                    {"the column count", columns}},
                   [&] {
                     non_null(call, "the place for the handle", window);
                     part.shape = window_shape(shape, first_row, first_column, rows, columns);
                   });
    part.first_entry += shape.rows.count_below(first_row, shape.grid.row_index()) +
                        shape.columns.count_below(first_column, shape.grid.column_index()) * part.leading_dimension;
    *window = new twill_layout_s(part);
  });
}

int twill_layout_local_size(twill_layout layout, int64_t* rows, int64_t* columns) {
  return status_of([&] {
    const MatrixShape& shape = non_null("twill_layout_local_size", "the layout", layout)->shape;
    set_if_wanted(rows, shape.local_rows());
    set_if_wanted(columns, shape.local_columns());
  });
}

int64_t twill_layout_global_row(twill_layout layout, int64_t local_row) {
  return layout == nullptr ? -1 : global_index(layout->shape.rows, layout->shape.grid.row_index(), local_row);
}

int64_t twill_layout_global_column(twill_layout layout, int64_t local_column) {
  return layout == nullptr ? -1 : global_index(layout->shape.columns, layout->shape.grid.column_index(), local_column);
}

void twill_layout_destroy(twill_layout layout) {
  destroy(layout);
}
}

}  // namespace twill::detail::c
