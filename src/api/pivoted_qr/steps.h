/* A QR factorization under way, in LAPACK's format, and the ways to take it further. */
#ifndef ASHLAR_API_PIVOTED_QR_STEPS_H
#define ASHLAR_API_PIVOTED_QR_STEPS_H

#include "api/pivoted_qr/host.h"

struct partial_qr {
    struct host *host;
    struct view a; /* in host memory, and not an adjoint */
    int64_t cols;  /* those after this many are right-hand sides, which Q^H replaces */
    struct view tau;
    int64_t done; /* reflectors */

    /* Only for pivoting, with an element for each column. */
    int64_t *order;                  /* as jpvt */
    double *norms, *measured;        /* of what is left of it: now, and when it was last summed */
    bool is_triangular;              /* A holds zeros under its diagonal, and no column has moved */
    int64_t *swaps, *picks, *places; /* workspace */
};

static inline int64_t steps_left(const struct partial_qr *f)
{
    return min64(f->a.rows, f->cols) - f->done;
}

/* What is left to factor. */
static inline struct view trailing_part(const struct partial_qr *f)
{
    return view_block(f->a, f->done, f->done, f->a.rows - f->done, f->cols - f->done);
}

/* Sets the norms of the trailing part's columns. */
void measure_columns(struct partial_qr *f);

/* Exchanges the trailing part's column j with its column swaps[j], for each j < count in turn, and
 * their rows above it too. */
void swap_columns(struct partial_qr *f, int64_t count);

/* Eliminates the longest column, while one is longer than `least` and at most `count` times. It
 * keeps the norms current. */
void take_greedy_steps(struct partial_qr *f, int64_t count, double least);

/* Eliminates the next columns as they stand. The norms are then stale. */
void eliminate(struct partial_qr *f, int64_t count);

/* B = Q B, for a B that is not an adjoint. */
void multiply_by_q(struct partial_qr *f, struct view b);

#endif
