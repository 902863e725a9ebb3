! Each call of the Fortran module once, against Fortran's own arithmetic.
module fortran_test_callbacks
  use, intrinsic :: iso_c_binding
  implicit none
contains
  ! The diagonal 1, 2, 3, 4 on each rank.
  integer(c_int) function apply_diagonal(x, y, user_data) bind(C)
    type(c_ptr), value :: x, y, user_data
    real(c_double), pointer :: input(:), output(:)
    integer, pointer :: calls
    call c_f_pointer(x, input, [4])
    call c_f_pointer(y, output, [4])
    call c_f_pointer(user_data, calls)
    output = [1, 2, 3, 4] * input
    calls = calls + 1
    apply_diagonal = 0
  end function

  integer(c_int) function stop_at_two(iteration, residual, user_data) bind(C)
    integer(c_int64_t), value :: iteration
    real(c_double), value :: residual
    type(c_ptr), value :: user_data
    stop_at_two = merge(1, 0, iteration == 2 .and. residual > 0 .and. c_associated(user_data))
  end function
end module

program fortran_test
  use, intrinsic :: iso_c_binding
  use fortran_test_callbacks
  use mpi
  use twill
  implicit none
  integer, parameter :: dp = c_double, n = 12
  type(twill_context) :: context
  type(twill_grid) :: grid
  integer :: rank, ranks, status

  call twill_context_create(MPI_COMM_WORLD, context, status)
  call expect(status == TWILL_BAD_INPUT, 'a context before MPI')
  call expect(index(twill_error_message(), 'MPI_Init') > 0, 'its message')
  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  call twill_set_device(0)
  call twill_context_create(MPI_COMM_WORLD, context)
  call twill_grid_create(context, grid, rows=ranks, columns=1, order='C')
  call test_matrices()
  call test_kronecker()
  call test_halo()
  call test_cg()
  call twill_destroy(grid)
  call MPI_Finalize(status)
  call twill_grid_create(context, grid, status=status)
  call expect(status == TWILL_BAD_INPUT, 'a call after MPI_Finalize')
  call twill_destroy(context)

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'wrong: ' // what
  end subroutine

  subroutine test_matrices()
    type(twill_layout) :: layout, corner
    complex(dp) :: whole(n, n), square(n, n)
    complex(dp), allocatable :: a(:, :), c(:, :), z(:, :)
    integer, allocatable :: own(:)
    real(dp) :: values(n)
    integer :: i, rows, columns, found
    call twill_grid_place(grid, rows=rows, row=i)
    call expect(rows == ranks .and. i == rank, 'the place on the grid')
    call twill_layout_create(grid, TWILL_COMPLEX_DOUBLE, n, n, layout, row_block=2, source_row=ranks - 1)
    call twill_layout_local_size(layout, rows, columns)
    call expect(twill_layout_global_column(layout, columns) == n, 'the last column')
    allocate (own(rows), a(rows, n), c(rows, n), z(rows, n))
    own(:) = [(twill_layout_global_row(layout, i), i=1, rows)]
    ! The second difference with phases, whose eigenvalues are known.
    whole = 0
    do i = 1, n
      whole(i, i) = 2
      whole(i + 1:min(i + 1, n), i) = (0, 1)
      whole(i, i + 1:min(i + 1, n)) = (0, -1)
    end do
    square = matmul(whole, whole)
    a = whole(own, :)

    call twill_gemm('N', 'C', (0.0, 2.0), a, layout, a, layout, 0, c, layout)
    call expect(all(abs(c - (0, 2) * square(own, :)) < 1e-13_dp), 'gemm')
    call twill_eigh('L', a, layout, values, z, layout, first=2, count=3)
    call expect(all(abs(values(:3) - [(2 - 2 * cos(i * acos(-1.0_dp) / (n + 1)), i=2, 4)]) < 1e-13_dp), 'eigh')
    call twill_gemm('N', 'N', 1.0_dp, a, layout, z, layout, 0.0, c, layout)
    call expect(all(abs(c(:, 3) - values(3) * z(:, 3)) < 1e-13_dp), 'an eigenvector')
    call twill_eigh_between('U', a, layout, 0.5_dp, 1.5_dp, n, found, values, s=a, s_layout=layout)
    call expect(found == n .and. all(abs(values - 1) < 1e-12_dp), 'eigh_between')

    c = square(own, :)
    call twill_potrf('L', a, layout)
    call twill_potrs('L', a, layout, c, layout)
    call expect(all(abs(c - whole(own, :)) < 1e-12_dp), 'potrs')
    call twill_potri('L', a, layout)
    call expect(all(abs(abs(a(:, 1)) - real(n + 1 - own, dp) / (n + 1)) < 1e-12_dp), 'potri')
    a = whole(own, :)
    where (own == 5) a(:, 5) = -1
    call twill_layout_window(layout, 3, 3, 6, 6, corner)
    call twill_potrf('U', a, corner, found, status)
    call expect(status == TWILL_NOT_DEFINITE .and. found == 3, 'potrf in a window')
    call twill_destroy(corner)
    call twill_destroy(layout)
  end subroutine

  subroutine test_kronecker()
    type(twill_kronecker) :: product
    real, parameter :: first(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3]), second(2, 2) = reshape([1, 0, 2, 1], [2, 2])
    real :: x(2, 3), expected(4)
    real, allocatable :: y(:)
    integer(c_int64_t), allocatable :: x_indices(:), y_indices(:)
    x = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    expected = reshape(matmul(matmul(second, x), transpose(first)), [4])
    call twill_kronecker_create(context, TWILL_FLOAT, [2, 2], [3, 2], [first, second], product)
    call twill_kronecker_indices(product, x_indices, y_indices)
    allocate (y(size(y_indices)))
    call twill_kronecker_apply(product, 1, real(x_indices), 0, y)
    call expect(all(abs(y - expected(y_indices)) < 1e-4), 'a Kronecker product')
    call twill_destroy(product)
  end subroutine

  subroutine test_halo()
    type(twill_halo) :: halo
    real(dp), asynchronous :: field(3, 0:3)
    call twill_halo_create(context, TWILL_DOUBLE, [3, 2 * ranks], [1, 2 * rank + 1], [3, 2], [0, 1], halo, &
                           periodic=[.false., .true.])
    field = rank
    call twill_halo_exchange(halo, field)
    call expect(all(nint(field(:, 3)) == mod(rank + 1, ranks)), 'a halo')
    field = -rank - 1
    field(:, 0) = 7
    call twill_halo_begin(halo, field)
    call twill_halo_finish(halo, field)
    call expect(all(nint(field(:, 0)) == -modulo(rank - 1, ranks) - 1), 'a halo in two steps')
    call twill_destroy(halo)
  end subroutine

  subroutine test_cg()
    real(dp), parameter :: b(4) = 12
    real(dp) :: x(4), residual
    integer, target :: calls
    integer :: iterations
    x = 0
    calls = 0
    call twill_cg(context, TWILL_DOUBLE, 4, apply_diagonal, b, x, user_data=c_loc(calls), tolerance=1e-13_dp, &
                  iterations=iterations, residual=residual)
    call expect(all(abs(x - [12, 6, 4, 3]) < 1e-11_dp) .and. iterations == 4 .and. residual < 1e-13_dp, 'cg')
    x = 0
    call twill_cg(context, TWILL_DOUBLE, 4, apply_diagonal, b, x, progress=stop_at_two, user_data=c_loc(calls), &
                  iterations=iterations, status=status)
    call expect(status == TWILL_CANCELLED .and. iterations == 2, 'a cancelled solve')
  end subroutine

end program
