/* The graphs of gels and gelsy, and the scaling around them. */
#ifndef ASHLAR_API_LEAST_SQUARES_H
#define ASHLAR_API_LEAST_SQUARES_H

#include "api/call.h"

/* For a tall A: solves A X = B by least squares, or with `least_norm` A^H X = B. */
void run_gels(struct call *call, struct view a, bool least_norm, struct view b);

/* The arrays are in host memory. Returns the rank. */
int64_t run_gelsy(struct call *call, struct view a, struct view b, int64_t *jpvt, double rcond);

#endif
