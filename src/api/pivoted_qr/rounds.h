/* Many pivots at once. A's greedy pivots are those of the pivoted Cholesky factorization of A^H A,
 * for as long as the squares have the digits. A round takes so many, and eliminates them by plain
 * QR. */
#ifndef ASHLAR_API_PIVOTED_QR_ROUNDS_H
#define ASHLAR_API_PIVOTED_QR_ROUNDS_H

#include "api/pivoted_qr/steps.h"

/* Only columns longer than `bound` can be a round's pivots, and it ends before the first pivot that
 * is not. The trailing part has `count` of them. */
struct candidates {
    double longest, bound;
    int64_t count;
};

/* From the current norms, the longest of which is finite and not 0. */
struct candidates find_candidates(const struct partial_qr *f, double longest);

/* As many greedy steps would take as long as a round that gains this many columns. */
int64_t break_even_gain(const struct partial_qr *f, struct candidates c);

/* Whether one that gained all its candidates would be quicker than steps. */
bool round_may_pay(const struct partial_qr *f, struct candidates c);

/* Returns the columns gained, which is 0 if there is no memory. Otherwise the norms are stale. */
int64_t take_round(struct partial_qr *f, struct candidates c);

#endif
