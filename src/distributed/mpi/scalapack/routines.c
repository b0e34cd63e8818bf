/* ScaLAPACK's Cholesky routines. This file is compiled once for each precision. */
#include "distributed/mpi/scalapack/libraries.h"
#include "kernels_cpu/precision.h"

#define FORTRAN(name) LETTERED(p, name##_)

typedef void factor_routine(const char *uplo, const int *n, scalar *a, const int *ia, const int *ja,
                            const int *desca, int *info, size_t uplo_length);
typedef void solve_routine(const char *uplo, const int *n, const int *nrhs, scalar *a,
                           const int *ia, const int *ja, const int *desca, scalar *b, const int *ib,
                           const int *jb, const int *descb, int *info, size_t uplo_length);

__attribute__((visibility("default"))) factor_routine FORTRAN(potrf);
__attribute__((visibility("default"))) solve_routine FORTRAN(potrs), FORTRAN(posv);

/* Callers in C often leave the length out, so it is never read. */

void FORTRAN(potrf)(const char *uplo, const int *n, scalar *a, const int *ia, const int *ja,
                    const int *desca, int *info, size_t uplo_length)
{
    (void)uplo_length;
    const struct scalapack_call call = {PRECISION, GRID_POTRF, *uplo, *n,
                                        .a = {a, *ia, *ja, desca}};
    factor_routine *theirs;
    if (!ashlar_took(&call, info) && (*(void **)&theirs = real_routine(__func__, info)))
        theirs(uplo, n, a, ia, ja, desca, info, 1);
}

static void solve(const char *symbol, enum cholesky_steps steps, const char *uplo, const int *n,
                  const int *nrhs, scalar *a, const int *ia, const int *ja, const int *desca,
                  scalar *b, const int *ib, const int *jb, const int *descb, int *info)
{
    const struct scalapack_call call = {
        PRECISION, steps, *uplo, *n, *nrhs, .a = {a, *ia, *ja, desca}, .b = {b, *ib, *jb, descb}};
    solve_routine *theirs;
    if (!ashlar_took(&call, info) && (*(void **)&theirs = real_routine(symbol, info)))
        theirs(uplo, n, nrhs, a, ia, ja, desca, b, ib, jb, descb, info, 1);
}

void FORTRAN(potrs)(const char *uplo, const int *n, const int *nrhs, scalar *a, const int *ia,
                    const int *ja, const int *desca, scalar *b, const int *ib, const int *jb,
                    const int *descb, int *info, size_t uplo_length)
{
    (void)uplo_length;
    solve(__func__, GRID_POTRS, uplo, n, nrhs, a, ia, ja, desca, b, ib, jb, descb, info);
}

void FORTRAN(posv)(const char *uplo, const int *n, const int *nrhs, scalar *a, const int *ia,
                   const int *ja, const int *desca, scalar *b, const int *ib, const int *jb,
                   const int *descb, int *info, size_t uplo_length)
{
    (void)uplo_length;
    solve(__func__, GRID_POSV, uplo, n, nrhs, a, ia, ja, desca, b, ib, jb, descb, info);
}
