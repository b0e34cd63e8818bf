/* Ashlar on MPI: Cholesky and QR of matrices in ScaLAPACK's block-cyclic layout, in place. Link
 * with -lashlar_mpi -lashlar.
 *
 * Unless stated, a function is collective over its grid, and every process gets the same status and
 * pivot. One thread at a time may use a grid. Statuses and letters are those of ashlar.h.
 *
 * MPI is called only on the calling thread, so MPI_THREAD_FUNNELED is enough if that is the thread
 * that started MPI; any other needs MPI_THREAD_SERIALIZED. MPI_THREAD_SINGLE, which plain MPI_Init
 * usually gives, allows no second thread: the defaults are then one thread and no GPU. */
#ifndef ASHLAR_MPI_H
#define ASHLAR_MPI_H

#include <ashlar/ashlar.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Grids and layouts ----------------------------------------------------------------------- */

typedef struct ashlar_grid ashlar_grid;

/* Arranges all the communicator's processes in rows x cols, by rank along the rows for
 * ASHLAR_ROW_MAJOR, as BLACS does by default, or down the columns. With rows = cols = 0 the grid is
 * as square as can be, and not taller than wide. The context, which may be NULL, must outlast the
 * grid; the communicator need not. On failure *grid is NULL. */
ashlar_status ashlar_grid_create(ashlar_context *context, MPI_Comm comm, int order, int64_t rows,
                                 int64_t cols, ashlar_grid **grid);

/* Before MPI_Finalize. NULL is ignored. */
void ashlar_grid_destroy(ashlar_grid *grid);

/* The grid's size, and this process's place from 0. Any output may be NULL. Not collective. */
ashlar_status ashlar_grid_describe(const ashlar_grid *grid, int64_t *rows, int64_t *cols,
                                   int64_t *row, int64_t *col);

/* Blocks are dealt in turn to the grid's rows and columns, from process (first_row, first_col).
 * Each process keeps its own by columns. In a ScaLAPACK descriptor these are MB, NB, RSRC, CSRC and
 * LLD. Only `ld` may differ between processes. */
typedef struct ashlar_cyclic {
    int64_t row_block, col_block;
    int64_t first_row, first_col;
    int64_t ld;
} ashlar_cyclic;

/* These two are about one dimension, and are not collective. They give -1 for a bad argument. */

/* How many of n rows or columns a process has, as ScaLAPACK's NUMROC. */
int64_t ashlar_cyclic_count(int64_t n, int64_t block, int64_t process, int64_t first,
                            int64_t processes);

/* The index in the whole matrix of one of them. Both count from 0. */
int64_t ashlar_cyclic_index(int64_t local, int64_t block, int64_t process, int64_t first,
                            int64_t processes);

/* ---- Cholesky -------------------------------------------------------------------------------- */

/* Sizes are the whole matrix's, and arrays are this process's part, in host memory. One with no
 * elements may be NULL. A's blocks are square. Another matrix has A's row_block and first_row. */

/* As ashlar_?potrf. */
ashlar_status ashlar_mpi_spotrf(ashlar_grid *grid, char uplo, int64_t n, float *a,
                                const ashlar_cyclic *layout_a, int64_t *pivot);
ashlar_status ashlar_mpi_dpotrf(ashlar_grid *grid, char uplo, int64_t n, double *a,
                                const ashlar_cyclic *layout_a, int64_t *pivot);
ashlar_status ashlar_mpi_cpotrf(ashlar_grid *grid, char uplo, int64_t n, ashlar_complex_float *a,
                                const ashlar_cyclic *layout_a, int64_t *pivot);
ashlar_status ashlar_mpi_zpotrf(ashlar_grid *grid, char uplo, int64_t n, ashlar_complex_double *a,
                                const ashlar_cyclic *layout_a, int64_t *pivot);

/* As ashlar_?potrs. */
ashlar_status ashlar_mpi_spotrs(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs,
                                const float *a, const ashlar_cyclic *layout_a, float *b,
                                const ashlar_cyclic *layout_b);
ashlar_status ashlar_mpi_dpotrs(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs,
                                const double *a, const ashlar_cyclic *layout_a, double *b,
                                const ashlar_cyclic *layout_b);
ashlar_status ashlar_mpi_cpotrs(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs,
                                const ashlar_complex_float *a, const ashlar_cyclic *layout_a,
                                ashlar_complex_float *b, const ashlar_cyclic *layout_b);
