! What every routine does around its C function: check shapes, open sections, and report.
module ashlar_jobs
    use, intrinsic :: iso_fortran_env, only: error_unit
    use ashlar_bindings
    use ashlar_constants
    use ashlar_sections
    implicit none

    integer(c_int), parameter :: by_columns = ASHLAR_COL_MAJOR
    integer, parameter :: with_results(3) = [ASHLAR_SUCCESS, ASHLAR_ERROR_RANK_DEFICIENT, &
                                             ASHLAR_ERROR_NOT_POSITIVE_DEFINITE]

    ! The handle is C's ashlar_context pointer. A null one means the default context.
    type :: ashlar_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    ! One call: the matrix a, the right-hand side or product b, and a third array t.
    type :: job
        character(16) :: routine
        type(c_ptr) :: context
        character(3) :: writes ! which of a, b and t the routine writes
        type(section) :: a = section(), b = section(), t = section()
        integer(c_int) :: status = ASHLAR_SUCCESS
        integer(c_int64_t) :: pivot = 0
        integer(c_int64_t), pointer :: indices(:) => null() ! ipiv, piv or jpvt in C's integers
        type(c_ptr) :: indices_data = c_null_ptr
        type(c_ptr) :: pivots_data = c_null_ptr ! a batch's, which follow its ipiv in `indices`
    end type

    interface
        integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    type(c_ptr) function handle_of(context)
        type(ashlar_context), intent(in), optional :: context

        handle_of = c_null_ptr
        if (present(context)) handle_of = context%handle
    end function

    ! The first letter of `word`, so that 'Lower' is 'L' as in LAPACK.
    integer(c_signed_char) function letter(word, default)
        character(*), intent(in), optional :: word
        character, intent(in) :: default
        character :: first

        first = default
        if (present(word)) first = word(1:min(len(word), 1))
        letter = transfer(first, letter)
    end function

    ! The first failure is the one kept.
    subroutine fail(j, status, cause)
        type(job), intent(inout) :: j
        integer, intent(in) :: status
        character(*), intent(in) :: cause

        if (j%status /= ASHLAR_SUCCESS) return
        j%status = c_fortran_fail(int(status, c_int), &
                                  trim(j%routine)//': '//trim(cause)//c_null_char)
    end subroutine

    subroutine require(j, name, extent, expected)
        type(job), intent(inout) :: j
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: extent, expected
        character(100) :: cause

        if (extent == expected) return
        write (cause, '(a, " is ", i0, ", but must be ", i0)') name, extent, expected
        call fail(j, ASHLAR_ERROR_ARGUMENT, cause)
    end subroutine

    subroutine require_square(j)
        type(job), intent(inout) :: j

        call require(j, 'size(a, 2)', j%a%cols, j%a%rows)
    end subroutine

    subroutine require_system(j)
        type(job), intent(inout) :: j

        call require_square(j)
        call require(j, 'size(b, 1)', j%b%rows, j%a%rows)
    end subroutine

    ! For op(Q) C or C op(Q), where Q's order is the number of rows of a.
    subroutine require_product(j, side)
        type(job), intent(inout) :: j
        character(*), intent(in), optional :: side

        select case (transfer(letter(side, 'L'), 'L'))
        case ('L', 'l')
            call require(j, 'size(c, 1)', j%b%rows, j%a%rows)
        case ('R', 'r')
            call require(j, 'size(c, 2)', j%b%cols, j%a%rows)
        end select
    end subroutine

    ! Makes room for an array of indices that has `extent` elements, and must have `expected`.
    subroutine require_indices(j, name, extent, expected, given)
        type(job), intent(inout) :: j
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: extent, expected
        integer, intent(in), optional :: given(:)
        integer :: failed

        call require(j, name, extent, expected)
        if (j%status /= ASHLAR_SUCCESS .or. extent == 0) return
        allocate (j%indices(extent), stat=failed)
        if (failed /= 0) then
            call fail(j, ASHLAR_ERROR_OUT_OF_MEMORY, 'out of memory to copy the pivots')
            return
        end if
        j%indices_data = c_loc(j%indices(1))
        if (present(given)) j%indices = given
    end subroutine

    ! The same for the integer arrays of a batch. With `given`, C reads ipiv.
    subroutine require_batch(j, pivots, ipiv, given)
        type(job), intent(inout) :: j
        integer, intent(in), optional :: pivots(:), ipiv(:, :)
        logical, intent(in), optional :: given
        integer(c_int64_t) :: i, steps, total

        steps = merge(min(j%a%rows, j%a%cols), 0_c_int64_t, present(ipiv))
        total = (steps + merge(1, 0, present(pivots)))*j%a%count
        if (present(ipiv)) then
            call require(j, 'size(ipiv, 1)', size(ipiv, 1, c_int64_t), steps)
            call require(j, 'size(ipiv, 2)', size(ipiv, 2, c_int64_t), j%a%count)
        end if
        if (present(pivots)) call require(j, 'size(pivots)', size(pivots, 1, c_int64_t), j%a%count)
        call require_indices(j, '', total, total)
        if (.not. associated(j%indices)) return
        if (present(pivots)) j%pivots_data = c_loc(j%indices(steps*j%a%count + 1))
        do i = 1, merge(j%a%count, 0_c_int64_t, present(given))
            j%indices((i - 1)*steps + 1:i*steps) = ipiv(:, i)
        end do
    end subroutine

    ! Opens the sections. False if the job has failed, and the C function must not be called.
    logical function start(j)
        type(job), intent(inout) :: j

        start = j%status == ASHLAR_SUCCESS
        if (start) start = section_open(j%a)
        if (start) start = section_open(j%b)
        if (start) start = section_open(j%t)
        if (.not. start) call fail(j, ASHLAR_ERROR_OUT_OF_MEMORY, 'out of memory to copy a section')
    end function

    subroutine finish(j, status, pivot, indices)
        type(job), intent(inout) :: j
        integer, intent(out), optional :: status, pivot
        integer, intent(inout), optional :: indices(:)

        if (associated(j%indices)) then
            if (present(indices) .and. any(j%status == with_results)) indices = int(j%indices)
            deallocate (j%indices)
        end if
        call section_close(j%a, index(j%writes, 'a') > 0)
        call section_close(j%b, index(j%writes, 'b') > 0)
        call section_close(j%t, index(j%writes, 't') > 0)
        if (present(pivot)) pivot = int(j%pivot)
        call report(j%status, status)
    end subroutine

    subroutine finish_batch(j, status, pivots, ipiv)
        type(job), intent(inout) :: j
        integer, intent(out), optional :: status, pivots(:)
        integer, intent(inout), optional :: ipiv(:, :)
        integer(c_int64_t) :: i, steps

        if (present(pivots)) pivots = 0
        if (associated(j%indices) .and. any(j%status == with_results)) then
            steps = merge(min(j%a%rows, j%a%cols), 0_c_int64_t, present(ipiv))
            do i = 1, j%a%count
                if (present(ipiv)) ipiv(:, i) = int(j%indices((i - 1)*steps + 1:i*steps))
                if (present(pivots)) pivots(i) = int(j%indices(steps*j%a%count + i))
            end do
        end if
        call finish(j, status)
    end subroutine

    ! As with Fortran's own stat=, a failure that the caller did not ask about ends the program.
    subroutine report(result, status)
        integer(c_int), intent(in) :: result
        integer, intent(out), optional :: status
        character(:), allocatable :: cause

        if (present(status)) then
            status = result
        else if (result /= ASHLAR_SUCCESS) then
            call copy_text(c_last_error(), cause)
            write (error_unit, '(2a)') 'ashlar: ', cause
            flush (error_unit)
            error stop 1
        end if
    end subroutine

    ! A null pointer gives the empty string.
    subroutine copy_text(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)

        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [c_strlen(address)])
        text = transfer(letters, repeat(' ', size(letters)))
    end subroutine
end module
