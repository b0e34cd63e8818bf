#include "mocks.h"

int PMPI_Initialized(int *flag)
{
    *flag = 1;
    return 0;
}

int MPI_Comm_rank(int comm, int *rank)
{
    *rank = RANK;
    return comm != WORLD;
}
