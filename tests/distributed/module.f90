! The Fortran module, on any number of processes.
program module_test
    use, intrinsic :: iso_fortran_env, only: real32, real64
    use mpi
    use ashlar_mpi
    implicit none
    integer, parameter :: n = 37, nrhs = 3, block = 4
    type(ashlar_cyclic), parameter :: square = ashlar_cyclic(n, n, block, block), &
                                      sides = ashlar_cyclic(n, nrhs, block, 2)
    type(ashlar_grid) :: grid
    type(ashlar_mpi_qr) :: qr
    real(real64), allocatable :: a(:, :), b(:, :), x(:, :)
    complex(real32), allocatable :: ca(:, :), cb(:, :)
    integer :: rows, cols, row, col, pivot, status

    call mpi_init(status)
    call ashlar_grid_create(grid, mpi_comm_world)
    call ashlar_grid_describe(grid, rows, cols, row, col)

    call fill()
    call ashlar_mpi_posv(grid, a, square, b, sides, 'U', pivot)
    call check(pivot == 0 .and. all(abs(b - x) < 1e-12_real64), 'posv solves')

    call fill()
    allocate (ca, source=cmplx(a, kind=real32))
    allocate (cb, source=cmplx(0, b, kind=real32))
    call ashlar_mpi_potrf(grid, ca, square)
    call ashlar_mpi_potrs(grid, ca, square, cb, sides)
    call check(all(abs(cb - cmplx(0, x, kind=real32)) < 1e-4), 'potrf and potrs solve')

    call ashlar_mpi_qr_factor(grid, a, square, qr)
    call ashlar_mpi_qr_apply(grid, qr, a, b, sides, 'T')
    call ashlar_mpi_qr_apply(grid, qr, a, b, sides)
    call ashlar_mpi_qr_solve(grid, qr, a, b, sides)
    call check(all(abs(b - x) < 1e-12_real64), 'Q undoes its transpose, and QR solves')
    call ashlar_mpi_qr_apply(grid, qr, a(:, 2:), b, sides, status=status)
    call check(status == ASHLAR_ERROR_ARGUMENT, 'another array does not go with the factors')
    call ashlar_mpi_qr_destroy(qr)

    call fill()
    x = b(size(b, 1):1:-1, :)
    call ashlar_mpi_posv(grid, a, square, b, sides)
    b = b(size(b, 1):1:-1, :)
    call ashlar_mpi_potrs(grid, a, square, x(size(x, 1):1:-1, :), sides, 'Lower')
    call check(all(abs(b - x) < 1e-12_real64), 'a section that is not contiguous is copied in and out')

    call fill()
    a = -a
    call ashlar_mpi_potrf(grid, a, square, pivot=pivot, status=status)
    call check(status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE .and. pivot == 1, 'a pivot fails')
    call ashlar_mpi_potrf(grid, a(:, :size(a, 2) - merge(1, 0, row + col == 0)), square, status=status)
    call check(status == ASHLAR_ERROR_ARGUMENT, 'an array too small on one process is refused')
    if (row + col == 0) call check(index(ashlar_last_error(), 'too small') > 0, 'and named')

    call ashlar_grid_destroy(grid)
    call mpi_finalize(status)

contains

    subroutine check(holds, behaviour)
        logical, intent(in) :: holds
        character(*), intent(in) :: behaviour

        if (holds) return
        print '(4a)', 'failed: ', behaviour, '; last error: ', ashlar_last_error()
        error stop 1
    end subroutine

    ! A = n I + 1, and every element of X's column j is j.
    subroutine fill()
        integer :: i, j, m

        m = ashlar_cyclic_count(n, block, row, 0, rows)
        a = reshape([((merge(n + 1, 1, ashlar_cyclic_index(i, block, row, 0, rows) == &
                             ashlar_cyclic_index(j, block, col, 0, cols)), i=1, m), &
                      j=1, ashlar_cyclic_count(n, block, col, 0, cols))], &
                    [m, ashlar_cyclic_count(n, block, col, 0, cols)])
        x = spread([(ashlar_cyclic_index(j, 2, col, 0, cols), &
                     j=1, ashlar_cyclic_count(nrhs, 2, col, 0, cols))], 1, m)
        b = 2*n*x
    end subroutine
end program