ashlar_status ashlar_mpi_zpotrs(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs,
                                const ashlar_complex_double *a, const ashlar_cyclic *layout_a,
                                ashlar_complex_double *b, const ashlar_cyclic *layout_b);

/* As ashlar_?posv. */
ashlar_status ashlar_mpi_sposv(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs, float *a,
                               const ashlar_cyclic *layout_a, float *b,
                               const ashlar_cyclic *layout_b, int64_t *pivot);
ashlar_status ashlar_mpi_dposv(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs, double *a,
                               const ashlar_cyclic *layout_a, double *b,
                               const ashlar_cyclic *layout_b, int64_t *pivot);
ashlar_status ashlar_mpi_cposv(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs,
                               ashlar_complex_float *a, const ashlar_cyclic *layout_a,
                               ashlar_complex_float *b, const ashlar_cyclic *layout_b,
                               int64_t *pivot);
ashlar_status ashlar_mpi_zposv(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs,
                               ashlar_complex_double *a, const ashlar_cyclic *layout_a,
                               ashlar_complex_double *b, const ashlar_cyclic *layout_b,
                               int64_t *pivot);

/* ---- Tile QR --------------------------------------------------------------------------------- */

/* This process's part of a QR that is not in the array. It remembers A's sizes and layout. */
typedef struct ashlar_mpi_qr ashlar_mpi_qr;

/* Not collective. NULL is ignored. */
void ashlar_mpi_qr_destroy(ashlar_mpi_qr *qr);

/* A = Q R. R replaces the upper triangle of A, and the rest of A and *qr hold Q, which is not in
 * ScaLAPACK's format. On failure *qr is NULL. */
ashlar_status ashlar_mpi_sqr_factor(ashlar_grid *grid, int64_t m, int64_t n, float *a,
                                    const ashlar_cyclic *layout_a, ashlar_mpi_qr **qr);
ashlar_status ashlar_mpi_dqr_factor(ashlar_grid *grid, int64_t m, int64_t n, double *a,
                                    const ashlar_cyclic *layout_a, ashlar_mpi_qr **qr);
ashlar_status ashlar_mpi_cqr_factor(ashlar_grid *grid, int64_t m, int64_t n,
                                    ashlar_complex_float *a, const ashlar_cyclic *layout_a,
                                    ashlar_mpi_qr **qr);
ashlar_status ashlar_mpi_zqr_factor(ashlar_grid *grid, int64_t m, int64_t n,
                                    ashlar_complex_double *a, const ashlar_cyclic *layout_a,
                                    ashlar_mpi_qr **qr);

/* Replaces C, which has as many rows as A and n columns, by op(Q) C. */
ashlar_status ashlar_mpi_sqr_apply(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t n, const float *a, float *c,
                                   const ashlar_cyclic *layout_c);
ashlar_status ashlar_mpi_dqr_apply(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t n, const double *a, double *c,
                                   const ashlar_cyclic *layout_c);
ashlar_status ashlar_mpi_cqr_apply(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t n, const ashlar_complex_float *a,
                                   ashlar_complex_float *c, const ashlar_cyclic *layout_c);
ashlar_status ashlar_mpi_zqr_apply(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t n, const ashlar_complex_double *a,
                                   ashlar_complex_double *c, const ashlar_cyclic *layout_c);

/* As ashlar_?qr_solve: least squares with `trans` 'N', and the solution of least norm of A^H X = B
 * with 'C'. B has as many rows as A. */
ashlar_status ashlar_mpi_sqr_solve(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t nrhs, const float *a, float *b,
                                   const ashlar_cyclic *layout_b, int64_t *pivot);
ashlar_status ashlar_mpi_dqr_solve(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t nrhs, const double *a, double *b,
                                   const ashlar_cyclic *layout_b, int64_t *pivot);
ashlar_status ashlar_mpi_cqr_solve(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t nrhs, const ashlar_complex_float *a,
                                   ashlar_complex_float *b, const ashlar_cyclic *layout_b,
                                   int64_t *pivot);
ashlar_status ashlar_mpi_zqr_solve(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans,
                                   int64_t nrhs, const ashlar_complex_double *a,
                                   ashlar_complex_double *b, const ashlar_cyclic *layout_b,
                                   int64_t *pivot);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
