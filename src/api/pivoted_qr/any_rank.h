/* gelsy, on arrays in host memory. With A P = Q [R1; R2] and R2 negligible, R1^H = Z T gives
 * X = P Z T^-H Q1^H B. A tall A is first reduced by plain QR, which is all that full rank needs. */
#ifndef ASHLAR_API_PIVOTED_QR_ANY_RANK_H
#define ASHLAR_API_PIVOTED_QR_ANY_RANK_H

#include "algorithms/qr/qr.h"
#include "api/pivoted_qr/steps.h"
#include "api/rank.h"

struct any_rank {
    struct host host;
    struct view a, b;
    double rcond;
    double largest; /* of A's elements, as they were given */
    bool is_weighted;
    bool reduces; /* by plain QR: on a graph that any_rank_begin starts, or else here */
    bool reduces_here;
    struct qr plain;
    double *probe_memory;
    struct partial_qr pivoted; /* of a copy of [A B], or of its first rows once it is reduced */
    struct view z, x;          /* room for R1^H, and for X */
    double _Complex *estimates;
};

/* Reserves all the memory, and writes nothing. If it is true, any_rank_end must follow. */
bool any_rank_begin(struct any_rank *s, struct call *call, struct view a, struct view b,
                    int64_t *jpvt, double rcond);

/* Returns the rank, and leaves T as A's leading upper triangle. A and B are far from overflow. */
int64_t any_rank_solve(struct any_rank *s);

void any_rank_end(struct any_rank *s);

#endif
