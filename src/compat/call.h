/* Takes one call of a Fortran symbol to Ashlar or to the real library, and turns the outcome into
 * info.
 *
 *     while (is_for_ashlar(&call))
 *         call.status = ashlar_routine(call.context, ..., &call.pivot);
 */
#ifndef ASHLAR_COMPAT_CALL_H
#define ASHLAR_COMPAT_CALL_H

#include <ashlar/scratchpad.h>
#include <stddef.h>

#include "base/view.h"
#include "compat/real_library.h"

/* Info when there is no result. It is neither a pivot, an argument nor one of LAPACKE's codes. */
enum { INFO_NO_RESULT = -1100 };

/* An array that a routine writes: all of it, or the triangle 'L' or 'U'. */
struct output {
    void *data;
    size_t element_bytes;
    int rows, cols, ld;
    char triangle;
};

enum { FEW_INDICES = 64 };

/* A routine's pivots or permutation. Ashlar is given a copy in its own integers. */
struct indices {
    const int *in; /* NULL unless it reads them */
    int *out;      /* NULL unless it writes them; 1, 2, 3, ... if there is no result */
    int count;
    int64_t *copy; /* `few`, or on the heap */
    int64_t few[FEW_INDICES];
};

/* It points to its larger parts, since a compiler is slow to clear a struct of over 88 bytes. */
struct fortran_call {
    const char *symbol;
    int *info; /* NULL in BLAS */
    const void *const *arguments;
    struct output *outputs; /* two, which are filled with NaN if there is no result */
    struct indices *indices;
    bool illegal[MOST_ARGUMENTS + 1]; /* by position, from 1 */
    uint8_t argument_count;
    bool pass_on; /* to the real library, without trying Ashlar */

    bool wide; /* its integers have 64 bits */
    uint8_t attempts;
    ashlar_status status;
    ashlar_context *context;
    ashlar_scratchpad *pad;
    int64_t pivot;
};

/* For its initializer. */
#define ARGUMENTS(...)                          \
    .arguments = (const void *[]){__VA_ARGS__}, \
    .argument_count = sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *)
#define OUTPUTS(...) .outputs = ((struct output[2]){__VA_ARGS__})

/* The drop-in's context, if it has one and a legal call from there is known to be for Ashlar. */
ashlar_context *usual_context(const void *caller);

/* Sets info. False, after xerbla_ has been told of the first, if an argument is illegal. False too
 * if the caller has 64-bit integers, and then its own library has made the call. */
bool accept_call_from(struct fortran_call *call, const void *caller);

/* For a function between a Fortran symbol and accept_call, so that the caller is the program. */
#define PART_OF_ITS_CALLER __attribute__((always_inline)) inline

static PART_OF_ITS_CALLER bool accept_call(struct fortran_call *call)
{
    const void *caller = __builtin_return_address(0);
    bool is_legal = true;
#pragma GCC unroll 16
    for (int position = 1; position <= MOST_ARGUMENTS; position++)
        is_legal &= !call->illegal[position];
    if (!USUALLY(is_legal && (call->context = usual_context(caller))))
        return accept_call_from(call, caller);
    if (call->info)
        *call->info = 0;
    return true;
}

/* True while Ashlar is to be tried. Once it is false, the call is complete. Each drop-in has its
 * own: lapack_dispatch.c sets the call's context, and blas_dispatch.c its pad. */
bool dispatch_fully(struct fortran_call *call);

static inline void widen(struct indices *indices)
{
    for (int k = 0; indices->in && k < indices->count; k++)
        indices->copy[k] = indices->in[k];
}

static inline void narrow(const struct indices *indices)
{
    for (int k = 0; indices->out && k < indices->count; k++)
        indices->out[k] = (int)indices->copy[k];
}

/* The same, with the usual course of a small call of LAPACK made here. */
INLINE bool dispatch(struct fortran_call *call)
{
    struct indices *indices = call->indices;
    if (!USUALLY(call->info && call->context && !call->pass_on && !call->status) ||
        (indices && indices->count > FEW_INDICES))
        return dispatch_fully(call);
    if (call->attempts++ == 0) {
        if (indices)
            widen(indices);
        return true;
    }
    if (indices)
        narrow(indices);
    *call->info = (int)call->pivot;
    return false;
}

/* The same, for a call that has not been accepted yet. */
static PART_OF_ITS_CALLER bool is_for_ashlar(struct fortran_call *call)
{
    return (call->attempts > 0 || accept_call(call)) && dispatch(call);
}

/* Gives the call the drop-in's context. If it is not for Ashlar, forwards it and is false. */
bool begin_call(struct fortran_call *call);

/* To the real library. */
void forward(const struct fortran_call *call);

/* Reports the last error, and then `sequel`. */
void give_up(const struct fortran_call *call, const char *sequel);

void warn_of_variable(const char *message);

#endif
