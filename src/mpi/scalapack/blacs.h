/* From ScaLAPACK's arguments to Ashlar's, and the way to the program's own ScaLAPACK. */
#ifndef ASHLAR_MPI_SCALAPACK_BLACS_H
#define ASHLAR_MPI_SCALAPACK_BLACS_H

#include <ashlar/mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* The entries of a descriptor. */
enum { DTYPE, CTXT, M, N, MB, NB, RSRC, CSRC, LLD };

/* The grid of a BLACS context, which lasts as long as that does. NULL if this process is not in
 * one. Collective on first use. */
ashlar_grid *grid_of_context(int context);

/* The rows x cols block of a ScaLAPACK matrix whose first element is (i, j), from 1. */
struct submatrix {
    char *data;
    ashlar_cyclic layout;
};

/* If Ashlar cannot take it, the layout is one that Ashlar refuses. Every process then learns of it.
 */
struct submatrix submatrix_of(ashlar_grid *grid, int context, void *array, size_t element_bytes,
                              const int *descriptor, int i, int j, int rows, int cols);

/* Gives `info` for Ashlar's result. False if nothing was done, and the real routine is to do it. */
bool settle(ashlar_status status, int64_t pivot, int *info);

/* The program's routine of that name. If there is none, that is reported, and `info` is set. */
void *real_routine(const char *symbol, int *info);

#endif
