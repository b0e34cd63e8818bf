/* The factorizations that are tuned, predicted and scaled. The tools read this table too, which is
 * why it is not in the records. */
#ifndef ASHLAR_ALGORITHMS_FACTORIZATIONS_H
#define ASHLAR_ALGORITHMS_FACTORIZATIONS_H

#include "runtime/task.h"

enum factorization_kind { FACTOR_CHOLESKY, FACTOR_QR, FACTOR_LU, FACTORIZATIONS };

static const struct {
    const char *title, *routines[PRECISIONS];
    enum work dominant, panel;
    unsigned other_works; /* bit w is set if it has kernels of kind w too */
    int thirds;           /* a real square matrix takes so many times n^3 / 3 flops */
} factorizations[FACTORIZATIONS] = {
    [FACTOR_CHOLESKY] = {"Cholesky",
                         {"spotrf", "dpotrf", "cpotrf", "zpotrf"},
                         WORK_GEMM,
                         WORK_POTRF,
                         1 << WORK_TRSM,
                         1},
    [FACTOR_QR] = {"QR", {"sgeqrf", "dgeqrf", "cgeqrf", "zgeqrf"}, WORK_SSRFB, WORK_GEQRT, 0, 4},
    [FACTOR_LU] =
        {"LU", {"sgetrf", "dgetrf", "cgetrf", "zgetrf"}, WORK_GEMM, WORK_GETRF, 1 << WORK_TRSM, 2},
};

static inline const char *routine_name(enum factorization_kind kind, enum precision precision)
{
    return factorizations[kind].routines[precision];
}

static inline enum work dominant_work(enum factorization_kind kind)
{
    return factorizations[kind].dominant;
}

static inline enum work panel_work(enum factorization_kind kind)
{
    return factorizations[kind].panel;
}

static inline bool has_work(enum factorization_kind kind, enum work work)
{
    return work == dominant_work(kind) || work == panel_work(kind) ||
           factorizations[kind].other_works >> work & 1;
}

#endif
