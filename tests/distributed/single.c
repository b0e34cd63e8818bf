/* After MPI_THREAD_SINGLE, Ashlar starts no thread and loads no plug-in until it is asked to. */
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include <ashlar/mpi.h>

enum { N = 256, BLOCK = 32 };

static size_t thread_count(void)
{
    glob_t found;
    size_t count = glob("/proc/self/task/*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* Factors the identity, whose columns are dealt to the processes. -1 if that fails. */
static int64_t threads_used(ashlar_grid *grid, int rank, int size)
{
    static double a[N * N];
    for (int64_t j = 0; j < ashlar_cyclic_count(N, BLOCK, rank, 0, size); j++)
        a[ashlar_cyclic_index(j, BLOCK, rank, 0, size) + j * N] = 1;
    const ashlar_cyclic layout = {.row_block = BLOCK, .col_block = BLOCK, .ld = N};
    int64_t threads = -1;
    if (!ashlar_mpi_dpotrf(grid, 'L', N, a, &layout, NULL))
        ashlar_last_statistic(ASHLAR_STATISTIC_THREADS, &threads);
    return threads;
}

int main(void)
{
    int level, rank, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    size_t before = thread_count();
    ashlar_grid *grid = NULL;
    ashlar_grid_create(NULL, MPI_COMM_WORLD, ASHLAR_ROW_MAJOR, 1, size, &grid);
    int unasked = (int)threads_used(grid, rank, size), started = (int)(thread_count() - before);
    const char *plugin = getenv("ASHLAR_CUDA_PLUGIN");
    int loaded = plugin && dlopen(plugin, RTLD_LAZY | RTLD_NOLOAD);
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 3);
    int asked = (int)threads_used(grid, rank, size);
    printf("level %d: %d threads, %d started, %d plug-ins; %d when asked\n", level, unasked,
           started, loaded, asked);
    ashlar_grid_destroy(grid);
    MPI_Finalize();
    return !(unasked == 1 && started == 0 && !loaded && asked == 3);
}
