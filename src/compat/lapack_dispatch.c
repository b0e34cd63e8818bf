#include "compat/call.h"

#include <stdatomic.h>
#include <stdlib.h>

/* One with each of the two variables that a call can find to be bad, and one without them. */
enum { MOST_ATTEMPTS = 3 };

static void use_default(ashlar_context *context, ashlar_option option, atomic_flag *warned)
{
    if (!atomic_flag_test_and_set(warned))
        warn_of_variable(ashlar_last_error());
    ashlar_set_option(context, option, ASHLAR_AUTO);
}

static bool has_native_kernels(ashlar_context *context)
{
    int64_t kernels;
    return !ashlar_get_option(context, ASHLAR_OPTION_KERNELS, &kernels) &&
           kernels != ASHLAR_KERNELS_BLAS;
}

/* Completes the call, unless Ashlar is to be tried again. */
static bool must_try_again(struct fortran_call *call)
{
    static atomic_flag warned_of_gpus = ATOMIC_FLAG_INIT, warned_of_blas = ATOMIC_FLAG_INIT;
    switch (call->status) {
    case ASHLAR_SUCCESS:
    case ASHLAR_ERROR_NOT_POSITIVE_DEFINITE:
    case ASHLAR_ERROR_RANK_DEFICIENT:
        set_integer(call->info, 0, call->naming.is_wide, call->pivot);
        if (call->indices)
            copy_out(call->indices, call->naming.is_wide);
        return false;
    case ASHLAR_ERROR_DEVICE:
    case ASHLAR_ERROR_CANCELLED:
        give_up(call, "later calls run on the host");
        ashlar_set_option(call->context, ASHLAR_OPTION_GPUS, 0);
        return false;
    case ASHLAR_ERROR_SETTING: /* the list of GPUs, which is checked only when CUDA starts */
        use_default(call->context, ASHLAR_OPTION_GPUS, &warned_of_gpus);
        if (call->attempts <= MOST_ATTEMPTS)
            return true;
        break;
    case ASHLAR_ERROR_BLAS:
        use_default(call->context, ASHLAR_OPTION_KERNELS, &warned_of_blas);
        if (call->attempts <= MOST_ATTEMPTS && has_native_kernels(call->context))
            return true;
        break;
    default: /* the inputs are as they were */
        break;
    }
    forward(call);
    return false;
}

bool next_attempt(struct fortran_call *call)
{
    struct indices *indices = call->indices;
    if (call->attempts == 0 && indices) {
        if (indices->count > FEW_INDICES)
            indices->copy = malloc(indices->count * sizeof *indices->copy);
        if (indices->copy)
            copy_in(indices, call->naming.is_wide);
        else
            call->pass_on = true;
    }
    bool goes_on = call->attempts++ == 0 ? begin_call(call) : must_try_again(call);
    if (!goes_on && indices && indices->copy != indices->few)
        free(indices->copy);
    return goes_on;
}
