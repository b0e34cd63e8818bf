! The C functions that have no precision.
module ashlar_bindings
    use, intrinsic :: iso_c_binding
    implicit none

    interface
        type(c_ptr) function c_version() bind(c, name='ashlar_version')
            import
        end function

        type(c_ptr) function c_status_name(status) bind(c, name='ashlar_status_name')
            import
            integer(c_int), value :: status
        end function

        type(c_ptr) function c_status_message(status) bind(c, name='ashlar_status_message')
            import
            integer(c_int), value :: status
        end function

        type(c_ptr) function c_last_error() bind(c, name='ashlar_last_error')
            import
        end function

        integer(c_int) function c_fortran_fail(status, message) &
                bind(c, name='ashlar_fortran_fail')
            import
            integer(c_int), value :: status
            character(kind=c_char), intent(in) :: message(*)
        end function

        integer(c_int) function c_context_create(context) bind(c, name='ashlar_context_create')
            import
            type(c_ptr), intent(inout) :: context
        end function

        subroutine c_context_destroy(context) bind(c, name='ashlar_context_destroy')
            import
            type(c_ptr), value :: context
        end subroutine

        integer(c_int) function c_context_release(context) bind(c, name='ashlar_context_release')
            import
            type(c_ptr), value :: context
        end function

        integer(c_int) function c_set_option(context, option, value) &
                bind(c, name='ashlar_set_option')
            import
            type(c_ptr), value :: context
            integer(c_int), value :: option
            integer(c_int64_t), value :: value
        end function

        integer(c_int) function c_set_option_text(context, option, text) &
                bind(c, name='ashlar_set_option_text')
            import
            type(c_ptr), value :: context
            integer(c_int), value :: option
            character(kind=c_char), intent(in) :: text(*)
        end function

        integer(c_int) function c_get_option(context, option, value) &
                bind(c, name='ashlar_get_option')
            import
            type(c_ptr), value :: context
            integer(c_int), value :: option
            integer(c_int64_t), intent(inout) :: value
        end function

        integer(c_int) function c_set_progress(context, callback, user) &
                bind(c, name='ashlar_set_progress')
            import
            type(c_ptr), value :: context, user
            type(c_funptr), value :: callback
        end function

        type(c_ptr) function c_kernels_name(kernels) bind(c, name='ashlar_kernels_name')
            import
            integer(c_int), value :: kernels
        end function

        integer(c_int) function c_blas_describe(description) bind(c, name='ashlar_blas_describe')
            import
            type(c_ptr), intent(inout) :: description
        end function

        integer(c_int) function c_gpu_count(count) bind(c, name='ashlar_gpu_count')
            import
            integer(c_int64_t), intent(inout) :: count
        end function

        integer(c_int) function c_gpu_describe(gpu, name, memory_bytes) &
                bind(c, name='ashlar_gpu_describe')
            import
            integer(c_int64_t), value :: gpu
            type(c_ptr), intent(inout) :: name
            integer(c_int64_t), intent(inout) :: memory_bytes
        end function

        integer(c_int) function c_last_statistic(statistic, value) &
                bind(c, name='ashlar_last_statistic')
            import
            integer(c_int), value :: statistic
            integer(c_int64_t), intent(inout) :: value
        end function

        integer(c_int) function c_set_profile(context, path) bind(c, name='ashlar_set_profile')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_set_trace(context, path) bind(c, name='ashlar_set_trace')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_set_stream(context, stream) bind(c, name='ashlar_set_stream')
            import
            type(c_ptr), value :: context, stream
        end function

        integer(c_int) function c_pinned_allocate(context, bytes, memory) &
                bind(c, name='ashlar_pinned_allocate')
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: bytes
            type(c_ptr), intent(inout) :: memory
        end function

        subroutine c_pinned_free(memory) bind(c, name='ashlar_pinned_free')
            import
            type(c_ptr), value :: memory
        end subroutine

        integer(c_int) function c_context_faults(context, gpus, description) &
                bind(c, name='ashlar_context_faults')
            import
            type(c_ptr), value :: context
            integer(c_int64_t), intent(inout) :: gpus
            type(c_ptr), intent(inout) :: description
        end function

        integer(c_int) function c_profile_describe(context, description) &
                bind(c, name='ashlar_profile_describe')
            import
            type(c_ptr), value :: context
            type(c_ptr), intent(inout) :: description
        end function

        integer(c_int) function c_last_time(time, place, seconds) bind(c, name='ashlar_last_time')
            import
            integer(c_int), value :: time
            integer(c_int64_t), value :: place
            real(c_double), intent(inout) :: seconds
        end function

        subroutine c_qr_destroy(qr) bind(c, name='ashlar_qr_destroy')
            import
            type(c_ptr), value :: qr
        end subroutine

        integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface
end module
