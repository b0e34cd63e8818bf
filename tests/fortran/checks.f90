! What the Fortran tests share.
module checks
    use, intrinsic :: iso_fortran_env, only: error_unit
    use ashlar
    implicit none

contains

    subroutine check(holds, behaviour)
        logical, intent(in) :: holds
        character(*), intent(in) :: behaviour

        if (holds) return
        write (error_unit, '(4a)') 'failed: ', behaviour, '; last error: ', ashlar_last_error()
        error stop 1
    end subroutine

    ! Clears the status, so that the next call must set it again.
    subroutine check_refused(status, message)
        integer, intent(inout) :: status
        character(*), intent(in) :: message

        call check(ashlar_last_error() == message, message)
        call check(status == ASHLAR_ERROR_ARGUMENT, message)
        status = ASHLAR_SUCCESS
    end subroutine
end module
