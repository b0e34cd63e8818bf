/* An MPI whose handles are integers, as MPICH's are, and a ScaLAPACK on it. */
#ifndef ASHLAR_TESTS_DISTRIBUTED_OTHER_MPI_MOCKS_H
#define ASHLAR_TESTS_DISTRIBUTED_OTHER_MPI_MOCKS_H

enum { WORLD = 0x44000000, RANK = 7 };

#pragma GCC visibility push(default)

int PMPI_Initialized(int *flag);
int MPI_Comm_rank(int comm, int *rank);

void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_get(int context, int what, int *value);
int Cblacs2sys_handle(int handle);

/* Sets `info` to the rank, to show that it ran and that it reached its own MPI. */
void pdpotrf_(const char *uplo, const int *n, double *a, const int *ia, const int *ja,
              const int *desca, int *info);

#pragma GCC visibility pop

#endif
