#include "compat/call.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "api/context.h"

static ashlar_context *context;

void warn_of_variable(const char *message)
{
    fprintf(stderr, "ashlar: warning: %s; using the default\n", message);
}

static void make_context(void)
{
    ashlar_private_context_create(&context, warn_of_variable);
}

static void set_info(const struct fortran_call *call, int info)
{
    if (call->info)
        *call->info = info;
}

bool accept_call(struct fortran_call *call)
{
    for (int position = 1; position < MOST_ARGUMENTS; position++) {
        if (call->illegal[position]) {
            set_info(call, -position);
            real_xerbla(call->symbol, position);
            return false;
        }
    }
    set_info(call, 0);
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
void give_up(const struct fortran_call *call, const char *sequel)
{
    char info[32] = "";
    if (call->info)
        snprintf(info, sizeof info, "info = %d and ", INFO_NO_RESULT);
    fprintf(stderr, "ashlar: error: %s; %s returns %sNaN; %s\n", ashlar_last_error(), call->symbol,
            info, sequel);
    fill_with_nan(&call->outputs[0]);
    fill_with_nan(&call->outputs[1]);
    set_info(call, INFO_NO_RESULT);
}

void forward(const struct fortran_call *call)
{
    if (!real_call(call->symbol, call->arguments))
        give_up(call, call->info ? "no other LAPACK was found" : "no other BLAS was found");
}

bool begin_call(struct fortran_call *call)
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
