#ifndef ASHLAR_COMMAND_RESIDUAL_H
#define ASHLAR_COMMAND_RESIDUAL_H

#include "matrix.h"

/* In 1-norms, with r = b - op(A) x and d = max(m, n) eps (|A| |x| + |b|). */
struct residual {
    double of_equations;     /* |r| / d */
    double of_least_squares; /* |op(A)^H r| / (|A| d): small for an inconsistent system too */
};

/* Several columns are probed through one random combination x = X w, b = B w, in which each has
 * about the same weight. `trans` is 'N' or 'C'. */
struct residual scaled_residual(const struct matrix *a, char trans, const struct matrix *x,
                                const struct matrix *b);

/* LAPACK's test of a scaled residual. False for NaN. */
static inline bool is_rounding_error(double scaled)
{
    return scaled < 30;
}

#endif
