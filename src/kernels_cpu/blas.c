/* The `blas` kernel set: the primitives as calls of the machine's BLAS and LAPACK. It serves every
 * CPU, and is the reference for the native sets. */
#include "kernels_cpu/lapack_library.h"
#include "kernels_cpu/native/native.h"

/* geqr2 needs tau and a work vector, for a leaf of at most this many columns. */
enum { WIDEST_LEAF = 65536 };
_Static_assert(2 * (int64_t)WIDEST_LEAF <= PACKED_SCALARS, "the scratch holds both");

static const struct lapack_routines *enter(void)
{
    ashlar_private_lapack_enter();
    return &ashlar_private_lapack()->routines[PRECISION];
}

static const char *trans(struct view v)
{
    return !v.adjoint ? "N" : IS_COMPLEX ? "C" : "T";
}

static const char *uplo(struct view v)
{
    return view_stored(v).shape == SHAPE_LOWER ? "L" : "U";
}

#define INTEGER(value) (&(int){(int)(value)})

static void blas_gemm(const struct executor *x, double alpha, struct view a, struct view b,
                      double beta, struct view c)
{
    (void)x;
    enter()->gemm(trans(a), trans(b), INTEGER(c.rows), INTEGER(c.cols), INTEGER(a.cols),
                  &(scalar){(real)alpha}, a.data, INTEGER(a.ld), b.data, INTEGER(b.ld),
                  &(scalar){(real)beta}, c.data, INTEGER(c.ld), 1, 1);
    ashlar_private_lapack_leave();
}

static void blas_herk(const struct executor *x, double alpha, struct view a, double beta,
                      struct view c)
{
    (void)x;
    enter()->herk(uplo(c), trans(a), INTEGER(c.rows), INTEGER(a.cols), &(real){(real)alpha}, a.data,
                  INTEGER(a.ld), &(real){(real)beta}, c.data, INTEGER(c.ld), 1, 1);
    ashlar_private_lapack_leave();
}

/* The library's own trsm will not do. OpenBLAS's multiplies by the diagonal's reciprocals, which
 * can overflow, and on AVX2 its strsm carries an infinity to unknowns that do not depend on it. */
static void blas_trsm(const struct executor *x, struct view t, struct view b)
{
    trsm_by_halves(x, t, b, 32);
}

/* OpenBLAS reports success on NaN, which then shows on the diagonal. */
static int64_t blas_potrf(const struct executor *x, struct view a)
{
    (void)x;
    int info = 0;
    enter()->potrf(uplo(a), INTEGER(a.rows), a.data, INTEGER(a.ld), &info, 1);
    ashlar_private_lapack_leave();
    for (int64_t j = 0; j < (info ? info : a.rows); j++)
        if (!(re(*stored_at(&a, j, j)) > 0))
            return j + 1;
    return info;
}

/* The sign of a zero pivot decides that of R's row, and OpenBLAS's complex gemm for AVX2 gives -0
 * for 0 - 0. Adding 0 undoes that. */
static void blas_geqrf(const struct executor *x, struct view a, struct view t)
{
    for (int64_t j = 0; IS_COMPLEX && j < a.cols; j++)
        *stored_at(&a, j, j) += 0;
    scalar *tau = (scalar *)x->scratch;
    int info = 0;
    enter()->geqr2(INTEGER(a.rows), INTEGER(a.cols), a.data, INTEGER(a.ld), tau, tau + a.cols,
                   &info);
    ashlar_private_lapack_leave();
    for (int64_t j = 0; j < a.cols; j++)
        *stored_at(&t, j, j) = tau[j];
}

const struct primitives TYPED(blas_primitives) = {
    .gemm = blas_gemm,
    .herk = blas_herk,
    .trsm = blas_trsm,
    .copy = move_copy,
    .add = move_add,
    .clear = move_clear,
    .largest = move_largest,
    .potrf = blas_potrf,
    .geqrf = blas_geqrf,
    .getf2 = native_getf2,
    .laswp = native_laswp,
    .scratch_bytes = PACKED_SCALARS * sizeof(scalar),
};
