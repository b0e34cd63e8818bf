#include "trial.h"

#include <float.h>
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

enum { RESIDUAL_LIMIT = 30 };

/* This process's part, with the whole matrix's index of each row and column. */
struct local {
    MPI_Comm comm;
    int n, rows, cols, ld;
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

/* Symmetric, in [-1, 1] by a multiplicative hash, with a diagonal that makes it definite. */
static double element(int n, int i, int j)
{
    uint64_t z = ((uint64_t)(i > j ? i : j) << 32 | (uint64_t)(i > j ? j : i)) * 0x9e3779b97f4a7c15;
    return i == j ? n : (double)(int64_t)((z ^ z >> 29) * 0xbf58476d1ce4e5b9) * 0x1p-63;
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
    struct local l = {comm, t.n, (int)ashlar_cyclic_count(t.n, t.block, rank / t.cols, 0, t.rows),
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

/* M x or M^T x, in place of x, where M is the triangle 'L' or 'U' of the matrix, or all ('A'). */
static void multiply(const struct local *l, char part, bool transposed, double *x)
{
    double *y = zeroed(l->n, sizeof *y);
    for (int j = 0; j < l->cols; j++) {
        for (int i = 0, col = l->col_index[j]; i < l->rows; i++) {
            int row = l->row_index[i];
            if (part == 'A' || (part == 'L' ? row >= col : row <= col))
                y[transposed ? col : row] +=
                    l->a[i + (size_t)j * l->ld] * x[transposed ? row : col];
        }
    }
    MPI_Allreduce(y, x, l->n, MPI_DOUBLE, MPI_SUM, l->comm);
    free(y);
}

static double *probe(int n)
{
    double *x = zeroed(n, sizeof *x);
    for (int i = 0; i < n; i++)
        x[i] = element(n, i, n);
    return x;
}

/* F^T F x is A x for Cholesky's upper factor, and A^T A x for QR's. */
static void check(const struct local *l, struct trial t, const double *expected)
{
    bool lower = t.method == CHOLESKY && t.uplo == 'L';
    double *x = probe(t.n), size = 0;
    multiply(l, lower ? 'L' : 'U', lower, x);
    multiply(l, lower ? 'L' : 'U', !lower, x);
    for (int i = 0; i < t.n; i++)
        size = fmax(size, fabs(expected[i]));
    for (int i = 0; i < t.n; i++)
        require(fabs(x[i] - expected[i]) < RESIDUAL_LIMIT * size * t.n * DBL_EPSILON / 2,
                "a factor is wrong");
    free(x);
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

double run_trial(MPI_Comm comm, struct trial trial)
{
    struct local l = make_local(comm, trial);
    double *expected = probe(trial.n);
    for (int times = trial.method == QR ? 2 : 1; times > 0; times--)
        multiply(&l, 'A', false, expected);
    double seconds = (trial.library == ASHLAR ? time_ashlar : time_scalapack)(&l, trial);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
    check(&l, trial, expected);
    free(expected);
    free(l.a);
    free(l.row_index);
    free(l.col_index);
    return 1e-9 * (trial.method == QR ? 4 : 1) * pow(trial.n, 3) / 3 / seconds;
}
