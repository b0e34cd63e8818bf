#include "compat/call.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/drop_ins.h"
#include "base/stderr_line.h"
#include "compat/tally.h"
#include "kernels_cpu/lapack_library.h"

/* The second stays NULL while calls are counted. */
static _Atomic(ashlar_context *) context, usual;

void warn_of_variable(const char *message)
{
    stderr_line("ashlar: warning: %s; using the default\n", message);
}

static void start(void)
{
    context = ashlar_private_drop_in_context(warn_of_variable);
    if (!tally_is_kept())
        usual = context;
}

/* threadpoolctl limits the wheels' OpenBLAS libraries all alike, so the drop-in follows the first
 * that calls it. Those never report more than 64 threads, so that number is no limit. */
static int (*_Atomic wheel_threads)(void);
enum { MOST_WHEEL_THREADS = 64 };

static void find_wheel(const struct fortran_call *call)
{
    static atomic_flag has_looked = ATOMIC_FLAG_INIT;
    if (strstr(call->symbol, "scipy_") != call->symbol || atomic_flag_test_and_set(&has_looked) ||
        getenv("ASHLAR_NUM_THREADS"))
        return;
    int (*found)(void);
    *(void **)&found = real_routine(call->naming.is_wide ? "scipy_openblas_get_num_threads64_"
                                                         : "scipy_openblas_get_num_threads",
                                    call->naming, call->caller);
    wheel_threads = found;
}

static inline void follow_wheel(void)
{
    if (!wheel_threads)
        return;
    int threads = wheel_threads();
    ashlar_private_drop_in_limit(threads < MOST_WHEEL_THREADS ? threads : INT_MAX);
}

static void set_info(const struct fortran_call *call, int info)
{
    if (call->info)
        set_integer(call->info, 0, call->naming.is_wide, info);
}

/* Set while a misfit's library makes its call, since that library's tail calls hide it. */
static _Thread_local const void *misfit;

/* Until a call has gone to the real library, none can come from it. */
static atomic_bool has_forwarded;

ashlar_context *usual_context(void)
{
    if (has_forwarded ? real_is_calling() : ashlar_private_inside())
        return NULL;
    follow_wheel();
    return usual;
}

static void *real_routine_for(const struct fortran_call *call)
{
    return real_routine(call->symbol, call->naming, call->caller);
}

static void forward_misfit(struct fortran_call *call)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    bool is_wide = call->naming.is_wide = !call->naming.is_wide;
    if (!ashlar_private_inside() && !atomic_flag_test_and_set(&warned))
        stderr_line("ashlar: warning: this program's BLAS takes %d-bit integers, and the drop-in "
                    "%d-bit ones; calls go to the program's own library. libashlar_lapack%s.so "
                    "serves such a program\n",
                    is_wide ? 64 : 32, is_wide ? 32 : 64, is_wide ? "64" : "");
    const void *outer = misfit;
    misfit = call->caller = outer ? outer : call->caller;
    forward(call);
    misfit = outer;
}

bool accept_fully(struct fortran_call *call)
{
    struct naming *naming = &call->naming;
    naming->is_misfit = !naming->is_renamed && (misfit || is_misfit(call->caller, naming->is_wide));
    if (naming->is_misfit) {
        forward_misfit(call);
        return false;
    }
    for (int position = 1; position < MOST_ARGUMENTS; position++) {
        if (call->illegal[position]) {
            set_info(call, -position);
            real_xerbla(call->symbol, *naming, call->caller, position);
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
    for (int64_t k = 0; call->indices && call->indices->out && k < call->indices->count; k++)
        set_integer(call->indices->out, k, call->naming.is_wide, k + 1);
    set_info(call, INFO_NO_RESULT);
}

/* The sizes of a misfit, and those that CBLAS was refused for, say nothing of the arrays. */
void *routine_to_forward_to(const struct fortran_call *call)
{
    void *routine = real_routine_for(call);
    if (routine)
        return routine;
    if (call->naming.is_misfit || (!call->arguments && call->status == ASHLAR_ERROR_ARGUMENT)) {
        stderr_line("ashlar: error: a call of %s was refused, and no other library has it\n",
                    call->symbol);
        set_info(call, INFO_NO_RESULT);
    } else {
        give_up(call, call->info ? "no other LAPACK was found" : "no other BLAS was found");
    }
    return NULL;
}

void forward(struct fortran_call *call)
{
    if (!real_is_calling())
        tally_passed_on(call->symbol);
    if (!has_forwarded)
        has_forwarded = true;
    call->is_timed = false;
    call->pass_on = true;
    void *routine = call->arguments ? routine_to_forward_to(call) : NULL;
    if (routine)
        real_call(routine, call->arguments, call->argument_count);
}

bool begin_call(struct fortran_call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (real_is_calling() || (call->pass_on && real_routine_for(call))) {
        call->context = NULL;
    } else if (!call->context) {
        pthread_once(&once, start);
        if ((call->context = context))
            find_wheel(call);
        follow_wheel();
        call->is_timed = tally_begin();
    }
    if (!call->context)
        forward(call);
    return call->context != NULL;
}

bool dispatch_fully(struct fortran_call *call)
{
    bool goes_on = next_attempt(call);
    if (!goes_on && call->is_timed)
        tally_end(call->symbol);
    return goes_on;
}
