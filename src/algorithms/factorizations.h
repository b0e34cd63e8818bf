/* The factorizations that are tuned, predicted and scaled. The tools read this table too, which is
 * why it is not in the records. */
#ifndef ASHLAR_ALGORITHMS_FACTORIZATIONS_H
#define ASHLAR_ALGORITHMS_FACTORIZATIONS_H

#include "runtime/task.h"

enum factorization_kind { FACTOR_CHOLESKY, FACTOR_QR, FACTORIZATIONS };

static const struct {
    const char *routines[PRECISIONS];
    enum work dominant, panel; /* its kernels are the kinds from the one to the other */
} factorizations[FACTORIZATIONS] = {
    [FACTOR_CHOLESKY] = {{"spotrf", "dpotrf", "cpotrf", "zpotrf"}, WORK_GEMM, WORK_POTRF},
    [FACTOR_QR] = {{"sgeqrf", "dgeqrf", "cgeqrf", "zgeqrf"}, WORK_SSRFB, WORK_GEQRT},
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

#endif
