! Twill's Fortran interface, over twill.h, whose comments explain each call. docs/c-and-fortran.md is its manual.
!
! Here indices count from 1, and a field's first axis is the fastest. A call that fails without a `status` stops the
! program with its message. An array may have any rank, and must have the type that its layout or plan states.
module twill
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: TWILL_SUCCESS = 0, TWILL_BAD_INPUT = 1, TWILL_SYSTEM_ERROR = 2, &
                                TWILL_NOT_DEFINITE = 3, TWILL_NOT_CONVERGED = 4, TWILL_CANCELLED = 5
  integer, parameter, public :: TWILL_FLOAT = 11, TWILL_DOUBLE = 12, TWILL_COMPLEX_FLOAT = 13, TWILL_COMPLEX_DOUBLE = 14
  integer, parameter, public :: TWILL_HOST = 21, TWILL_DEVICE = 22

  type, abstract :: handle
    type(c_ptr), private :: address = c_null_ptr
  end type
  type, extends(handle), public :: twill_context
  end type
  type, extends(handle), public :: twill_grid
  end type
  type, extends(handle), public :: twill_layout
  end type
  type, extends(handle), public :: twill_kronecker
  end type
  type, extends(handle), public :: twill_halo
  end type

  public :: twill_error_message, twill_set_device, twill_context_create, twill_destroy
  public :: twill_grid_create, twill_grid_place
  public :: twill_layout_create, twill_layout_window, twill_layout_local_size
  public :: twill_layout_global_row, twill_layout_global_column
  public :: twill_gemm, twill_potrf, twill_potrs, twill_potri, twill_eigh, twill_eigh_between
  public :: twill_kronecker_create, twill_kronecker_local_size, twill_kronecker_indices, twill_kronecker_apply
  public :: twill_halo_create, twill_halo_exchange, twill_halo_begin, twill_halo_finish
  public :: twill_cg, twill_apply_callback, twill_progress_callback

  abstract interface
    integer(c_int) function twill_apply_callback(x, y, user_data) bind(C)
      import
      type(c_ptr), value :: x, y, user_data
    end function

    integer(c_int) function twill_progress_callback(iteration, residual, user_data) bind(C)
      import
      integer(c_int64_t), value :: iteration
      real(c_double), value :: residual
      type(c_ptr), value :: user_data
    end function
  end interface

  include 'twill_c.inc'

