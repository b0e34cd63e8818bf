/* Costs, tiles, trees and buffers, for the records of QR and of the uses of its Q. */
#ifndef ASHLAR_ALGORITHMS_QR_RULES_H
#define ASHLAR_ALGORITHMS_QR_RULES_H

#include "algorithms/qr/qr.h"

static inline int64_t qr_reflectors(const struct problem *problem)
{
    const struct qr *qr = problem->details;
    return problem->algorithm->effect == REPLACES_A ? qr->tau.rows
                                                    : min64(problem->a.rows, problem->a.cols);
}

static inline double qr_cost(int64_t rows, int64_t cols)
{
    double k = (double)min64(rows, cols);
    return k * k * ((double)max64(rows, cols) - k / 3);
}

static inline double reflecting_cost(int64_t rows, int64_t reflectors, int64_t cols)
{
    return (double)(2 * rows - reflectors) * (double)reflectors * (double)cols;
}

/* Of applying Q to B. */
double qr_apply_cost(const struct problem *problem);

extern const struct tile_rules qr_tiles;

bool qr_reserve(struct graph *graph, const struct problem *problem);

#endif
