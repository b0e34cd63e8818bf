    ! Contexts, options, and questions about the machine and the latest call.

    function ashlar_version() result(text)
        character(:), allocatable :: text

        call copy_text(c_version(), text)
    end function

    function ashlar_status_name(status) result(text)
        integer, intent(in) :: status
        character(:), allocatable :: text

        call copy_text(c_status_name(int(status, c_int)), text)
    end function

    function ashlar_status_message(status) result(text)
        integer, intent(in) :: status
        character(:), allocatable :: text

        call copy_text(c_status_message(int(status, c_int)), text)
    end function

    function ashlar_last_error() result(text)
        character(:), allocatable :: text

        call copy_text(c_last_error(), text)
    end function

    function ashlar_kernels_name(kernels) result(text)
        integer, intent(in) :: kernels
        character(:), allocatable :: text

        call copy_text(c_kernels_name(int(kernels, c_int)), text)
    end function

    subroutine ashlar_context_create(context, status)
        type(ashlar_context), intent(out) :: context
        integer, intent(out), optional :: status

        call report(c_context_create(context%handle), status)
    end subroutine

    subroutine ashlar_context_destroy(context)
        type(ashlar_context), intent(inout) :: context

        call c_context_destroy(context%handle)
        context = ashlar_context()
    end subroutine

    subroutine ashlar_context_release(context, status)
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call report(c_context_release(handle_of(context)), status)
    end subroutine

    subroutine set_option_32(option, value, context, status)
        integer, intent(in) :: option
        integer(c_int32_t), intent(in) :: value
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call set_option_64(option, int(value, c_int64_t), context, status)
    end subroutine

    subroutine set_option_64(option, value, context, status)
        integer, intent(in) :: option
        integer(c_int64_t), intent(in) :: value
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call report(c_set_option(handle_of(context), int(option, c_int), value), status)
    end subroutine

    subroutine set_option_text(option, value, context, status)
        integer, intent(in) :: option
        character(*), intent(in) :: value
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call report(c_set_option_text(handle_of(context), int(option, c_int), &
                                      trim(value)//c_null_char), status)
    end subroutine

    subroutine ashlar_get_option(option, value, context, status)
        integer, intent(in) :: option
        integer(c_int64_t), intent(out) :: value
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call report(c_get_option(handle_of(context), int(option, c_int), value), status)
    end subroutine

    subroutine ashlar_set_progress(callback, user, context, status)
        procedure(ashlar_progress_callback), optional :: callback
        type(c_ptr), intent(in), optional :: user
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status
        type(c_funptr) :: entry
        type(c_ptr) :: argument

        entry = c_null_funptr
        argument = c_null_ptr
        if (present(callback)) entry = c_funloc(callback)
        if (present(user)) argument = user
        call report(c_set_progress(handle_of(context), entry, argument), status)
    end subroutine

    subroutine ashlar_last_statistic(statistic, value, status)
        integer, intent(in) :: statistic
        integer(c_int64_t), intent(out) :: value
        integer, intent(out), optional :: status

        call report(c_last_statistic(int(statistic, c_int), value), status)
    end subroutine

    subroutine ashlar_set_profile(path, context, status)
        character(*), intent(in) :: path
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call report(c_set_profile(handle_of(context), trim(path)//c_null_char), status)
    end subroutine

    subroutine ashlar_set_trace(path, context, status)
        character(*), intent(in) :: path
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status

        call report(c_set_trace(handle_of(context), trim(path)//c_null_char), status)
    end subroutine

    subroutine ashlar_set_stream(stream, context, status)
        type(c_ptr), intent(in), optional :: stream
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status
        type(c_ptr) :: named

        named = c_null_ptr
        if (present(stream)) named = stream
        call report(c_set_stream(handle_of(context), named), status)
    end subroutine

    subroutine ashlar_context_faults(gpus, description, context, status)
        integer(c_int64_t), intent(out), optional :: gpus
        character(:), allocatable, intent(out), optional :: description
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status
        integer(c_int64_t) :: failed
        type(c_ptr) :: text

        failed = 0
        text = c_null_ptr
        call report(c_context_faults(handle_of(context), failed, text), status)
        if (present(gpus)) gpus = failed
        if (present(description)) call copy_text(text, description)
    end subroutine

    subroutine ashlar_profile_describe(description, context, status)
        character(:), allocatable, intent(out) :: description
        type(ashlar_context), intent(in), optional :: context
        integer, intent(out), optional :: status
        type(c_ptr) :: text

        text = c_null_ptr
        call report(c_profile_describe(handle_of(context), text), status)
        call copy_text(text, description)
    end subroutine

    subroutine ashlar_last_time(time, place, seconds, status)
        integer, intent(in) :: time, place
        real(c_double), intent(out), target :: seconds
        integer, intent(out), optional :: status

        call report(c_last_time(int(time, c_int), int(place, c_int64_t), c_loc(seconds)), status)
    end subroutine

    subroutine ashlar_blas_describe(description, status)
        character(:), allocatable, intent(out) :: description
        integer, intent(out), optional :: status
        type(c_ptr) :: text

        text = c_null_ptr
        call report(c_blas_describe(text), status)
        call copy_text(text, description)
    end subroutine

    ! A count of 0 is an answer, so it does not stop a caller who gave no status.
    subroutine ashlar_gpu_count(count, status)
        integer, intent(out) :: count
        integer, intent(out), optional :: status
        integer(c_int64_t) :: found
        integer(c_int) :: result

        found = 0
        result = c_gpu_count(found)
        count = int(found)
        if (present(status) .or. result /= ASHLAR_ERROR_DEVICE) call report(result, status)
    end subroutine

    subroutine ashlar_gpu_describe(gpu, name, memory_bytes, status)
        integer, intent(in) :: gpu
        character(:), allocatable, intent(out), optional :: name
        integer(c_int64_t), intent(out), optional :: memory_bytes
        integer, intent(out), optional :: status
        type(c_ptr) :: text
        integer(c_int64_t) :: bytes

        text = c_null_ptr
        bytes = 0
        call report(c_gpu_describe(int(gpu, c_int64_t), text, bytes), status)
        if (present(name)) call copy_text(text, name)
        if (present(memory_bytes)) memory_bytes = bytes
    end subroutine
