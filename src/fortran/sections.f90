! Turns any array section into the address, leading dimension and stride that C takes.
module ashlar_sections
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: section, section_at, section_repeated, section_open, section_close

    type :: section
        integer(c_int64_t) :: rows = 0, cols = 0
        integer(c_intptr_t) :: first = 0, bytes = 1 ! the address and the size of element (1, 1)
        integer(c_intptr_t) :: down = 0, across = 0 ! bytes to the next row and to the next column
        integer(c_int64_t) :: count = 1             ! of the matrices in a batch
        integer(c_intptr_t) :: along = 0            ! bytes to the next one
        type(c_ptr) :: data = c_null_ptr            ! with ld and stride, set by section_open
        integer(c_int64_t) :: ld = 1, stride = 0
        integer(c_int8_t), pointer :: copy(:) => null()
    end type

    interface
        type(c_ptr) function c_memcpy(to, from, bytes) bind(c, name='memcpy')
            import
            type(c_ptr), value :: to, from
            integer(c_size_t), value :: bytes
        end function
    end interface

contains

    ! `below` and `beside` are the neighbours of `first`, or `first` itself where it has none.
    type(section) function section_at(rows, cols, bits, first, below, beside) result(s)
        integer(c_int64_t), intent(in) :: rows, cols
        integer, intent(in) :: bits
        type(c_ptr), intent(in) :: first, below, beside

        s = section(rows, cols, transfer(first, 0_c_intptr_t), bits/8)
        s%down = merge(transfer(below, s%first) - s%first, s%bytes, rows > 1)
        s%across = merge(transfer(beside, s%first) - s%first, rows*s%bytes, cols > 1)
    end function

    ! A batch, from its first matrix and its second, or the first again where it has no other.
    type(section) function section_repeated(first, second, count) result(s)
        type(section), intent(in) :: first, second
        integer(c_int64_t), intent(in) :: count

        s = first
        s%count = count
        s%along = second%first - first%first
    end function

    ! False if the section needs a copy and there is no memory for one.
    logical function section_open(s) result(opened)
        type(section), intent(inout) :: s
        integer :: failed

        opened = .true.
        s%ld = max(s%rows, 1_c_int64_t)
        s%stride = s%rows*s%cols
        if (s%stride == 0 .or. s%count == 0) return
        if (s%down == s%bytes .and. all(mod([s%across, s%along], s%bytes) == 0) .and. &
            s%along >= 0 .and. &
            s%across/s%bytes >= s%rows .and. s%across/s%bytes <= huge(0_c_int32_t)) then
            s%data = transfer(s%first, s%data)
            s%ld = s%across/s%bytes
            s%stride = s%along/s%bytes
            return
        end if
        allocate (s%copy(s%stride*s%count*s%bytes), stat=failed)
        opened = failed == 0
        if (.not. opened) return
        s%data = c_loc(s%copy(1))
        call move(s, back=.false.)
    end function

    subroutine section_close(s, written)
        type(section), intent(inout) :: s
        logical, intent(in) :: written

        if (.not. associated(s%copy)) return
        if (written) call move(s, back=.true.)
        deallocate (s%copy)
    end subroutine

    subroutine move(s, back)
        type(section), intent(in) :: s
        logical, intent(in) :: back
        integer(c_int64_t) :: i, j, run
        integer(c_intptr_t) :: top
        type(c_ptr) :: original, copy

        run = merge(s%rows, 1_c_int64_t, s%down == s%bytes)
        do j = 0, s%cols*s%count - 1
            top = s%first + mod(j, s%cols)*s%across + j/s%cols*s%along
            do i = 0, s%rows - 1, run
                original = transfer(int(top + i*s%down, c_intptr_t), original)
                copy = c_loc(s%copy(1 + (i + j*s%rows)*s%bytes))
                copy = c_memcpy(merge(original, copy, back), merge(copy, original, back), &
                                int(run*s%bytes, c_size_t))
            end do
        end do
    end subroutine
end module
