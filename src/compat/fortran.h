/* What the typed routines of both drop-ins are written with. */
#ifndef ASHLAR_COMPAT_FORTRAN_H
#define ASHLAR_COMPAT_FORTRAN_H

#include "base/checks.h"
#include "compat/call.h"
#include "kernels_cpu/precision.h"

#define FORTRAN(stem) __attribute__((visibility("default"))) LETTERED(, PASTE(stem, ))
#define ASHLAR(stem) LETTERED(ashlar_, stem)

static inline bool too_small(int size, int64_t least)
{
    return size < max64(least, 1);
}

static inline struct output whole(scalar *a, int rows, int cols, int ld)
{
    return (struct output){a, sizeof *a, rows, cols, ld, 0};
}

static inline struct output triangle(const char *uplo, scalar *a, int n, int ld)
{
    return (struct output){a, sizeof *a, n, n, ld, capital(*uplo)};
}

#endif
