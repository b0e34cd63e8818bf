/* One timed and checked factorization on a grid, in double precision, by Ashlar or by ScaLAPACK. */
#ifndef ASHLAR_BENCH_MPI_TRIAL_H
#define ASHLAR_BENCH_MPI_TRIAL_H

#include <ashlar/mpi.h>
#include <stdbool.h>

enum method { CHOLESKY, QR, METHODS };
enum library { ASHLAR, SCALAPACK, LIBRARIES };

struct trial {
    enum method method;
    enum library library;
    int n, block, rows, cols;
    char uplo;
};

/* Collective over `comm`, which has rows x cols processes. Gives GFLOP/s by the slowest one's time.
 * A failure or a wrong factor ends the job. */
double run_trial(MPI_Comm comm, struct trial trial);

#endif
