/* test_mpi_cards CASE, on two processes. Each numbers its cards from 0, as under Slurm, and they
 * must find out by UUID which ones they share. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ashlar/mpi.h>

static const struct arrangement {
    const char *name;
    struct {
        const char *first_card, *count;
        int64_t devices; /* that it should use */
    } processes[2];
} arrangements[] = {
    {"apart", {{"0", "2", 3}, {"2", "2", 3}}},
    {"together", {{"0", "2", 1}, {"0", "2", 2}}},
    {"overlapping", {{"0", "3", 5}, {"1", "1", 1}}},
};

enum { N = 64, BLOCK = 8 };

static int64_t gpus_used(int rank)
{
    static double a[N * N / 2];
    for (int j = 0; j < N / 2; j++)
        a[(j / BLOCK * 2 + rank) * BLOCK + j % BLOCK + j * N] = 1;
    ashlar_grid *grid = NULL;
    int64_t gpus = -1;
    const ashlar_cyclic layout = {.row_block = BLOCK, .col_block = BLOCK, .ld = N};
    if (ashlar_grid_create(NULL, MPI_COMM_WORLD, ASHLAR_ROW_MAJOR, 1, 2, &grid) ||
        ashlar_mpi_dpotrf(grid, 'L', N, a, &layout, NULL) ||
        ashlar_last_statistic(ASHLAR_STATISTIC_GPUS, &gpus))
        fprintf(stderr, "%s\n", ashlar_last_error());
    ashlar_grid_destroy(grid);
    return gpus;
}

int main(int argc, char **argv)
{
    const struct arrangement *arrangement = arrangements;
    while (argc > 1 && arrangement < arrangements + 2 && strcmp(arrangement->name, argv[1]) != 0)
        arrangement++;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    setenv("ASHLAR_GPUS", "all", 1);
    setenv("ASHLAR_SIM_FIRST_CARD", arrangement->processes[rank].first_card, 1);
    setenv("ASHLAR_SIM_GPUS", arrangement->processes[rank].count, 1);
    int64_t gpus = gpus_used(rank);
    printf("process %d used the GPUs %#x\n", rank, (unsigned)gpus);
    MPI_Finalize();
    return gpus != arrangement->processes[rank].devices;
}
