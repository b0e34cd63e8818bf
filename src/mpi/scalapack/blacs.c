#include "mpi/scalapack/blacs.h"

#include <dlfcn.h>
#include <stdio.h>

#include "api/context.h"

enum { DENSE = 1, GRID_HANDLE = 10, NO_RESULT = -1100 };

static ashlar_context *ashlar;
static int grid_key = MPI_KEYVAL_INVALID;

static struct {
    void (*gridinfo)(int context, int *rows, int *cols, int *row, int *col);
    void (*get)(int context, int what, int *value);
    MPI_Comm (*blacs2sys_handle)(int handle);
} blacs;

static void warn(const char *message)
{
    fprintf(stderr, "ashlar: warning: %s; using the default\n", message);
}

static int destroy_grid(MPI_Comm comm, int key, void *grid, void *unused)
{
    (void)comm, (void)key, (void)unused;
    ashlar_grid_destroy(grid);
    return MPI_SUCCESS;
}

/* BLACS allows one thread only, so this needs no lock. */
static bool start(void)
{
    if (grid_key != MPI_KEYVAL_INVALID)
        return true;
    *(void **)&blacs.gridinfo = dlsym(RTLD_DEFAULT, "Cblacs_gridinfo");
    *(void **)&blacs.get = dlsym(RTLD_DEFAULT, "Cblacs_get");
    *(void **)&blacs.blacs2sys_handle = dlsym(RTLD_DEFAULT, "Cblacs2sys_handle");
    if (!blacs.gridinfo || !blacs.get || !blacs.blacs2sys_handle)
        return false;
    ashlar_private_context_create(&ashlar, warn); /* without memory for it, the default serves */
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy_grid, &grid_key, NULL);
    return true;
}

/* A context's communicator has its processes by rows, and is freed with it. */
ashlar_grid *grid_of_context(int context)
{
    int rows = -1, cols, row, col, handle, found;
    if (start())
        blacs.gridinfo(context, &rows, &cols, &row, &col);
    if (rows < 1)
        return NULL;
    blacs.get(context, GRID_HANDLE, &handle);
    MPI_Comm comm = blacs.blacs2sys_handle(handle);
    ashlar_grid *grid = NULL;
    MPI_Comm_get_attr(comm, grid_key, (void *)&grid, &found);
    if (!found && !ashlar_grid_create(ashlar, comm, ASHLAR_ROW_MAJOR, rows, cols, &grid))
        MPI_Comm_set_attr(comm, grid_key, grid);
    return grid;
}

/* Along one dimension: how many local indices come before index `start`, from 0. -1 unless the
 * submatrix lies within the matrix and starts a block. */
static int64_t local_offset(int64_t start, int size, int total, int block, int64_t process,
                            int first, int64_t processes)
{
    if (block < 1 || start % block != 0 || start + size > total)
        return -1;
    return ashlar_cyclic_count(start, block, process, first, processes);
}

struct submatrix submatrix_of(ashlar_grid *grid, int context, void *array, size_t element_bytes,
                              const int *descriptor, int i, int j, int rows, int cols)
{
    const int *d = descriptor;
    int64_t grid_rows, grid_cols, row, col;
    if (ashlar_grid_describe(grid, &grid_rows, &grid_cols, &row, &col) || d[DTYPE] != DENSE ||
        d[CTXT] != context)
        return (struct submatrix){0};
    int64_t down = local_offset(i - INT64_C(1), rows, d[M], d[MB], row, d[RSRC], grid_rows);
    int64_t across = local_offset(j - INT64_C(1), cols, d[N], d[NB], col, d[CSRC], grid_cols);
    if (down < 0 || across < 0 || d[LLD] < 1 ||
        d[LLD] < ashlar_cyclic_count(d[M], d[MB], row, d[RSRC], grid_rows))
        return (struct submatrix){0};
    return (struct submatrix){(char *)array + (down + across * d[LLD]) * element_bytes,
                              {d[MB], d[NB], (d[RSRC] + (i - 1) / d[MB]) % grid_rows,
                               (d[CSRC] + (j - 1) / d[NB]) % grid_cols, d[LLD]}};
}

bool settle(ashlar_status status, int64_t pivot, int *info)
{
    *info = (int)pivot;
    if (status == ASHLAR_ERROR_DEVICE) {
        fprintf(stderr, "ashlar: error: %s; later calls run on the host\n", ashlar_last_error());
        ashlar_set_option(ashlar, ASHLAR_OPTION_GPUS, 0);
        *info = NO_RESULT;
    }
    return *info != 0 || status == ASHLAR_SUCCESS;
}

void *real_routine(const char *symbol, int *info)
{
    void *routine = dlsym(RTLD_NEXT, symbol);
    if (!routine) {
        fprintf(stderr,
                "ashlar: error: no ScaLAPACK follows the drop-in, to take this call of %s\n",
                symbol);
        *info = NO_RESULT;
    }
    return routine;
}
