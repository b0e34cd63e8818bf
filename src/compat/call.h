/* Takes one call of a drop-in's symbol to Ashlar or to the real library, and turns the outcome into
 * info. These are the unusual courses of a call; typed.h has the usual one. */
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
    int64_t rows, cols, ld;
    uint8_t element_bytes;
    char triangle;
};

enum { FEW_INDICES = 64 };

/* A routine's pivots or permutation. Ashlar is given a copy in its own integers. */
struct indices {
    const void *in; /* NULL unless it reads them */
    void *out;      /* NULL unless it writes them; 1, 2, 3, ... if there is no result */
    int64_t count;
    int64_t *copy; /* `few`, or on the heap */
    int64_t few[FEW_INDICES];
};

/* It points to its larger parts, since a compiler is slow to clear a struct of over 88 bytes. */
struct fortran_call {
    const char *symbol;
    void *info;                   /* NULL in BLAS */
    const void *const *arguments; /* NULL in CBLAS, which takes some by value */
    struct output *outputs;       /* two, which are filled with NaN if there is no result */
    struct indices *indices;
    bool illegal[MOST_ARGUMENTS + 1]; /* by position, from 1 */
    uint8_t argument_count;
    bool pass_on; /* to the real library, if there is one, without trying Ashlar */

    struct naming naming;
    bool is_timed;
    uint8_t attempts;
    uint8_t status; /* an ashlar_status */
    const void *caller;
    ashlar_context *context;
    union {
        ashlar_scratchpad *pad; /* in BLAS */
        int64_t pivot;          /* in LAPACK */
    };
};

/* For its initializer. */
#define ARGUMENTS(...)                          \
    .arguments = (const void *[]){__VA_ARGS__}, \
    .argument_count = sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *)
#define OUTPUTS(...) .outputs = ((struct output[2]){__VA_ARGS__})

/* The drop-in's context, if it has one and this thread's calls may take the usual course. */
ashlar_context *usual_context(void);

/* Sets info. False, after xerbla_ has been told of the first, if an argument is illegal. False too
 * if the call is a misfit, which is forwarded. */
bool accept_fully(struct fortran_call *call);

/* True while Ashlar is to be tried. Once it is false, the call is complete. */
bool dispatch_fully(struct fortran_call *call);

/* The part of that which each drop-in has its own of: lapack_dispatch.c sets the call's context,
 * and blas_dispatch.c its pad. */
bool next_attempt(struct fortran_call *call);

/* Of the caller's integers. */
INLINE void set_integer(void *array, int64_t k, bool is_wide, int64_t value)
{
    if (is_wide)
        ((int64_t *)array)[k] = value;
    else
        ((int *)array)[k] = (int)value;
}

INLINE void copy_in(struct indices *indices, bool is_wide)
{
    for (int64_t k = 0; indices->in && k < indices->count; k++)
        indices->copy[k] =
            is_wide ? ((const int64_t *)indices->in)[k] : ((const int *)indices->in)[k];
}

INLINE void copy_out(const struct indices *indices, bool is_wide)
{
    for (int64_t k = 0; indices->out && k < indices->count; k++)
        set_integer(indices->out, k, is_wide, indices->copy[k]);
}

/* Gives the call the drop-in's context. If it is not for Ashlar, forwards it and is false. */
bool begin_call(struct fortran_call *call);

/* To the real library. A call of CBLAS is only marked `pass_on`, for its own function to make. */
void forward(struct fortran_call *call);

/* The real library's routine for such a call. If there is none, it reports that and gives NULL. */
void *routine_to_forward_to(const struct fortran_call *call);

/* Reports the last error, and then `sequel`. */
void give_up(const struct fortran_call *call, const char *sequel);

void warn_of_variable(const char *message);

#endif
