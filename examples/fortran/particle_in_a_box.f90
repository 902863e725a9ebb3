! The lowest levels of a particle in a box, by linear finite elements: H z = E S z. They tend to (k pi)**2.
program particle_in_a_box
  use mpi
  use twill
  implicit none
  integer, parameter :: dp = kind(1d0), n = 400, levels = 3
  real(dp), parameter :: spacing = 1.0_dp / (n + 1), pi = acos(-1.0_dp)
  type(twill_context) :: context
  type(twill_grid) :: grid
  type(twill_layout) :: layout
  real(dp), allocatable :: h(:, :), s(:, :), z(:, :)
  real(dp) :: energies(levels)
  integer :: i, j, rows, columns, rank, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call twill_context_create(MPI_COMM_WORLD, context)
  call twill_grid_create(context, grid)
  call twill_layout_create(grid, TWILL_DOUBLE, n, n, layout, row_block=32, column_block=32)
  call twill_layout_local_size(layout, rows, columns)
  allocate (h(rows, columns), s(rows, columns), z(rows, columns), source=0.0_dp)
  do j = 1, columns
    do i = 1, rows
      select case (twill_layout_global_row(layout, i) - twill_layout_global_column(layout, j))
      case (0)
        h(i, j) = 2 / spacing
        s(i, j) = 4 * spacing / 6
      case (1)
        h(i, j) = -1 / spacing
        s(i, j) = spacing / 6
      end select
    end do
  end do

  call twill_eigh('L', h, layout, energies, z, layout, s=s, s_layout=layout, count=levels)
  if (rank == 0) print '(a, *(f7.3))', 'E / pi**2 =', energies / pi**2

  call twill_destroy(layout)
  call twill_destroy(grid)
  call twill_destroy(context)
  call MPI_Finalize(error)
end program
