! A failure with no status argument must end the program, even though the pivot is asked for.
program unchecked
    use ashlar
    implicit none
    real :: a(1, 1) = -1
    integer :: pivot

    call ashlar_potrf(a, pivot=pivot)
end program
