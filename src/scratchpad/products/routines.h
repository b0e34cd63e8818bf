/* The routines behind the typed entry points. Each checks its arguments and forms one product. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_ROUTINES_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_ROUTINES_H

#include "base/checks.h"
#include "scratchpad/products/platform.h"

/* A routine reads only the arguments that it has. */
struct arguments {
    ashlar_scratchpad *pad;
    struct level3_request request; /* with the sizes, scalars and arrays as they were passed */
    int layout;
    char side, uplo, transa, transb, diag;

    ashlar_status status; /* the first failure of a check */
};

ashlar_status level3_gemm(struct arguments *x);

/* The structure is SYMMETRIC or HERMITIAN. A rank update has one term, or two with B. */
ashlar_status level3_symm(struct arguments *x, enum structure structure);
ashlar_status level3_rank_update(struct arguments *x, enum structure structure, int terms);

ashlar_status level3_triangular(struct arguments *x, bool solve);

/* It sets the arguments' precision, alpha and beta. With `element_bytes` 0, any type will do. */
ashlar_status level3_semiring(struct arguments *x, int64_t element_bytes, const void *alpha,
                              const void *beta);

#endif
