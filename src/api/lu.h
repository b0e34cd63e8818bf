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

/* The two triangles of op(L U), in the order in which they are solved with. */
INLINE struct view lu_triangle(struct view a, bool adjoint, bool second)
{
    struct view t = adjoint == second ? view_unit(a, SHAPE_LOWER) : view_shaped(a, SHAPE_UPPER);
    return adjoint ? view_adjoint(t) : t;
}

#endif
