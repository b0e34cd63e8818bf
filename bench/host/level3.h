/* The benchmark's cases for level 3 and the semirings. */
#ifndef ASHLAR_BENCH_HOST_LEVEL3_H
#define ASHLAR_BENCH_HOST_LEVEL3_H

#include <ashlar/scratchpad.h>

#include "host/case.h"

/* In a complex precision the three symmetric ones are Hermitian. */
enum level3_routine { GEMM, SYMM, SYRK, SYR2K, TRMM, TRSM, SEMIRING };

struct level3_case {
    enum level3_routine routine;
    ashlar_semiring_kind semiring;
    enum precision precision;
    int64_t m, n, k;
    int64_t transa, transb, upper, right; /* flags */

    /* Ashlar only. */
    const ashlar_dma *dma;
    int64_t kib, barriers, landed;
    int64_t slow; /* every thread but the caller takes this many times as long over each task */
};

/* A and B as the product uses them, with their adjoints and shapes. trmm and trsm work on C. */
struct level3_arrays {
    struct view a, b, c;
};

/* False if the text is not such a case. */
bool parse_level3(const char *text, struct level3_case *c);

/* The table with the case's `slow` built in. There is one at a time. */
const ashlar_dma *slowed(const ashlar_dma *dma, int64_t slow);

/* With alpha = beta = 1. True on success. */
bool level3_call(const struct level3_case *c, ashlar_scratchpad *pad,
                 const struct level3_arrays *x);

/* Under 30 if C is right, given what it was before. */
double level3_residual(const struct level3_case *c, const struct level3_arrays *x, struct view old);

void run_level3(struct bench_state *state, const void *argument);

#endif
