/* The routines of <ashlar/mpi.h>, which has their contracts, with the precision as an argument.
 * They are exported under the version ASHLAR_PRIVATE. */
#ifndef ASHLAR_DISTRIBUTED_GRID_ROUTINES_H
#define ASHLAR_DISTRIBUTED_GRID_ROUTINES_H

#include "distributed/grid/network.h"

/* One process's part of a matrix, as it was passed. */
struct cyclic_array {
    const void *data;
    bool described;
    int64_t row_block, col_block, first_row, first_col, ld;
};

enum cholesky_steps { GRID_POTRF = 1, GRID_POTRS = 2, GRID_POSV = GRID_POTRF | GRID_POTRS };

struct ashlar_mpi_qr;

#pragma GCC visibility push(default)

ashlar_status ashlar_private_grid_cholesky(struct network *network, enum precision precision,
                                           enum cholesky_steps steps, char uplo, int64_t n,
                                           int64_t nrhs, struct cyclic_array a,
                                           struct cyclic_array b, int64_t *pivot);

ashlar_status ashlar_private_grid_qr(struct network *network, enum precision precision, int64_t m,
                                     int64_t n, struct cyclic_array a, struct ashlar_mpi_qr **qr);

/* qr_solve, or else qr_apply. */
ashlar_status ashlar_private_grid_use_qr(struct network *network, enum precision precision,
                                         bool solves, const struct ashlar_mpi_qr *qr, char trans,
                                         int64_t cols, const void *a, struct cyclic_array b,
                                         int64_t *pivot);

void ashlar_private_grid_qr_destroy(struct ashlar_mpi_qr *qr);

/* Sets the last error, and returns the status. */
ashlar_status ashlar_private_grid_fail(ashlar_status status, const char *message);

#pragma GCC visibility pop

#endif
