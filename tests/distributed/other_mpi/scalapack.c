#include "mocks.h"

void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col)
{
    *rows = *cols = 1;
    *row = *col = context;
}

void Cblacs_get(int context, int what, int *value)
{
    (void)what;
    *value = context;
}

int Cblacs2sys_handle(int handle)
{
    return WORLD + handle;
}

void pdpotrf_(const char *uplo, const int *n, double *a, const int *ia, const int *ja,
              const int *desca, int *info)
{
    (void)uplo, (void)n, (void)ia, (void)ja, (void)desca;
    *a = 1;
    MPI_Comm_rank(WORLD, info);
}
