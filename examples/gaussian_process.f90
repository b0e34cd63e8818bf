! Chooses a Gaussian process's length scale by maximum likelihood.
!
!     gfortran gaussian_process.f90 $(pkg-config --cflags --libs ashlar-fortran)
!
! With covariance K = L L^T and z = L^-1 y, log p(y) = -(z^T z + log det K + n log 2 pi) / 2. The
! kernel exp(-|s - t| / scale) makes the process Markov, which gives a second formula to check by.
program gaussian_process
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use ashlar
    implicit none
    integer, parameter :: n = 1000, true_scale = 2, scales(*) = [1, 2, 4, 8]
    real(real64), parameter :: two_pi = 8*atan(1.0_real64)
    real(real64) :: t(n), y(n), values(size(scales)), expected
    integer :: i

    call observe()
    do i = 1, size(scales)
        values(i) = log_likelihood(scales(i))
        expected = markov_log_likelihood(scales(i))
        print '("scale ", i0, ": log-likelihood ", f0.6, ", expected ", f0.6)', &
            scales(i), values(i), expected
        if (.not. abs(values(i) - expected) <= 1e-10_real64*abs(expected)) error stop 'wrong value'
    end do
    print '("most likely scale ", i0, ", true scale ", i0)', scales(maxloc(values)), true_scale
    if (scales(maxloc(values, 1)) /= true_scale) error stop 'wrong scale'

contains

    ! With no status argument, a failure prints its cause and stops the program.
    real(real64) function log_likelihood(scale)
        integer, intent(in) :: scale
        real(real64), allocatable :: k(:, :)
        real(real64) :: z(n), logdet
        integer :: j

        allocate (k(n, n))
        do j = 1, n
            k(j:, j) = exp((t(j) - t(j:))/scale)
        end do
        z = y
        call ashlar_potrf(k)
        call ashlar_trtrs(k, z)
        call ashlar_pologdet(k, logdet)
        log_likelihood = -(sum(z**2) + logdet + n*log(two_pi))/2
    end function

    real(real64) function markov_log_likelihood(scale)
        integer, intent(in) :: scale
        real(real64) :: rho(n - 1), terms(n - 1)

        rho = exp((t(:n - 1) - t(2:))/scale)
        terms = (y(2:) - rho*y(:n - 1))**2/(1 - rho**2) + log(1 - rho**2)
        markov_log_likelihood = -(y(1)**2 + sum(terms) + n*log(two_pi))/2
    end function

    ! Samples the process at irregular times.
    subroutine observe()
        real(real64) :: rho
        integer :: j

        t(1) = 0
        y(1) = normal()
        do j = 2, n
            t(j) = t(j - 1) + 0.1_real64 + uniform()
            rho = exp((t(j - 1) - t(j))/true_scale)
            y(j) = rho*y(j - 1) + sqrt(1 - rho**2)*normal()
        end do
    end subroutine

    real(real64) function normal()
        normal = sqrt(-2*log(uniform()))
        normal = normal*cos(two_pi*uniform())
    end function

    ! Park and Miller's generator, so that every machine draws the same data.
    real(real64) function uniform()
        integer(int64), save :: state = 1

        state = mod(state*48271, 2147483647_int64)
        uniform = real(state, real64)/2147483647
    end function
end program
