! Fits a sea level, its trend and three tides to a year of hourly gauge readings.
!
!     gfortran least_squares.f90 $(pkg-config --cflags --libs ashlar-fortran)
!
! The readings are made from known coefficients and noise, and the fit must recover both.
program least_squares
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use ashlar
    implicit none
    integer, parameter :: hours = 8760, terms = 8
    real(real64), parameter :: two_pi = 8*atan(1.0_real64), noise = 0.05_real64
    real(real64), parameter :: periods(*) = [12.4206012d0, 12d0, 23.9344721d0] ! M2, S2, K1 in hours
    real(real64), parameter :: truth(*) = &
        [3.2d0, 0.04d0, 1.1d0, -0.6d0, 0.3d0, 0.2d0, -0.15d0, 0.1d0]
    real(real64), save :: a(hours, terms), b(hours)
    real(real64) :: deviation
    integer :: i, status

    do i = 1, hours
        a(i, 1) = 1
        a(i, 2) = real(i - 1, real64)/hours - 0.5_real64
        a(i, 3::2) = cos(two_pi*(i - 1)/periods)
        a(i, 4::2) = sin(two_pi*(i - 1)/periods)
        b(i) = dot_product(a(i, :), truth) + noise*disturbance()
    end do

    call ashlar_gels(a, b, status=status)
    if (status /= ASHLAR_SUCCESS) then
        print '(a)', ashlar_last_error()
        error stop 'no fit'
    end if

    ! The coefficients replace the first readings, and the rest have the residual's norm.
    deviation = norm2(b(terms + 1:))/sqrt(real(hours - terms, real64))
    print '("noise ", f6.4, " m, true ", f6.4, " m")', deviation, noise
    print '("term ", i0, ": ", f7.4, " m, true ", f7.4, " m")', (i, b(i), truth(i), i=1, terms)
    if (.not. abs(deviation - noise) <= 0.02_real64*noise) error stop 'wrong noise'

    ! Four standard errors of the trend, which is the least certain term.
    if (.not. all(abs(b(:terms) - truth) <= 4*noise*sqrt(12.0_real64/hours))) error stop 'wrong fit'

contains

    ! Mean 0 and variance 1, from Park and Miller's generator.
    real(real64) function disturbance()
        integer(int64), save :: state = 1

        state = mod(state*48271, 2147483647_int64)
        disturbance = sqrt(12.0_real64)*(real(state, real64)/2147483647 - 0.5_real64)
    end function
end program
