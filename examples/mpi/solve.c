/* Solves (n I + 1 1^T) x = 2n 1 on all the processes of an MPI job. Every element of x is 1. */
#include <ashlar/mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000, BLOCK = 96 };

static void require(ashlar_status status)
{
    if (status != ASHLAR_SUCCESS) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(void)
{
    ashlar_grid *grid;
    int64_t rows, cols, row, col;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    require(ashlar_grid_create(NULL, MPI_COMM_WORLD, ASHLAR_ROW_MAJOR, 0, 0, &grid));
    require(ashlar_grid_describe(grid, &rows, &cols, &row, &col));

    int64_t m = ashlar_cyclic_count(N, BLOCK, row, 0, rows);
    int64_t n = ashlar_cyclic_count(N, BLOCK, col, 0, cols);
    ashlar_cyclic layout = {.row_block = BLOCK, .col_block = BLOCK, .ld = m};
    double *a = calloc(m * n + 1, sizeof *a), *b = calloc(m + 1, sizeof *b);
    for (int64_t i = 0; a && b && i < m; i++) {
        int64_t k = ashlar_cyclic_index(i, BLOCK, row, 0, rows);
        for (int64_t j = 0; j < n; j++)
            a[i + j * m] = k == ashlar_cyclic_index(j, BLOCK, col, 0, cols) ? N + 1 : 1;
        b[i] = 2 * N;
    }
    require(ashlar_mpi_dposv(grid, 'L', N, 1, a, &layout, b, &layout, NULL));

    int wrong = 0; /* the grid's first column has x */
    for (int64_t i = 0; b && col == 0 && i < m; i++)
        wrong += !(fabs(b[i] - 1) < 1e-12);
    printf("process (%d, %d): %d wrong\n", (int)row, (int)col, wrong);
    free(a);
    free(b);
    ashlar_grid_destroy(grid);
    MPI_Finalize();
    return wrong != 0;
}
