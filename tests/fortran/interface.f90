! Shape errors, empty arrays, mixed precision, contexts, options, progress and the queries.
module progress
    use, intrinsic :: iso_c_binding
    implicit none

contains

    integer(c_int) function cancel(user, fraction) bind(c)
        type(c_ptr), value :: user
        real(c_double), value :: fraction
        real(c_double), pointer :: seen

        call c_f_pointer(user, seen)
        seen = fraction
        cancel = 1
    end function
end module

program interface
    use checks
    use progress
    implicit none
    real(c_double) :: a(4, 4), b(5, 2), x(5, 2), logdet
    integer :: status

    call shapes_must_agree()
    call pivots_must_fit()
    call factors_must_match()
    call empty_arrays_are_legal()
    call mixed_precision_refines()
    call options_belong_to_a_context()
    call progress_cancels()
    call queries_give_text()
    call pinned_arrays_are_ordinary_ones()

contains

    subroutine reset()
        a = reshape([4, 1, 0, 0, 1, 4, 1, 0, 0, 1, 4, 1, 0, 0, 1, 4], shape(a))
        b = 1
    end subroutine

    subroutine pinned_arrays_are_ordinary_ones()
        real(c_double), pointer, contiguous :: matrix(:, :)
        complex(c_float_complex), pointer, contiguous :: vector(:)
        character(:), allocatable :: description
        integer(c_int64_t) :: failed

        call reset()
        call ashlar_pinned_allocate(matrix, [4, 4])
        matrix = a
        call ashlar_potrf(matrix)
        call ashlar_potrf(a)
        call check(maxval(abs(matrix - a)) <= 0, 'a pinned matrix has the same factor')
        call ashlar_pinned_free(matrix)
        call check(.not. associated(matrix), 'a freed pointer is null')
        call ashlar_pinned_allocate(vector, [1000])
        vector = 1
        call check(size(vector) == 1000, 'a pinned vector has its size')
        call ashlar_pinned_free(vector)
        call ashlar_pinned_allocate(matrix, [4, 0], status=status)
        call check_refused(status, 'extents must be positive')
        call ashlar_pinned_allocate(matrix, [huge(0), huge(0)], status=status)
        call check(status == ASHLAR_ERROR_OUT_OF_MEMORY .and. .not. associated(matrix), 'too large')
        call ashlar_context_faults(failed, description)
        call check(failed == 0 .and. len(description) == 0, 'no GPU has failed')
    end subroutine

    subroutine shapes_must_agree()
        call reset()
        call ashlar_potrf(a(:, :3), status=status)
        call check_refused(status, 'potrf: size(a, 2) is 3, but must be 4')
        call ashlar_potri(a(:3, :), status=status)
        call check_refused(status, 'potri: size(a, 2) is 4, but must be 3')
        call ashlar_pologdet(a(:, :3), logdet, status=status)
        call check_refused(status, 'pologdet: size(a, 2) is 3, but must be 4')
        call ashlar_posv(a, b, status=status)
        call check_refused(status, 'posv: size(b, 1) is 5, but must be 4')
        call ashlar_potrs(a, b(:3, 1), status=status)
        call check_refused(status, 'potrs: size(b, 1) is 3, but must be 4')
        call ashlar_trtrs(a, b, status=status)
        call check_refused(status, 'trtrs: size(b, 1) is 5, but must be 4')
        call ashlar_mixed_posv(a, b(:4, :), x(:4, :1), status=status)
        call check_refused(status, 'mixed_posv: size(x, 2) is 1, but must be 2')
        call ashlar_gels(a(:2, :), b(:2, :), status=status)
        call check_refused(status, 'gels: size(b, 1) is 2, but must be 4')
        call ashlar_geqrf(a, x(:3, 1), status=status)
        call check_refused(status, 'geqrf: size(tau) is 3, but must be 4')
        call ashlar_ormqr(a, x(:4, 1), b, side='r', status=status)
        call check_refused(status, 'ormqr: size(c, 2) is 2, but must be 4')
        call ashlar_ormqr(a(:, :2), x(:3, 1), b(:4, :), status=status)
        call check_refused(status, 'ormqr: size(a, 2) is 2, but must be 3')
        call ashlar_poupdate(a, b, status=status)
        call check_refused(status, 'poupdate: size(v, 1) is 5, but must be 4')
        call ashlar_poappend(a, 5, status=status)
        call check_refused(status, 'poappend: k must be from 0 to size(a, 1)')
        call ashlar_gecon(a(:, :3), a(1, 1), logdet, status=status)
        call check_refused(status, 'gecon: size(a, 2) is 3, but must be 4')
        call ashlar_potrf(a, '', status=status)
        call check_refused(status, "dpotrf: uplo is ' ', but must be one of the letters LU")
        call check(abs(sum(a) - 22) + sum(abs(b - 1)) <= 0, 'a refused call writes nothing')
    end subroutine

    subroutine pivots_must_fit()
        integer :: p(5), rank
        real(c_double) :: sign

        call reset()
        call ashlar_getrf(a(:, :3), p(:4), status=status)
        call check_refused(status, 'getrf: size(ipiv) is 4, but must be 3')
        call ashlar_gesv(a, p(:3), b(:4, :), status=status)
        call check_refused(status, 'gesv: size(ipiv) is 3, but must be 4')
        call ashlar_pstrf(a, p, rank, status=status)
        call check_refused(status, 'pstrf: size(piv) is 5, but must be 4')
        p = [1, 2, 3, 9, 0]
        call ashlar_getrs(a, p, b(:4, 1), status=status)
        call check_refused(status, 'getrs: size(ipiv) is 5, but must be 4')
        call ashlar_gelogdet(a, p(:3), logdet, sign, status=status)
        call check_refused(status, 'gelogdet: size(ipiv) is 3, but must be 4')
        call ashlar_geqp3(a(:2, :), p(:2), x(:2, 1), status=status)
        call check_refused(status, 'geqp3: size(jpvt) is 2, but must be 4')
        call ashlar_gelsy(a, b, p(:4), epsilon(a), rank, status=status)
        call check_refused(status, 'gelsy: size(b, 1) is 5, but must be 4')
        call ashlar_getri(a, p(:4), status=status)
        call check_refused(status, "dgetri: ipiv[3] is 9, but getrf's is from 4 to 4")
        call check(abs(sum(a) - 22) + sum(abs(b - 1)) <= 0 .and. all(p == [1, 2, 3, 9, 0]), &
                   'a call with bad pivots writes nothing')
    end subroutine

    subroutine factors_must_match()
        type(ashlar_qr) :: qr

        call ashlar_qr_factor(a, qr, tree=9, status=status)
        call check_refused(status, 'dqr_factor: tree is 9, which names no tree')
        call ashlar_qr_factor(a, qr)
        call ashlar_qr_solve(a(:, :3), qr, b(:4, :), status=status)
        call check_refused(status, 'qr_solve: size(a, 2) is 3, but must be 4')
        call ashlar_qr_apply(a, qr, b, status=status)
        call check_refused(status, 'qr_apply: size(c, 1) is 5, but must be 4')
        call ashlar_qr_form(a, qr, b, status=status)
        call check_refused(status, 'qr_form: size(q, 1) is 5, but must be 4')
        call ashlar_qr_destroy(qr)
        call ashlar_qr_solve(a, qr, b(:4, :), status=status)
        call check_refused(status, 'qr_solve: qr holds no factors')
    end subroutine

    subroutine empty_arrays_are_legal()
        integer :: p(4), rank

        call reset()
        call ashlar_gesv(a(:0, :0), p(:0), b(:0, 1))
        call ashlar_getrf(a(:, :0), p(:0))
        call ashlar_pstrf(a(:0, :0), p(:0), rank)
        call check(rank == 0, 'an empty matrix has rank 0')
        call ashlar_posv(a(:0, :0), b(:0, 1))
        call ashlar_posv(a, b(:4, :0))
        call ashlar_geqrf(a(:, :0), b(:0, 1))
        call ashlar_pologdet(a(:0, :0), logdet)
        call check(abs(logdet) <= 0, 'an empty determinant is 1')
    end subroutine

    subroutine mixed_precision_refines()
        complex(c_double_complex) :: za(4, 4), zb(4), zx(8)
        real(c_double), parameter :: bound = 30*4*epsilon(bound)
        integer :: iterations

        call reset()
        call ashlar_mixed_posv(a, b(:4, :), x(4:1:-1, :), iterations=iterations)
        call check(all(abs(matmul(a, x(4:1:-1, :)) - 1) < bound), 'dsposv solves')
        call check(iterations > 0, 'dsposv refines')
        za = a*1e60_c_double
        zb = [(1, 2), (3, 4), (5, 6), (7, 8)]*1e59_c_double
        call ashlar_mixed_posv(za, zb, zx(::2), 'U', iterations)
        call check(all(abs(matmul(a, zx(::2)) - zb/1e60_c_double) < bound), 'zcposv solves')
        call check(iterations == -2, 'zcposv says why it fell back')
    end subroutine

    subroutine options_belong_to_a_context()
        type(ashlar_context) :: context
        integer(c_int64_t) :: value

        call ashlar_context_create(context)
        call ashlar_set_option(ASHLAR_OPTION_GPU_MEMORY, '8G  ', context)
        call ashlar_get_option(ASHLAR_OPTION_GPU_MEMORY, value, context)
        call check(value == 2_c_int64_t**33, 'an option is set from padded text')
        call ashlar_set_option(ASHLAR_OPTION_GPU_MEMORY, 2*value, context)
        call ashlar_get_option(ASHLAR_OPTION_GPU_MEMORY, value, context)
        call check(value == 2_c_int64_t**34, 'an option keeps 64 bits')
        call ashlar_get_option(ASHLAR_OPTION_GPU_MEMORY, value)
        call check(value == ASHLAR_AUTO, 'the default context is another')
        call ashlar_set_option(ASHLAR_OPTION_TILE, 0, context, status)
        call check(status == ASHLAR_ERROR_SETTING, 'a bad value is refused')
        call ashlar_set_option(ASHLAR_OPTION_TILE, 2, context)
        call reset()
        call ashlar_potrf(a, context=context)
        call ashlar_last_statistic(ASHLAR_STATISTIC_TILE, value)
        call check(value == 2, 'a routine uses its context')
        call timing_and_paths(context)
        call ashlar_context_release(context)
        call ashlar_context_destroy(context)
        call check(.not. c_associated(context%handle), 'a destroyed context is null')
    end subroutine

    subroutine timing_and_paths(context)
        type(ashlar_context), intent(in) :: context
        character(:), allocatable :: description
        double precision :: wall, kernels
        integer :: code

        call ashlar_set_profile('absent.json  ', context)
        call ashlar_profile_describe(description, context)
        call check(index(description, 'none: absent.json is ignored') == 1, 'a profile is described')
        call ashlar_set_trace('absent/trace.json', context, code)
        call check(code == ASHLAR_ERROR_SETTING, 'a bad trace path is refused')
        call ashlar_set_trace('/dev/null', context)
        call reset()
        call ashlar_potrf(a, context=context)
        call ashlar_last_time(ASHLAR_TIME_WALL, ASHLAR_HOST, wall)
        call ashlar_last_time(ASHLAR_TIME_BUSIEST, ASHLAR_HOST, kernels)
        call check(kernels > 0 .and. kernels <= wall, 'a traced call is timed')
    end subroutine

    subroutine progress_cancels()
        real(c_double), target :: seen

        seen = -1
        call ashlar_set_option(ASHLAR_OPTION_TILE, 1)
        call ashlar_set_progress(cancel, c_loc(seen))
        call reset()
        call ashlar_potrf(a, status=status)
        call check(status == ASHLAR_ERROR_CANCELLED .and. seen >= 0, 'the callback cancels')
        call ashlar_set_progress()
        call reset()
        call ashlar_potrf(a)
    end subroutine

    subroutine queries_give_text()
        character(:), allocatable :: text
        character(20) :: version
        integer :: count

        write (version, '(i0, 2(".", i0))') &
            ASHLAR_VERSION_MAJOR, ASHLAR_VERSION_MINOR, ASHLAR_VERSION_PATCH
        call check(ashlar_version() == version, 'version')
        call check(ashlar_status_name(ASHLAR_ERROR_BLAS) == 'ASHLAR_ERROR_BLAS', 'status_name')
        call check(ashlar_status_message(ASHLAR_SUCCESS) == 'success', 'status_message')
        call check(ashlar_kernels_name(ASHLAR_KERNELS_AVX2) == 'avx2', 'kernels_name')
        call check(len(ashlar_kernels_name(99)) == 0, 'an unknown kernel set has no name')
        call ashlar_blas_describe(text)
        call check(len(text) > 0, 'blas_describe')
        call ashlar_gpu_count(count)
        call ashlar_gpu_count(count, status)
        call check(status == merge(ASHLAR_SUCCESS, ASHLAR_ERROR_DEVICE, count > 0), 'gpu_count')
        call ashlar_gpu_describe(0, text, status=status)
        call check((status == ASHLAR_SUCCESS .and. len(text) > 0) .eqv. count > 0, 'gpu_describe')
    end subroutine
end program
