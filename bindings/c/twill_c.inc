! The declarations of twill.h, which are private to the module twill. Letters go as their codes, since gfortran 12
! passes a character by value wrongly.

type, bind(C) :: scalar
  real(c_double) :: real, imaginary
end type

interface
  integer(c_size_t) function c_strlen(text) bind(C, name='strlen')
    import
    type(c_ptr), value :: text
  end function

  type(c_ptr) function c_error_message() bind(C, name='twill_error_message')
    import
  end function

  integer(c_int) function c_set_device(device) bind(C, name='twill_set_device')
    import
    integer(c_int), value :: device
  end function

  integer(c_int) function c_context_create(communicator, context) bind(C, name='twill_context_create_from_fortran')
    import
    integer(c_int), value :: communicator
    type(c_ptr), intent(out) :: context
  end function

  integer(c_int) function c_grid_create(context, rows, columns, order, grid) bind(C, name='twill_grid_create')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: rows, columns
    integer(c_signed_char), value :: order
    type(c_ptr), intent(out) :: grid
  end function

  integer(c_int) function c_grid_place(grid, rows, columns, row, column) bind(C, name='twill_grid_place')
    import
    type(c_ptr), value :: grid
    integer(c_int), intent(out), optional :: rows, columns, row, column
  end function

  integer(c_int) function c_layout_create(grid, type, memory, rows, columns, row_block, column_block, source_row, &
      source_column, leading_dimension, layout) bind(C, name='twill_layout_create')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: type, memory, source_row, source_column
    integer(c_int64_t), value :: rows, columns, row_block, column_block, leading_dimension
    type(c_ptr), intent(out) :: layout
  end function

  integer(c_int) function c_layout_window(whole, first_row, first_column, rows, columns, window) &
      bind(C, name='twill_layout_window')
    import
    type(c_ptr), value :: whole
    integer(c_int64_t), value :: first_row, first_column, rows, columns
    type(c_ptr), intent(out) :: window
  end function

  integer(c_int) function c_layout_local_size(layout, rows, columns) bind(C, name='twill_layout_local_size')
    import
    type(c_ptr), value :: layout
    integer(c_int64_t), intent(inout) :: rows, columns
  end function

  integer(c_int64_t) function c_layout_global_row(layout, local_row) bind(C, name='twill_layout_global_row')
    import
    type(c_ptr), value :: layout
    integer(c_int64_t), value :: local_row
  end function

  integer(c_int64_t) function c_layout_global_column(layout, local_column) &
      bind(C, name='twill_layout_global_column')
    import
    type(c_ptr), value :: layout
    integer(c_int64_t), value :: local_column
  end function

  integer(c_int) function c_gemm(op_a, op_b, alpha, a, a_layout, b, b_layout, beta, c, c_layout) &
      bind(C, name='twill_gemm')
    import
    integer(c_signed_char), value :: op_a, op_b
    type(scalar), value :: alpha, beta
    type(*), intent(in) :: a(*), b(*)
    type(c_ptr), value :: a_layout, b_layout, c_layout
    type(*), intent(inout) :: c(*)
  end function

  integer(c_int) function c_potrf(triangle, a, layout, failed_order) bind(C, name='twill_potrf')
    import
    integer(c_signed_char), value :: triangle
    type(*), intent(inout) :: a(*)
    type(c_ptr), value :: layout
    integer(c_int64_t), intent(out) :: failed_order
  end function

  integer(c_int) function c_potrs(triangle, factor, factor_layout, b, b_layout) bind(C, name='twill_potrs')
    import
    integer(c_signed_char), value :: triangle
    type(*), intent(in) :: factor(*)
    type(c_ptr), value :: factor_layout, b_layout
    type(*), intent(inout) :: b(*)
  end function

  integer(c_int) function c_potri(triangle, factor, layout) bind(C, name='twill_potri')
    import
    integer(c_signed_char), value :: triangle
    type(*), intent(inout) :: factor(*)
    type(c_ptr), value :: layout
  end function

  integer(c_int) function c_eigh(triangle, a, a_layout, s, s_layout, first, count, values, vectors, vectors_layout) &
      bind(C, name='twill_eigh')
    import
    integer(c_signed_char), value :: triangle
    type(*), intent(in) :: a(*)
    type(c_ptr), value :: a_layout, s_layout, vectors_layout
    type(*), intent(in), optional :: s(*)
    integer(c_int64_t), value :: first, count
    type(*), intent(inout) :: values(*)
    type(*), intent(inout), optional :: vectors(*)
  end function

  integer(c_int) function c_eigh_between(triangle, a, a_layout, s, s_layout, low, high, room, count, values, &
      vectors, vectors_layout) bind(C, name='twill_eigh_between')
    import
    integer(c_signed_char), value :: triangle
    type(*), intent(in) :: a(*)
    type(c_ptr), value :: a_layout, s_layout, vectors_layout
    type(*), intent(in), optional :: s(*)
    real(c_double), value :: low, high
    integer(c_int64_t), value :: room
    integer(c_int64_t), intent(out) :: count
    type(*), intent(inout) :: values(*)
    type(*), intent(inout), optional :: vectors(*)
  end function

  integer(c_int) function c_kronecker_create(context, type, memory, count, rows, columns, entries, product) &
      bind(C, name='twill_kronecker_create')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type, memory, count
    integer(c_int64_t), intent(in) :: rows(*), columns(*)
    type(*), intent(in) :: entries(*)
    type(c_ptr), intent(out) :: product
  end function

  integer(c_int) function c_kronecker_local_size(product, x_size, y_size) bind(C, name='twill_kronecker_local_size')
    import
    type(c_ptr), value :: product
    integer(c_int64_t), intent(inout), optional :: x_size, y_size
  end function

  integer(c_int) function c_kronecker_indices(product, x_indices, y_indices) bind(C, name='twill_kronecker_indices')
    import
    type(c_ptr), value :: product
    integer(c_int64_t), intent(out) :: x_indices(*), y_indices(*)
  end function

  integer(c_int) function c_kronecker_apply(product, alpha, x, beta, y) bind(C, name='twill_kronecker_apply')
    import
    type(c_ptr), value :: product
    type(scalar), value :: alpha, beta
    type(*), intent(in) :: x(*)
    type(*), intent(inout) :: y(*)
  end function

  integer(c_int) function c_halo_create(context, type, memory, order, axes, shape, first, count, width, periodic, &
      fills_corners, components, halo) bind(C, name='twill_halo_create')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type, memory, axes, fills_corners, components
    integer(c_signed_char), value :: order
    integer(c_int64_t), intent(in) :: shape(*), first(*), count(*), width(*)
    integer(c_int), intent(in) :: periodic(*)
    type(c_ptr), intent(out) :: halo
  end function

  integer(c_int) function c_halo_exchange(halo, field) bind(C, name='twill_halo_exchange')
    import
    type(c_ptr), value :: halo
    type(*), intent(inout) :: field(*)
  end function

  integer(c_int) function c_halo_begin(halo, field) bind(C, name='twill_halo_begin')
    import
    type(c_ptr), value :: halo
    type(*), intent(inout), asynchronous :: field(*)
  end function

  integer(c_int) function c_halo_finish(halo, field) bind(C, name='twill_halo_finish')
    import
    type(c_ptr), value :: halo
    type(*), intent(inout), asynchronous :: field(*)
  end function

  integer(c_int) function c_cg(context, type, memory, local_size, apply, precondition, progress, user_data, b, x, &
      tolerance, max_iterations, iterations, residual) bind(C, name='twill_cg')
    import
    type(c_ptr), value :: context, user_data
    integer(c_int), value :: type, memory
    integer(c_int64_t), value :: local_size, max_iterations
    type(c_funptr), value :: apply, precondition, progress
    type(*), intent(in) :: b(*)
    type(*), intent(inout) :: x(*)
    real(c_double), value :: tolerance
    integer(c_int64_t), intent(out) :: iterations
    real(c_double), intent(out), optional :: residual
  end function

  subroutine c_context_destroy(object) bind(C, name='twill_context_destroy')
    import
    type(c_ptr), value :: object
  end subroutine

  subroutine c_grid_destroy(object) bind(C, name='twill_grid_destroy')
    import
    type(c_ptr), value :: object
  end subroutine

  subroutine c_layout_destroy(object) bind(C, name='twill_layout_destroy')
    import
    type(c_ptr), value :: object
  end subroutine

  subroutine c_kronecker_destroy(object) bind(C, name='twill_kronecker_destroy')
    import
    type(c_ptr), value :: object
  end subroutine

  subroutine c_halo_destroy(object) bind(C, name='twill_halo_destroy')
    import
    type(c_ptr), value :: object
  end subroutine
end interface
