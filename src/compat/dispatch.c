#include "compat/dispatch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "api/context.h"

/* One with each of the two variables that a call can find to be bad, and one without them. */
enum { MOST_ATTEMPTS = 3 };

static ashlar_context *context;

static void warn_of_variable(const char *message)
{
    fprintf(stderr, "ashlar: warning: %s; using the default\n", message);
}

static void make_context(void)
{
    ashlar_private_context_create(&context, warn_of_variable);
}

static void use_default(ashlar_option option, atomic_flag *warned)
{
    if (!atomic_flag_test_and_set(warned))
        warn_of_variable(ashlar_last_error());
    ashlar_set_option(context, option, ASHLAR_AUTO);
}

static bool has_native_kernels(void)
{
    int64_t kernels;
    return !ashlar_get_option(context, ASHLAR_OPTION_KERNELS, &kernels) &&
           kernels != ASHLAR_KERNELS_BLAS;
}

bool accept_call(struct lapack_call *call)
{
    for (int position = 1; position < MOST_ARGUMENTS; position++) {
        if (call->illegal[position]) {
            *call->info = -position;
            real_xerbla(call->symbol, position);
            return false;
        }
    }
    *call->info = 0;
    return true;
}

/* All bits set is a NaN in every precision. */
static void fill_with_nan(const struct output *out)
{
    for (size_t j = 0; j < (size_t)out->cols; j++) {
        size_t first = out->triangle == 'L' ? j : 0;
        size_t end = out->triangle == 'U' ? j + 1 : (size_t)out->rows;
        if (out->data)
            memset((char *)out->data + (first + j * out->ld) * out->element_bytes, 0xff,
                   (end - first) * out->element_bytes);
    }
}

/* Many callers ignore info, LAPACK's own drivers among them, so the arrays must tell too. */
static void give_up(const struct lapack_call *call, const char *sequel)
{
    fprintf(stderr, "ashlar: error: %s; %s returns info = %d and NaN; %s\n", ashlar_last_error(),
            call->symbol, INFO_NO_RESULT, sequel);
    fill_with_nan(&call->outputs[0]);
    fill_with_nan(&call->outputs[1]);
    *call->info = INFO_NO_RESULT;
}

static void forward(const struct lapack_call *call)
{
    if (!real_call(call->symbol, call->arguments))
        give_up(call, "no other LAPACK was found");
}

static bool begin(struct lapack_call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!real_is_calling() && !call->pass_on) {
        pthread_once(&once, make_context);
        call->context = context;
    }
    if (!call->context)
        forward(call);
    return call->context != NULL;
}

bool dispatch(struct lapack_call *call)
{
    static atomic_flag warned_of_gpus = ATOMIC_FLAG_INIT, warned_of_blas = ATOMIC_FLAG_INIT;
    if (call->attempts++ == 0)
        return begin(call);
    switch (call->status) {
    case ASHLAR_SUCCESS:
    case ASHLAR_ERROR_NOT_POSITIVE_DEFINITE:
    case ASHLAR_ERROR_RANK_DEFICIENT:
        *call->info = (int)call->pivot;
        return false;
    case ASHLAR_ERROR_DEVICE:
    case ASHLAR_ERROR_CANCELLED:
        give_up(call, "later calls run on the host");
        ashlar_set_option(context, ASHLAR_OPTION_GPUS, 0);
        return false;
    case ASHLAR_ERROR_SETTING: /* the list of GPUs, which is checked only when CUDA starts */
        use_default(ASHLAR_OPTION_GPUS, &warned_of_gpus);
        if (call->attempts <= MOST_ATTEMPTS)
            return true;
        break;
    case ASHLAR_ERROR_BLAS: /* beside an ILP64 BLAS the real library is unsafe too */
        use_default(ASHLAR_OPTION_KERNELS, &warned_of_blas);
        if (call->attempts <= MOST_ATTEMPTS && has_native_kernels())
            return true;
        break;
    default: /* the inputs are as they were */
        break;
    }
    forward(call);
    return false;
}
