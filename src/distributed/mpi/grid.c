#include "distributed/mpi/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/pthread_cancel.h"
#include "runtime/axis.h"

static ashlar_status refuse(const char *cause)
{
    char message[200];
    snprintf(message, sizeof message, "grid_create: %s", cause);
    return ashlar_private_grid_fail(ASHLAR_ERROR_ARGUMENT, message);
}

static bool mpi_is_running(void)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* Collective. Each value is replaced by its largest, and so is its negative. */
static ashlar_status check_together(MPI_Comm comm, int order, int64_t rows, int64_t cols,
                                    bool has_output, bool has_memory)
{
    int size;
    MPI_Comm_size(comm, &size);
    int64_t shape[] = {order, min64(max64(rows, -1), INT32_MAX), min64(max64(cols, -1), INT32_MAX)};
    int64_t all[] = {shape[0],  shape[1],  shape[2],    -shape[0],
                     -shape[1], -shape[2], !has_output, !has_memory};
    MPI_Allreduce(MPI_IN_PLACE, all, sizeof all / sizeof *all, MPI_INT64_T, MPI_MAX, comm);
    if (all[0] != -all[3] || all[1] != -all[4] || all[2] != -all[5])
        return refuse("the processes disagree about the order, rows or cols");
    if (order != ASHLAR_ROW_MAJOR && order != ASHLAR_COL_MAJOR)
        return refuse("order must be ASHLAR_ROW_MAJOR or ASHLAR_COL_MAJOR");
    if (shape[1] < 1 || shape[1] * shape[2] != size) {
        char cause[128];
        snprintf(cause, sizeof cause,
                 "the grid is %" PRId64 " x %" PRId64 ", but there are %d processes", rows, cols,
                 size);
        return refuse(cause);
    }
    if (all[6])
        return refuse("grid is NULL on some process");
    return all[7] ? ashlar_private_grid_fail(ASHLAR_ERROR_OUT_OF_MEMORY,
                                             "grid_create: some process is out of memory")
                  : ASHLAR_SUCCESS;
}

static void arrange(ashlar_grid *grid, MPI_Comm comm, int order)
{
    struct network *network = &grid->network;
    int rank, level, found, *most_tag;
    MPI_Comm_rank(comm, &rank);
    network->row = order == ASHLAR_ROW_MAJOR ? rank / network->cols : rank % network->rows;
    network->col = order == ASHLAR_ROW_MAJOR ? rank % network->cols : rank / network->rows;
    MPI_Comm_split(comm, 0, network->row * network->cols + network->col, &grid->comm);
    MPI_Comm_set_errhandler(grid->comm,
                            MPI_ERRORS_ARE_FATAL); /* a lost message cannot be agreed on */
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&most_tag, &found);
    network->tags = *most_tag;
    MPI_Query_thread(&level);
    network->single_threaded = level == MPI_THREAD_SINGLE;
    find_shares(grid->comm, network);
}

ashlar_status ashlar_grid_create(ashlar_context *context, MPI_Comm comm, int order, int64_t rows,
                                 int64_t cols, ashlar_grid **grid)
{
    DEFER_PTHREAD_CANCEL;
    if (grid)
        *grid = NULL;
    if (!mpi_is_running())
        return refuse("MPI is not running");
    int size, inter = 0, sides[2] = {0};
    if (comm == MPI_COMM_NULL || (MPI_Comm_test_inter(comm, &inter), inter))
        return refuse("comm is MPI_COMM_NULL or an intercommunicator");
    if (rows == 0 && cols == 0) {
        MPI_Comm_size(comm, &size);
        MPI_Dims_create(size, 2, sides);
        rows = sides[1];
        cols = sides[0];
    }
    ashlar_grid *made = calloc(1, sizeof *made);
    ashlar_status status = check_together(comm, order, rows, cols, grid != NULL, made != NULL);
    if (status || !grid || !made) {
        free(made);
        return status;
    }
    made->network = (struct network){context,
                                     (int)max64(rows, 1),
                                     (int)max64(cols, 1),
                                     .post = network_post,
                                     .test_all = network_test_all,
                                     .largest = network_largest};
    arrange(made, comm, order);
    *grid = made;
    return ASHLAR_SUCCESS;
}

ashlar_status ashlar_fortran_grid_create(ashlar_context *context, MPI_Fint comm, int order,
                                         int64_t rows, int64_t cols, ashlar_grid **grid)
{
    return ashlar_grid_create(context, mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, order,
                              rows, cols, grid);
}

void ashlar_grid_destroy(ashlar_grid *grid)
{
    DEFER_PTHREAD_CANCEL;
    if (grid && mpi_is_running())
        MPI_Comm_free(&grid->comm);
    free(grid);
}

ashlar_status ashlar_grid_describe(const ashlar_grid *grid, int64_t *rows, int64_t *cols,
                                   int64_t *row, int64_t *col)
{
    if (!grid)
        return ashlar_private_grid_fail(ASHLAR_ERROR_ARGUMENT, "grid is NULL");
    const struct network *n = &grid->network;
    int64_t *outputs[] = {rows, cols, row, col};
    const int values[] = {n->rows, n->cols, n->row, n->col};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (outputs[i])
            *outputs[i] = values[i];
    return ASHLAR_SUCCESS;
}

static bool make_axis(int64_t index, int64_t block, int64_t process, int64_t first,
                      int64_t processes, struct axis *axis)
{
    *axis = (struct axis){min64(block, INT32_MAX), (int)processes, (int)first, (int)process};
    return index >= 0 && index <= INT32_MAX && block > 0 && processes <= INT32_MAX / 2 &&
           min64(process, first) >= 0 && max64(process, first) < processes;
}

int64_t ashlar_cyclic_count(int64_t n, int64_t block, int64_t process, int64_t first,
                            int64_t processes)
{
    struct axis axis;
    return make_axis(n, block, process, first, processes, &axis) ? axis_count(&axis, n, axis.me)
                                                                 : -1;
}

int64_t ashlar_cyclic_index(int64_t local, int64_t block, int64_t process, int64_t first,
                            int64_t processes)
{
    struct axis axis;
    return make_axis(local, block, process, first, processes, &axis) ? axis_global(&axis, local)
                                                                     : -1;
}

void ashlar_mpi_qr_destroy(ashlar_mpi_qr *qr)
{
    ashlar_private_grid_qr_destroy(qr);
}
