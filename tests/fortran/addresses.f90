! Which sections reach C with no copy. This program's ashlar_dposv and ashlar_dpotrf_batch take the
! library's place.
module spy
    use, intrinsic :: iso_c_binding
    implicit none
    type(c_ptr) :: seen_a, seen_b
    integer(c_int64_t) :: seen_lda, seen_ldb, seen_stride

contains

    integer(c_int) function dposv(context, layout, uplo, n, nrhs, a, lda, b, ldb, pivot) &
            bind(c, name='ashlar_dposv')
        type(c_ptr), value :: context, a, b, pivot
        integer(c_int), value :: layout
        integer(c_signed_char), value :: uplo
        integer(c_int64_t), value :: n, nrhs, lda, ldb

        seen_a = a
        seen_b = b
        seen_lda = lda
        seen_ldb = ldb
        dposv = merge(0, 1, .not. c_associated(context) .and. layout == 102 .and. &
                      uplo == iachar('L') .and. n == 4 .and. nrhs > 0 .and. c_associated(pivot))
    end function

    integer(c_int) function dpotrf_batch(context, layout, uplo, n, a, lda, stride, count, pivots) &
            bind(c, name='ashlar_dpotrf_batch')
        type(c_ptr), value :: context, a, pivots
        integer(c_int), value :: layout
        integer(c_signed_char), value :: uplo
        integer(c_int64_t), value :: n, lda, stride, count

        seen_a = a
        seen_lda = lda
        seen_stride = stride
        dpotrf_batch = merge(0, 1, .not. (c_associated(context) .or. c_associated(pivots)) .and. &
                             layout == 102 .and. uplo == iachar('L') .and. n == 4 .and. count == 3)
    end function
end module

program addresses
    use checks
    use spy
    implicit none
    real(c_double), target :: a(10, 12), b(9, 6), many(5, 6, 7)

    a = 0
    b = 0
    call ashlar_posv(a(1:4, 1:4), b(1:4, :))
    call check(c_associated(seen_a, c_loc(a(1, 1))) .and. seen_lda == 10, 'a leading block')
    call check(c_associated(seen_b, c_loc(b(1, 1))) .and. seen_ldb == 9, 'leading rows')

    call ashlar_posv(a(3:6, 2:11:3), b(2:5, 4))
    call check(c_associated(seen_a, c_loc(a(3, 2))) .and. seen_lda == 30, 'every third column')
    call check(c_associated(seen_b, c_loc(b(2, 4))) .and. seen_ldb == 4, 'part of a column')

    call pass_on(a(5:8, 5:8), b(3:6, 2:3))
    call check(c_associated(seen_a, c_loc(a(5, 5))) .and. seen_lda == 10, 'an assumed-shape dummy')

    call ashlar_posv(a(1:8:2, 1:4), b(1, 1:4))
    call check(.not. c_associated(seen_a, c_loc(a(1, 1))) .and. seen_lda == 4, 'strided rows copy')
    call check(.not. c_associated(seen_b, c_loc(b(1, 1))), 'a row is copied')

    call ashlar_potrf_batch(many(2:, :4, 2::2))
    call check(c_associated(seen_a, c_loc(many(2, 1, 2))) .and. seen_lda == 5 .and. &
               seen_stride == 60, 'blocks of every second matrix')

contains

    subroutine pass_on(a, b)
        real(c_double), intent(inout) :: a(:, :), b(:, :)

        call ashlar_posv(a, b)
    end subroutine
end program
