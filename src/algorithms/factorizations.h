/* The factorizations that are tuned, predicted and scaled. The tools read this table too, which is
 * why it is not in the records. */
#ifndef ASHLAR_ALGORITHMS_FACTORIZATIONS_H
#define ASHLAR_ALGORITHMS_FACTORIZATIONS_H

#include "runtime/task.h"

enum factorization_kind { FACTOR_CHOLESKY, FACTOR_QR, FACTOR_LU, FACTORIZATIONS };

static const struct {
    const char *title, *routines[PRECISIONS];
    int thirds; /* a real square matrix takes so many times n^3 / 3 flops */
    enum work dominant, panel;
    enum factorization_kind updates_as; /* whose trials give the rates of all but the panel */
    bool has_inner_block;               /* if not, the host's tile is the panel's width */
} factorizations[FACTORIZATIONS] = {
    [FACTOR_CHOLESKY] = {"Cholesky",
                         {"spotrf", "dpotrf", "cpotrf", "zpotrf"},
                         1,
                         WORK_GEMM,
                         WORK_POTRF,
                         FACTOR_CHOLESKY,
                         false},
    [FACTOR_QR] = {"QR",
                   {"sgeqrf", "dgeqrf", "cgeqrf", "zgeqrf"},
                   4,
                   WORK_SSRFB,
                   WORK_GEQRT,
                   FACTOR_QR,
                   true},
    [FACTOR_LU] = {"LU",
                   {"sgetrf", "dgetrf", "cgetrf", "zgetrf"},
                   2,
                   WORK_GEMM,
                   WORK_GETRF,
                   FACTOR_CHOLESKY,
                   false},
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

/* The kinds of an update stand between the dominant one and the panel's. */
static inline bool has_work(enum factorization_kind kind, enum work work)
{
    return work == panel_work(kind) ||
           (work >= dominant_work(kind) && work < panel_work(factorizations[kind].updates_as));
}

#endif
