/* What the drop-ins' routines are written with. They are compiled once for each precision and for
 * each naming in CMakeLists.txt. */
#ifndef ASHLAR_COMPAT_TYPED_H
#define ASHLAR_COMPAT_TYPED_H

#include "base/checks.h"
#include "compat/call.h"
#include "kernels_cpu/precision.h"

#define IS_WIDE (INTEGER_BITS == 64)
#if IS_WIDE
typedef int64_t integer;
#else
typedef int integer;
#endif

#define EXPORTED __attribute__((visibility("default")))
#define FORTRAN(stem) EXPORTED LETTERED(NAME_PREFIX, PASTE(stem, NAME_SUFFIX))
#define ASHLAR(stem) LETTERED(ashlar_, stem)

/* For a function between a symbol and accept_call, so that the caller is the program. */
#define PART_OF_ITS_CALLER __attribute__((always_inline)) inline

/* As accept_fully, with the usual course made here. */
static PART_OF_ITS_CALLER bool accept_call(struct fortran_call *call)
{
    call->caller = __builtin_return_address(0);
    call->naming = (struct naming){.is_wide = IS_WIDE, .is_renamed = IS_RENAMED};
    bool is_legal = true;
#pragma GCC unroll 16
    for (int position = 1; position <= MOST_ARGUMENTS; position++)
        is_legal &= !call->illegal[position];
    if (!USUALLY(is_legal && (IS_RENAMED || is_known_to_fit(call->caller)) &&
                 (call->context = usual_context())))
        return accept_fully(call);
    if (call->info)
        *(integer *)call->info = 0;
    return true;
}

static inline bool too_small(int64_t size, int64_t least)
{
    return size < max64(least, 1);
}

static inline struct output whole(scalar *a, int64_t rows, int64_t cols, int64_t ld)
{
    return (struct output){a, rows, cols, ld, sizeof *a, 0};
}

static inline struct output triangle(const char *uplo, scalar *a, int64_t n, int64_t ld)
{
    return (struct output){a, n, n, ld, sizeof *a, capital(*uplo)};
}

#endif
