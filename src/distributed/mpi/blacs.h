/* From ScaLAPACK's arguments to Ashlar's. This is all that the ScaLAPACK drop-in knows of
 * libashlar_mpi, and it names nothing of MPI's. */
#ifndef ASHLAR_DISTRIBUTED_MPI_BLACS_H
#define ASHLAR_DISTRIBUTED_MPI_BLACS_H

#include "distributed/grid/routines.h"

/* The `info` of a call that could not be finished. */
enum { NO_RESULT = -1100 };

/* The part of a ScaLAPACK matrix from element (i, j) on, counting from 1. */
struct submatrix {
    void *array;
    int i, j;
    const int *descriptor;
};

struct scalapack_call {
    enum precision precision;
    enum cholesky_steps steps;
    char uplo;
    int n, nrhs;
    struct submatrix a, b; /* potrf has no b */
};

/* Collective. False if nothing was done, and the real routine is to take the call: so it is for any
 * arguments that the real routine would refuse. */
typedef bool scalapack_server(const struct scalapack_call *call, int *info);
__attribute__((visibility("default"))) scalapack_server ashlar_private_mpi_scalapack;

#endif
