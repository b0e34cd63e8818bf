/* A grid of MPI processes. */
#ifndef ASHLAR_DISTRIBUTED_MPI_GRID_H
#define ASHLAR_DISTRIBUTED_MPI_GRID_H

#include <ashlar/mpi.h>

#include "distributed/grid/routines.h"

struct ashlar_grid {
    struct network network; /* first, so that its address is the grid's, and NULL for none */
    MPI_Comm comm;          /* whose ranks are the network's numbers */

    /* The messages under way, and room for MPI_Testsome's results. */
    int count;
    struct message *messages[FULL_WINDOW];
    MPI_Request requests[FULL_WINDOW];
    int indices[FULL_WINDOW];
    MPI_Status statuses[FULL_WINDOW];
};

/* The members of struct network. */
void network_post(struct network *network, struct message *message, bool sends, void *data,
                  int bytes);
void network_test_all(struct network *network);
void network_largest(struct network *network, int64_t *values, int count);

/* Finds who else on this machine would use the same cores, and the same GPUs. Collective. */
void find_shares(MPI_Comm comm, struct network *network);

/* For the Fortran module: as ashlar_grid_create, with a Fortran handle. */
__attribute__((visibility("default"))) ashlar_status
ashlar_fortran_grid_create(ashlar_context *context, MPI_Fint comm, int order, int64_t rows,
                           int64_t cols, ashlar_grid **grid);

#endif
