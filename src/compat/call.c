#include "compat/call.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "api/context.h"
#include "base/stderr_line.h"
#include "kernels_cpu/lapack_library.h"

static _Atomic(ashlar_context *) context;

void warn_of_variable(const char *message)
{
    stderr_line("ashlar: warning: %s; using the default\n", message);
}

static void make_context(void)
{
    ashlar_context *made;
    ashlar_private_context_create(&made, warn_of_variable);
    context = made;
}

static void set_info(const struct fortran_call *call, int info)
{
    if (call->info)
        *call->info = info;
}

/* Set while a library with 64-bit integers makes a call, since its tail calls hide it. */
static _Thread_local void *const *wide_scope;

/* Until a call has gone to the real library, none can come from it. */
static atomic_bool has_forwarded;

ashlar_context *usual_context(const void *caller)
{
    bool is_inner = has_forwarded ? wide_scope || real_is_calling() : ashlar_private_inside();
    return !is_inner && is_known_narrow(caller) ? context : NULL;
}

/* The arguments as the real library takes them, which is about to be called. */
static const void *const *hand_over(const struct fortran_call *call,
                                    const void *arguments[MOST_ARGUMENTS])
{
    if (!has_forwarded)
        has_forwarded = true;
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        arguments[i] = i < call->argument_count ? call->arguments[i] : NULL;
    return arguments;
}

static void forward_wide(const struct fortran_call *call, void *scope)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&warned))
        stderr_line("ashlar: warning: this program's BLAS takes 64-bit integers (ILP64), and the "
                    "drop-in 32-bit ones; calls go to the program's own library\n");
    void *const *outer = wide_scope;
    wide_scope = &scope;
    const void *arguments[MOST_ARGUMENTS];
    bool called = real_call_in(scope, call->symbol, hand_over(call, arguments));
    wide_scope = outer;
    if (called)
        return;
    stderr_line("ashlar: error: no other library has %s\n", call->symbol);
    if (call->info)
        memcpy(call->info, &(int64_t){INFO_NO_RESULT}, sizeof(int64_t));
}

bool accept_call_from(struct fortran_call *call, const void *caller)
{
    void *scope = wide_scope ? *wide_scope : NULL;
    if ((call->wide = wide_scope || has_wide_integers(caller, &scope))) {
        forward_wide(call, scope);
        return false;
    }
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
    stderr_line("ashlar: error: %s; %s returns %sNaN; %s\n", ashlar_last_error(), call->symbol,
                info, sequel);
    fill_with_nan(&call->outputs[0]);
    fill_with_nan(&call->outputs[1]);
    for (int k = 0; call->indices && call->indices->out && k < call->indices->count; k++)
        call->indices->out[k] = k + 1;
    set_info(call, INFO_NO_RESULT);
}

void forward(const struct fortran_call *call)
{
    const void *arguments[MOST_ARGUMENTS];
    if (!real_call(call->symbol, hand_over(call, arguments)))
        give_up(call, call->info ? "no other LAPACK was found" : "no other BLAS was found");
}

bool begin_call(struct fortran_call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (call->pass_on) {
        call->context = NULL;
    } else if (!call->context && !real_is_calling()) {
        pthread_once(&once, make_context);
        call->context = context;
    }
    if (!call->context)
        forward(call);
    return call->context != NULL;
}
