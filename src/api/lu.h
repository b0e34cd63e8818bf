/* LU's graphs, and the exchanges of rows around them. `ipiv` is LAPACK's. */
#ifndef ASHLAR_API_LU_H
#define ASHLAR_API_LU_H

#include "api/call.h"

/* getrf and, if B is not empty, getrs. */
void run_lu(struct call *call, struct view a, int64_t *ipiv, struct view b);

/* `trans` is 'N', 'T' or 'C'. */
void run_lu_solve(struct call *call, char trans, struct view a, const int64_t *ipiv, struct view b);

/* A row of pivots, to be freed. They are those of `ipiv`, unless that is NULL. */
struct view make_pivots(struct call *call, int64_t count, const int64_t *ipiv);

#endif
