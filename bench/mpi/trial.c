#include "trial.h"

#include "autotune/trials/residual.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridexit(int context);
void pdpotrf_(const char *uplo, const int *n, double *a, const int *ia, const int *ja,
              const int *desca, int *info, size_t uplo_length);
void pdgeqrf_(const int *m, const int *n, double *a, const int *ia, const int *ja, const int *desca,
              double *tau, double *work, const int *lwork, int *info);

/* This process's part, with the whole matrix's index of each row and column. */
struct local {
    MPI_Comm comm;
    int n, block, rows, cols, ld;
    int *row_index, *col_index;
    double *a;
};

static void require(bool holds, const char *cause)
{
    if (holds)
        return;
    fprintf(stderr, "ashlar-mpi-bench: %s\n", cause);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    require(memory != NULL, "out of memory");
    return memory;
}

/* Symmetric, in [-1, 1], with a diagonal that makes it definite. */
static double element(int n, int i, int j)
{
    return i == j ? n : noise(max64(i, j) << 32 | min64(i, j));
}

static int *indices(int count, int block, int process, int processes)
{
    int *index = zeroed(count, sizeof *index);
    for (int i = 0; i < count; i++)
        index[i] = (int)ashlar_cyclic_index(i, block, process, 0, processes);
    return index;
}

/* The leading dimension is an odd number of cache lines, which suits both libraries. */
static struct local make_local(MPI_Comm comm, struct trial t)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    struct local l = {comm, t.n, t.block,
                      (int)ashlar_cyclic_count(t.n, t.block, rank / t.cols, 0, t.rows),
                      .cols = (int)ashlar_cyclic_count(t.n, t.block, rank % t.cols, 0, t.cols)};
    l.ld = ((l.rows + 7) / 8 | 1) * 8;
    l.row_index = indices(l.rows, t.block, rank / t.cols, t.rows);
    l.col_index = indices(l.cols, t.block, rank % t.cols, t.cols);
    l.a = zeroed((size_t)l.ld * l.cols, sizeof *l.a);
    for (int j = 0; j < l.cols; j++)
        for (int i = 0; i < l.rows; i++)
            l.a[i + (size_t)j * l.ld] = element(t.n, l.row_index[i], l.col_index[j]);
    return l;
}

/* M x or M^T x, where M is a triangle of the whole matrix, or all of it. */
static double complex *whole_product(struct vectors *v, const struct local *l, enum shape part,
                                     bool transposed, const double complex *x)
{
    double complex *y = zero_vector(v);
    for (int j = 0; j < l->cols; j += l->block) {
        for (int i = 0; i < l->rows; i += l->block) {
            int row = l->row_index[i], col = l->col_index[j];
            struct view tile =
                view_of(PRECISION_D, l->a + i + (size_t)j * l->ld, min64(l->block, l->rows - i),
                        min64(l->block, l->cols - j), l->ld);
            tile.shape = row == col ? part : SHAPE_FULL;
            if (part == SHAPE_FULL || (part == SHAPE_LOWER ? row >= col : row <= col))
                add_product(transposed ? view_adjoint(tile) : tile, x + (transposed ? row : col),
                            y + (transposed ? col : row));
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, y, 2 * l->n, MPI_DOUBLE, MPI_SUM, l->comm);
    return y;
}

static double synchronized_time(MPI_Comm comm)
{
    MPI_Barrier(comm);
    return MPI_Wtime();
}

static double time_ashlar(struct local *l, struct trial t)
{
    ashlar_grid *grid;
    ashlar_mpi_qr *qr = NULL;
    ashlar_cyclic layout = {t.block, t.block, 0, 0, l->ld};
    require(!ashlar_grid_create(NULL, l->comm, ASHLAR_ROW_MAJOR, t.rows, t.cols, &grid),
            ashlar_last_error());
    double start = synchronized_time(l->comm);
    ashlar_status status = t.method == CHOLESKY
                               ? ashlar_mpi_dpotrf(grid, t.uplo, t.n, l->a, &layout, NULL)
                               : ashlar_mpi_dqr_factor(grid, t.n, t.n, l->a, &layout, &qr);
    double seconds = synchronized_time(l->comm) - start;
    require(!status, ashlar_last_error());
    ashlar_mpi_qr_destroy(qr);
    ashlar_grid_destroy(grid);
    return seconds;
}

static double time_scalapack(struct local *l, struct trial t)
{
    int system = Csys2blacs_handle(l->comm), context = system, one = 1, info = 0;
    Cblacs_gridinit(&context, "Row", t.rows, t.cols);
    const int descriptor[] = {1, context, t.n, t.n, t.block, t.block, 0, 0, l->ld};
    int lwork = t.block * (l->rows + l->cols + t.block);
    double *tau = zeroed(l->cols, sizeof *tau), *work = zeroed(lwork, sizeof *work);
    double start = synchronized_time(l->comm);
    if (t.method == CHOLESKY)
        pdpotrf_(&t.uplo, &t.n, l->a, &one, &one, descriptor, &info, 1);
    else
        pdgeqrf_(&t.n, &t.n, l->a, &one, &one, descriptor, tau, work, &lwork, &info);
    double seconds = synchronized_time(l->comm) - start;
    require(info == 0, "ScaLAPACK failed");
    free(tau);
    free(work);
    Cblacs_gridexit(context);
    Cfree_blacs_system_handle(system);
    return seconds;
}

/* F^T F x is A x for Cholesky's upper factor, and A^T A x for QR's. */
double run_trial(MPI_Comm comm, struct trial trial)
{
    struct local l = make_local(comm, trial);
    struct vectors v = vectors_open(trial.n);
    const double complex *want = whole_product(&v, &l, SHAPE_FULL, false, v.x);
    if (trial.method == QR)
        want = whole_product(&v, &l, SHAPE_FULL, true, want);
    double seconds = (trial.library == ASHLAR ? time_ashlar : time_scalapack)(&l, trial);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
    bool lower = trial.method == CHOLESKY && trial.uplo == 'L';
    enum shape factor = lower ? SHAPE_LOWER : SHAPE_UPPER;
    const double complex *got =
        whole_product(&v, &l, factor, !lower, whole_product(&v, &l, factor, lower, v.x));
    require(vectors_close(&v, got, want, trial.n, PRECISION_D) < RESIDUAL_LIMIT,
            "a factor is wrong");
    free(l.a);
    free(l.row_index);
    free(l.col_index);
    return 1e-9 * (trial.method == QR ? 4 : 1) * pow(trial.n, 3) / 3 / seconds;
}
