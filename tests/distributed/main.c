/* test_mpi ROWS COLS host|gpus [PATTERN], under mpirun. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "distributed/cyclic.h"

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    if (argc > 4)
        cmocka_set_test_filter(argv[4]);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    if (world.rank > 0 && !freopen("/dev/null", "w", stdout))
        return 1;
    world.on_gpus = strcmp(argv[3], "gpus") == 0;
    if (!setups_begin(world.on_gpus) || ashlar_context_create(&world.context) ||
        ashlar_grid_create(world.context, MPI_COMM_WORLD, ASHLAR_COL_MAJOR,
                           strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10), &world.grid) ||
        ashlar_grid_describe(world.grid, &world.rows, &world.cols, &world.row, &world.col)) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        return 1;
    }
    int failed = result_suite() + failure_suite() + resource_suite();
    ashlar_grid_destroy(world.grid);
    ashlar_context_destroy(world.context);
    setups_end();
    MPI_Finalize();
    return failed != 0;
}
