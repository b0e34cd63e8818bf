/* A batch: what is to be done to each of its matrices, and where they are. */
#ifndef ASHLAR_BASE_BATCH_H
#define ASHLAR_BASE_BATCH_H

#include "base/view.h"

enum batch_routine {
    BATCH_POTRF,
    BATCH_POTRS,
    BATCH_POSV,
    BATCH_GETRF,
    BATCH_GETRS,
    BATCH_GESV,
    BATCH_GEQRF,
    BATCH_GELS,
};

/* The views are those of the first matrix, as the single routine takes them: a row-major array is
 * the adjoint of its storage, a Hermitian A is a lower triangle, and tau is a column. What the
 * routine does not take is zero. Strides count elements. */
struct batch {
    enum batch_routine routine;
    char trans; /* for getrs 'N', 'T' or 'C'; for gels 'N' or 'C' */
    int64_t count;
    struct view a, b, tau;
    int64_t stride_a, stride_b, stride_tau;
    int64_t *ipiv; /* getrs only reads it */
    int64_t stride_ipiv;
    int64_t *pivots; /* may be NULL */
};

static inline bool batch_factors(const struct batch *batch)
{
    return batch->routine != BATCH_POTRS && batch->routine != BATCH_GETRS;
}

/* gels factors a wide A's adjoint. */
static inline struct view batch_factored(const struct batch *batch)
{
    bool is_wide = batch->routine == BATCH_GELS && batch->a.rows < batch->a.cols;
    return is_wide ? view_adjoint(batch->a) : batch->a;
}

static inline bool batch_is_least_norm(const struct batch *batch)
{
    return (batch->trans == 'C') != (batch->a.rows < batch->a.cols);
}

static inline struct view view_moved(struct view v, int64_t elements)
{
    if (!view_is_empty(v))
        v.data += elements * element_bytes(v.precision);
    return v;
}

/* `count` of its matrices, from the one with index `first`. */
static inline struct batch batch_part(const struct batch *batch, int64_t first, int64_t count)
{
    struct batch part = *batch;
    part.count = count;
    part.a = view_moved(part.a, first * part.stride_a);
    part.b = view_moved(part.b, first * part.stride_b);
    part.tau = view_moved(part.tau, first * part.stride_tau);
    part.ipiv = part.ipiv ? part.ipiv + first * part.stride_ipiv : NULL;
    part.pivots = part.pivots ? part.pivots + first : NULL;
    return part;
}

#endif
