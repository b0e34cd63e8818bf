/* What the typed routines of both drop-ins are written with. */
#ifndef ASHLAR_COMPAT_FORTRAN_H
#define ASHLAR_COMPAT_FORTRAN_H

#include "base/checks.h"
#include "compat/dispatch.h"
#include "kernels_cpu/precision.h"

#define JOIN_(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_(a, b, c)
#define FORTRAN(stem) __attribute__((visibility("default"))) JOIN(ASHLAR_LETTER, stem, _)
#define ASHLAR(stem) JOIN(ashlar_, ASHLAR_LETTER, stem)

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