contains

  function twill_error_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_error_message(), letters, [c_strlen(c_error_message())])
    message = transfer(letters, repeat(' ', size(letters)))
  end function

  subroutine hand_over(code, status)
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status
    if (present(status)) then
      status = code
    else if (code /= TWILL_SUCCESS) then
      write (error_unit, '(2a)') 'twill: ', twill_error_message()
      flush (error_unit)
      error stop 1
    end if
  end subroutine

  ! An optional integer, as C takes it.
  integer(c_int64_t) function given_or(default, number)
    integer, intent(in) :: default
    integer, intent(in), optional :: number
    given_or = default
    if (present(number)) given_or = number
  end function

  integer(c_signed_char) function code_of(letter)
    character, intent(in) :: letter
    code_of = int(iachar(letter), c_signed_char)
  end function

  type(c_ptr) function address_if_given(layout)
    type(twill_layout), intent(in), optional :: layout
    address_if_given = c_null_ptr
    if (present(layout)) address_if_given = layout%address
  end function

  type(scalar) function scalar_of(number)
    class(*), intent(in) :: number
    select type (number)
    type is (integer)
      scalar_of = scalar(number, 0)
    type is (real(c_float))
      scalar_of = scalar(number, 0)
    type is (real(c_double))
      scalar_of = scalar(number, 0)
    type is (complex(c_float))
      scalar_of = scalar(real(number), aimag(number))
    type is (complex(c_double))
      scalar_of = scalar(real(number), aimag(number))
    class default
      error stop 'twill: alpha and beta must be integer, real or complex'
    end select
  end function

  subroutine twill_set_device(device, status)
    integer, intent(in) :: device
    integer, intent(out), optional :: status
    call hand_over(c_set_device(device), status)
  end subroutine

  ! With mpi_f08, pass the communicator's MPI_VAL.
  subroutine twill_context_create(communicator, context, status)
    integer, intent(in) :: communicator
    type(twill_context), intent(out) :: context
    integer, intent(out), optional :: status
    call hand_over(c_context_create(communicator, context%address), status)
  end subroutine

  subroutine twill_destroy(object)
    class(handle), intent(inout) :: object
    select type (object)
    type is (twill_context)
      call c_context_destroy(object%address)
    type is (twill_grid)
      call c_grid_destroy(object%address)
    type is (twill_layout)
      call c_layout_destroy(object%address)
    type is (twill_kronecker)
      call c_kronecker_destroy(object%address)
    type is (twill_halo)
      call c_halo_destroy(object%address)
    end select
    object%address = c_null_ptr
  end subroutine

  subroutine twill_grid_create(context, grid, rows, columns, order, status)
    type(twill_context), intent(in) :: context
    type(twill_grid), intent(out) :: grid
    integer, intent(in), optional :: rows, columns
    character, intent(in), optional :: order
    integer, intent(out), optional :: status
    character :: letter
    letter = 'R'
    if (present(order)) letter = order
    call hand_over(c_grid_create(context%address, int(given_or(0, rows)), int(given_or(0, columns)), code_of(letter), &
                                 grid%address), status)
  end subroutine

  ! Places on the grid count from 0, as in BLACS.
  subroutine twill_grid_place(grid, rows, columns, row, column, status)
    type(twill_grid), intent(in) :: grid
    integer, intent(out), optional :: rows, columns, row, column, status
    call hand_over(c_grid_place(grid%address, rows, columns, row, column), status)
  end subroutine

  subroutine twill_layout_create(grid, type, rows, columns, layout, row_block, column_block, source_row, &
                                 source_column, leading_dimension, memory, status)
    type(twill_grid), intent(in) :: grid
    integer, intent(in) :: type, rows, columns
    type(twill_layout), intent(out) :: layout
    integer, intent(in), optional :: row_block, column_block, source_row, source_column, leading_dimension, memory
    integer, intent(out), optional :: status
    call hand_over(c_layout_create(grid%address, type, int(given_or(TWILL_HOST, memory)), int(rows, c_int64_t), &
                                   int(columns, c_int64_t), given_or(0, row_block), given_or(0, column_block), &
                                   int(given_or(0, source_row)), int(given_or(0, source_column)), &
                                   given_or(0, leading_dimension), layout%address), status)
  end subroutine

  subroutine twill_layout_window(whole, first_row, first_column, rows, columns, window, status)
    type(twill_layout), intent(in) :: whole
    integer, intent(in) :: first_row, first_column, rows, columns
    type(twill_layout), intent(out) :: window
    integer, intent(out), optional :: status
    call hand_over(c_layout_window(whole%address, first_row - 1_c_int64_t, first_column - 1_c_int64_t, &
                                   int(rows, c_int64_t), int(columns, c_int64_t), window%address), status)
  end subroutine

  subroutine twill_layout_local_size(layout, rows, columns, status)
    type(twill_layout), intent(in) :: layout
    integer, intent(out) :: rows, columns
    integer, intent(out), optional :: status
    integer(c_int64_t) :: sizes(2)
    sizes = 0
    call hand_over(c_layout_local_size(layout%address, sizes(1), sizes(2)), status)
    rows = int(sizes(1))
    columns = int(sizes(2))
  end subroutine

  integer function twill_layout_global_row(layout, local_row)
    type(twill_layout), intent(in) :: layout
    integer, intent(in) :: local_row
    twill_layout_global_row = int(c_layout_global_row(layout%address, local_row - 1_c_int64_t)) + 1
  end function

  integer function twill_layout_global_column(layout, local_column)
    type(twill_layout), intent(in) :: layout
    integer, intent(in) :: local_column
    twill_layout_global_column = int(c_layout_global_column(layout%address, local_column - 1_c_int64_t)) + 1
  end function

  subroutine twill_gemm(op_a, op_b, alpha, a, a_layout, b, b_layout, beta, c, c_layout, status)
    character, intent(in) :: op_a, op_b
    class(*), intent(in) :: alpha, beta
    type(*), intent(in) :: a(*), b(*)
    type(*), intent(inout) :: c(*)
    type(twill_layout), intent(in) :: a_layout, b_layout, c_layout
    integer, intent(out), optional :: status
    call hand_over(c_gemm(code_of(op_a), code_of(op_b), scalar_of(alpha), a, a_layout%address, b, b_layout%address, &
                          scalar_of(beta), c, c_layout%address), status)
  end subroutine

  subroutine twill_potrf(triangle, a, layout, failed_order, status)
    character, intent(in) :: triangle
    type(*), intent(inout) :: a(*)
    type(twill_layout), intent(in) :: layout
    integer, intent(out), optional :: failed_order, status
    integer(c_int64_t) :: order
    call hand_over(c_potrf(code_of(triangle), a, layout%address, order), status)
    if (present(failed_order)) failed_order = int(order)
  end subroutine

  subroutine twill_potrs(triangle, factor, factor_layout, b, b_layout, status)
    character, intent(in) :: triangle
    type(*), intent(in) :: factor(*)
    type(*), intent(inout) :: b(*)
    type(twill_layout), intent(in) :: factor_layout, b_layout
    integer, intent(out), optional :: status
    call hand_over(c_potrs(code_of(triangle), factor, factor_layout%address, b, b_layout%address), status)
  end subroutine

  subroutine twill_potri(triangle, factor, layout, status)
    character, intent(in) :: triangle
    type(*), intent(inout) :: factor(*)
    type(twill_layout), intent(in) :: layout
    integer, intent(out), optional :: status
    call hand_over(c_potri(code_of(triangle), factor, layout%address), status)
  end subroutine

  subroutine twill_eigh(triangle, a, a_layout, values, vectors, vectors_layout, s, s_layout, first, count, status)
    character, intent(in) :: triangle
    type(*), intent(in) :: a(*)
    type(twill_layout), intent(in) :: a_layout
    type(*), intent(inout) :: values(*)
    type(*), intent(inout), optional :: vectors(*)
    type(*), intent(in), optional :: s(*)
    type(twill_layout), intent(in), optional :: vectors_layout, s_layout
    integer, intent(in), optional :: first, count
    integer, intent(out), optional :: status
    call hand_over(c_eigh(code_of(triangle), a, a_layout%address, s, address_if_given(s_layout), &
                          given_or(1, first) - 1, given_or(-1, count), values, vectors, &
                          address_if_given(vectors_layout)), status)
  end subroutine

  subroutine twill_eigh_between(triangle, a, a_layout, low, high, room, count, values, vectors, vectors_layout, s, &
                                s_layout, status)
    character, intent(in) :: triangle
    type(*), intent(in) :: a(*)
    type(twill_layout), intent(in) :: a_layout
    real(c_double), intent(in) :: low, high
    integer, intent(in) :: room
    integer, intent(out) :: count
    type(*), intent(inout) :: values(*)
    type(*), intent(inout), optional :: vectors(*)
    type(*), intent(in), optional :: s(*)
    type(twill_layout), intent(in), optional :: vectors_layout, s_layout
    integer, intent(out), optional :: status
    integer(c_int64_t) :: found
    call hand_over(c_eigh_between(code_of(triangle), a, a_layout%address, s, address_if_given(s_layout), low, high, &
                                  int(room, c_int64_t), found, values, vectors, address_if_given(vectors_layout)), &
                   status)
    count = int(found)
  end subroutine

  subroutine twill_kronecker_create(context, type, rows, columns, entries, product, memory, status)
    type(twill_context), intent(in) :: context
    integer, intent(in) :: type, rows(:), columns(size(rows))
    type(*), intent(in) :: entries(*)
    type(twill_kronecker), intent(out) :: product
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: status
    call hand_over(c_kronecker_create(context%address, type, int(given_or(TWILL_HOST, memory)), size(rows), &
                                      int(rows, c_int64_t), int(columns, c_int64_t), entries, product%address), status)
  end subroutine

  subroutine twill_kronecker_local_size(product, x_size, y_size, status)
    type(twill_kronecker), intent(in) :: product
    integer(c_int64_t), intent(out), optional :: x_size, y_size
    integer, intent(out), optional :: status
    call hand_over(c_kronecker_local_size(product%address, x_size, y_size), status)
  end subroutine

  subroutine twill_kronecker_indices(product, x_indices, y_indices, status)
    type(twill_kronecker), intent(in) :: product
    integer(c_int64_t), allocatable, intent(out) :: x_indices(:), y_indices(:)
    integer, intent(out), optional :: status
    integer(c_int64_t) :: sizes(2)
    sizes = 0
    call twill_kronecker_local_size(product, sizes(1), sizes(2), status)
    allocate (x_indices(sizes(1)), y_indices(sizes(2)))
    call hand_over(c_kronecker_indices(product%address, x_indices, y_indices), status)
    x_indices = x_indices + 1
    y_indices = y_indices + 1
  end subroutine

  subroutine twill_kronecker_apply(product, alpha, x, beta, y, status)
    type(twill_kronecker), intent(in) :: product
    class(*), intent(in) :: alpha, beta
    type(*), intent(in) :: x(*)
    type(*), intent(inout) :: y(*)
    integer, intent(out), optional :: status
    call hand_over(c_kronecker_apply(product%address, scalar_of(alpha), x, scalar_of(beta), y), status)
  end subroutine

  subroutine twill_halo_create(context, type, shape, first, count, width, halo, periodic, corners, components, memory, &
                               status)
    type(twill_context), intent(in) :: context
    integer, intent(in) :: type, shape(:), first(size(shape)), count(size(shape)), width(size(shape))
    type(twill_halo), intent(out) :: halo
    logical, intent(in), optional :: periodic(size(shape)), corners
    integer, intent(in), optional :: components, memory
    integer, intent(out), optional :: status
    integer(c_int) :: wraps(size(shape)), fills_corners
    wraps = 0
    fills_corners = 0
    if (present(periodic)) wraps = merge(1, 0, periodic)
    if (present(corners)) fills_corners = merge(1, 0, corners)
    call hand_over(c_halo_create(context%address, type, int(given_or(TWILL_HOST, memory)), code_of('F'), &
                                 size(shape), int(shape, c_int64_t), first - 1_c_int64_t, int(count, c_int64_t), &
                                 int(width, c_int64_t), wraps, fills_corners, int(given_or(1, components)), &
                                 halo%address), status)
  end subroutine

  subroutine twill_halo_exchange(halo, field, status)
    type(twill_halo), intent(in) :: halo
    type(*), intent(inout) :: field(*)
    integer, intent(out), optional :: status
    call hand_over(c_halo_exchange(halo%address, field), status)
  end subroutine

  ! The field must be contiguous, or the compiler would pass a copy that is gone before the exchange ends.
  subroutine twill_halo_begin(halo, field, status)
    type(twill_halo), intent(in) :: halo
    type(*), intent(inout), asynchronous :: field(*)
    integer, intent(out), optional :: status
    call hand_over(c_halo_begin(halo%address, field), status)
  end subroutine

  subroutine twill_halo_finish(halo, field, status)
    type(twill_halo), intent(in) :: halo
    type(*), intent(inout), asynchronous :: field(*)
    integer, intent(out), optional :: status
    call hand_over(c_halo_finish(halo%address, field), status)
  end subroutine

  recursive subroutine twill_cg(context, type, local_size, apply, b, x, precondition, progress, user_data, tolerance, &
                                max_iterations, iterations, residual, memory, status)
    type(twill_context), intent(in) :: context
    integer, intent(in) :: type, local_size
    procedure(twill_apply_callback) :: apply
    type(*), intent(in) :: b(*)
    type(*), intent(inout) :: x(*)
    procedure(twill_apply_callback), optional :: precondition
    procedure(twill_progress_callback), optional :: progress
    type(c_ptr), intent(in), optional :: user_data
    real(c_double), intent(in), optional :: tolerance
    integer, intent(in), optional :: max_iterations, memory
    integer, intent(out), optional :: iterations, status
    real(c_double), intent(out), optional :: residual
    type(c_funptr) :: preconditioner, monitor
    type(c_ptr) :: data
    real(c_double) :: goal
    integer(c_int64_t) :: count
    preconditioner = c_null_funptr
    monitor = c_null_funptr
    data = c_null_ptr
    goal = 0
    if (present(precondition)) preconditioner = c_funloc(precondition)
    if (present(progress)) monitor = c_funloc(progress)
    if (present(user_data)) data = user_data
    if (present(tolerance)) goal = tolerance
    call hand_over(c_cg(context%address, type, int(given_or(TWILL_HOST, memory)), int(local_size, c_int64_t), &
                        c_funloc(apply), preconditioner, monitor, data, b, x, goal, given_or(0, max_iterations), &
                        count, residual), status)
    if (present(iterations)) iterations = int(count)
  end subroutine

end module
