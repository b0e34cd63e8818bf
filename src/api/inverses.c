#include "api/inverses.h"

#include <stdlib.h>

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/lu/lu.h"
#include "api/lu.h"
#include "api/passes.h"
#include "base/element.h"

void run_cholesky_inverse(struct call *call, struct view l)
{
    if (call_require_full_rank(call, l))
        call_compute(call, &(struct problem){&cholesky_inverse, .a = l});
}

/* A^-1 = (L U)^-1 P^T, and X P^T = (P X^H)^H. */
static void exchange_columns(struct call *call)
{
    pass_laswp(call, view_adjoint(call->problem.a), *(struct view *)call->problem.details, true);
    engine_wait(&call->graph.engine);
}

void run_lu_inverse(struct call *call, struct view a, const int64_t *ipiv)
{
    struct view pivots = make_pivots(call, a.rows, ipiv);
    bool stays_on_host = needs_division(diagonal_on_host(call, a));
    a = stays_on_host ? on_host(call, a) : for_passes(call, a);
    call->last_pass = exchange_columns;
    if (call_require_full_rank(call, a)) {
        (stays_on_host ? call_compute_on_host
                       : call_compute)(call, &(struct problem){&lu_inverse, a, .details = &pivots});
        write_back(call, a);
    }
    free(pivots.data);
}
