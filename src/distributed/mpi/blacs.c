#include "distributed/mpi/blacs.h"

#include <dlfcn.h>
#include <stdio.h>

#include "api/context.h"
#include "distributed/mpi/grid.h"

/* The entries of a descriptor. */
enum { DTYPE, CTXT, M, N, MB, NB, RSRC, CSRC, LLD };

enum { DENSE = 1, GRID_HANDLE = 10 };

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

/* NULL if this process is not in the context's grid. Collective on first use. A context's
 * communicator has its processes by rows, and is freed with it. */
static ashlar_grid *grid_of_context(int context)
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

/* The rows x cols block, with A's rows. If Ashlar or ScaLAPACK cannot take it, the layout is one
 * that Ashlar refuses, and every process then learns of it. Ashlar alone would let unequal blocks
 * pass where each holds all the rows. */
static struct cyclic_array array_of(const struct network *grid, const struct scalapack_call *call,
                                    struct submatrix s, int cols)
{
    const int *d = s.descriptor, *a = call->a.descriptor;
    if (d[DTYPE] != DENSE || d[CTXT] != a[CTXT] || d[MB] != a[NB])
        return (struct cyclic_array){0};
    int64_t i = s.i - INT64_C(1), j = s.j - INT64_C(1);
    int64_t down = local_offset(i, call->n, d[M], d[MB], grid->row, d[RSRC], grid->rows);
    int64_t across = local_offset(j, cols, d[N], d[NB], grid->col, d[CSRC], grid->cols);
    if (down < 0 || across < 0 || d[LLD] < 1 ||
        d[LLD] < ashlar_cyclic_count(d[M], d[MB], grid->row, d[RSRC], grid->rows))
        return (struct cyclic_array){0};
    return (struct cyclic_array){.data = (char *)s.array +
                                         (down + across * d[LLD]) * element_bytes(call->precision),
                                 .described = true,
                                 .row_block = d[MB],
                                 .col_block = d[NB],
                                 .first_row = (d[RSRC] + i / d[MB]) % grid->rows,
                                 .first_col = (d[CSRC] + j / d[NB]) % grid->cols,
                                 .ld = d[LLD]};
}

/* ScaLAPACK wants these to be the same on all processes, even where the layouts would be. */
static bool is_same_everywhere(struct network *grid, struct submatrix s)
{
    const int *d = s.descriptor;
    const int64_t mine[] = {s.i, s.j, d[M], d[N], d[MB], d[NB], d[RSRC], d[CSRC]};
    enum { COUNT = sizeof mine / sizeof *mine };
    int64_t largest[2 * COUNT];
    for (int k = 0; k < COUNT; k++) {
        largest[k] = mine[k];
        largest[COUNT + k] = -mine[k];
    }
    grid->largest(grid, largest, 2 * COUNT);
    bool same = true;
    for (int k = 0; k < COUNT; k++)
        same &= largest[k] == -largest[COUNT + k];
    return same;
}

bool ashlar_private_mpi_scalapack(const struct scalapack_call *call, int *info)
{
    struct network *grid = (struct network *)grid_of_context(call->a.descriptor[CTXT]);
    struct cyclic_array a = {0}, b = {0};
    if (grid && is_same_everywhere(grid, call->a))
        a = array_of(grid, call, call->a, call->n);
    if (grid && call->steps & GRID_POTRS && is_same_everywhere(grid, call->b))
        b = array_of(grid, call, call->b, call->nrhs);
    int64_t pivot = 0;
    ashlar_status status = ashlar_private_grid_cholesky(
        grid, call->precision, call->steps, call->uplo, call->n, call->nrhs, a, b, &pivot);
    *info = (int)pivot;
    if (status == ASHLAR_ERROR_DEVICE) {
        fprintf(stderr, "ashlar: error: %s; later calls run on the host\n", ashlar_last_error());
        ashlar_set_option(ashlar, ASHLAR_OPTION_GPUS, 0);
        *info = NO_RESULT;
    }
    return *info != 0 || status == ASHLAR_SUCCESS;
}
