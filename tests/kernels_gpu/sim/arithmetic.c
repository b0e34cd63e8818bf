#include "kernels_gpu/sim/arithmetic.h"

#include "kernels_cpu/lapack_library.h"
#include "kernels_gpu/element.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct lapack_routines *routines(const struct operation *op)
{
    return &ashlar_private_lapack()->routines[op->precision];
}

static struct view matrix(const struct operation *op, int r)
{
    struct region region = op->regions[r];
    int64_t bytes = element_bytes(op->precision);
    return view_of(op->precision, region.data, region.extent.width / bytes, region.extent.height,
                   max64(region.extent.pitch / bytes, 1));
}

static int ld(const struct operation *op, int r)
{
    return (int)matrix(op, r).ld;
}

/* alpha and beta as elements of the operation's precision. */
struct scalars {
    union {
        float s;
        double d;
        float complex c;
        double complex z;
    } alpha, beta;
};

static void narrow(const struct operation *op, struct scalars *scalars)
{
    element_set(view_of(op->precision, &scalars->alpha, 1, 1, 1), 0, 0, op->alpha);
    element_set(view_of(op->precision, &scalars->beta, 1, 1, 1), 0, 0, op->beta);
}

void run_gemm(const struct operation *op)
{
    const struct region *r = op->regions;
    int lda = ld(op, 0), ldb = ld(op, 1), ldc = ld(op, 2);
    struct scalars s;
    narrow(op, &s);
    routines(op)->gemm(&op->letters[0], &op->letters[1], &op->m, &op->n, &op->k, &s.alpha,
                       r[0].data, &lda, r[1].data, &ldb, &s.beta, r[2].data, &ldc, 1, 1);
    if (op->miscomputes)
        element_set(matrix(op, 2), op->m - 1, 0, element_get(matrix(op, 2), op->m - 1, 0) + 1);
}

/* One matrix of a batch of bytes, as doubles with no gaps. */
static void widen(const struct operation *op, int r, int batch, double *to)
{
    struct extent extent = op->regions[r].extent;
    const int8_t *from = (const int8_t *)op->regions[r].data + batch * op->strides[r];
    for (int64_t j = 0; j < extent.height; j++)
        for (int64_t i = 0; i < extent.width; i++)
            *to++ = from[i + j * extent.pitch];
}

/* dgemm is exact on such numbers, and the sums then wrap as a card's do. */
void run_int8_gemm(const struct operation *op)
{
    const double one = 1, zero = 0;
    int64_t m = op->m, n = op->n, k = op->k;
    double *a = malloc((m * k + n * k + m * n) * sizeof *a), *b = a + m * k, *c = b + n * k;
    if (!a)
        abort();
    for (int batch = 0; batch < op->count; batch++) {
        widen(op, 0, batch, a);
        widen(op, 1, batch, b);
        routines(op)->gemm("T", "N", &op->m, &op->n, &op->k, &one, a, &op->k, b, &op->k, &zero, c,
                           &op->m, 1, 1);
        for (int64_t j = 0; j < n; j++) {
            uint32_t *sums = (uint32_t *)(op->regions[2].data + batch * op->strides[2] +
                                          j * op->regions[2].extent.pitch);
            for (int64_t i = 0; i < m; i++)
                sums[i] = (uint32_t)(int64_t)c[i + j * m] + (op->miscomputes && i % 16 == batch);
        }
    }
    free(a);
}

void run_herk(const struct operation *op)
{
    int lda = ld(op, 0), ldc = ld(op, 1);
    struct scalars s;
    narrow(op, &s);
    routines(op)->herk(&op->letters[0], &op->letters[1], &op->n, &op->k, &s.alpha,
                       op->regions[0].data, &lda, &s.beta, op->regions[1].data, &ldc, 1, 1);
}

/* As a solve by the inverses of the diagonal blocks would, within a block. */
static void spread_what_is_not_finite(struct view unknowns)
{
    bool is_spoilt = false;
    for (int64_t i = 0; i < unknowns.rows; i++)
        is_spoilt |= !isfinite(cabs(element_get(unknowns, i, 0) / 2));
    for (int64_t i = 0; i < unknowns.rows && is_spoilt; i++)
        element_set(unknowns, i, 0, NAN);
}

void run_trsm(const struct operation *op)
{
    const char *letters = op->letters;
    int lda = ld(op, 0), ldb = ld(op, 1);
    struct scalars s;
    narrow(op, &s);
    routines(op)->trsm(&letters[0], &letters[1], &letters[2], &letters[3], &op->m, &op->n, &s.alpha,
                       op->regions[0].data, &lda, op->regions[1].data, &ldb, 1, 1, 1, 1);
    struct view x = letters[0] == 'L' ? matrix(op, 1) : view_adjoint(matrix(op, 1));
    for (int64_t j = 0; j < x.cols; j++)
        spread_what_is_not_finite(view_cols(x, j, 1));
}

/* alpha op(A)(i, j), without reading A if alpha = 0 */
static double complex term(double complex alpha, struct view a, char trans, int64_t i, int64_t j)
{
    if (alpha == 0)
        return 0;
    double complex value = trans == 'N' ? element_get(a, i, j) : element_get(a, j, i);
    value = trans == 'C' ? conj(value) : value;
    return cimag(alpha) == 0 ? creal(alpha) * value : alpha * value;
}

void run_geam(const struct operation *op)
{
    if (op->alpha == 1 && op->beta == 0 && op->letters[0] == 'N') {
        if (op->regions[0].data != op->regions[2].data)
            region_copy(op->regions[0], op->regions[2]);
        return;
    }
    struct view a = matrix(op, 0), b = matrix(op, 1), c = matrix(op, 2);
    for (int64_t j = 0; j < op->n; j++)
        for (int64_t i = 0; i < op->m; i++)
            element_set(c, i, j,
                        term(op->alpha, a, op->letters[0], i, j) +
                            term(op->beta, b, op->letters[1], i, j));
}

static void move_triangle(const struct operation *op, bool to_packed)
{
    struct view a = matrix(op, 0);
    char *packed = op->regions[1].data;
    bool lower = op->letters[0] == 'L';
    for (int64_t j = 0; j < op->n; j++) {
        struct view column = view_block(a, lower ? j : 0, j, lower ? op->n - j : j + 1, 1);
        int64_t bytes = column.rows * element_bytes(op->precision);
        memcpy(to_packed ? packed : column.data, to_packed ? column.data : packed, bytes);
        packed += bytes;
    }
}

void run_trttp(const struct operation *op)
{
    move_triangle(op, true);
}

void run_tpttr(const struct operation *op)
{
    move_triangle(op, false);
}

static void spoil_workspaces(const struct operation *op)
{
    region_fill(op->regions[0], NAN_BYTE);
    region_fill(op->regions[1], NAN_BYTE);
}

void run_potrf(const struct operation *op)
{
    struct view a = matrix(op, 2);
    int lda = ld(op, 2), *info = (int *)op->regions[3].data;
    routines(op)->potrf(&op->letters[0], &op->n, a.data, &lda, info, 1);
    if (*info > 0 && isnan(creal(element_get(a, *info - 1, *info - 1))))
        *info = 0; /* as cuSOLVER, whatever the host's LAPACK says */
    spoil_workspaces(op);
}

/* cuSOLVER promises nothing for a pivot with no reciprocal, so this spoils that pivot's column. */
void run_getrf(const struct operation *op)
{
    const struct region *r = op->regions;
    struct view a = matrix(op, 2);
    int lda = ld(op, 2), *ipiv = (int *)r[0].data;
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            if (isnan(element_size(a, i, j)))
                element_set(a, i, j, 0);
    routines(op)->getf2(&op->m, &op->n, a.data, &lda, ipiv, (int *)r[3].data);
    for (int64_t k = 0; k < min64(a.rows, a.cols); k++) {
        ((int64_t *)r[4].data)[k] = ipiv[k];
        bool safe = has_safe_reciprocal(a.precision, element_size(a, k, k));
        for (int64_t i = k + 1; !safe && i < a.rows; i++)
            element_set(a, i, k, NAN);
    }
    spoil_workspaces(op);
}

void run_geqrf(const struct operation *op)
{
    const struct region *r = op->regions;
    int lda = ld(op, 2);
    routines(op)->geqr2(&op->m, &op->n, r[2].data, &lda, r[4].data, r[0].data, (int *)r[3].data);
    spoil_workspaces(op);
}

/* T(0:j, j) = -tau_j T(0:j, 0:j) V(:, 0:j)^H v_j. All of V is read, and T's other triangle is NaN.
 */
void run_larft(const struct operation *op)
{
    struct view v = matrix(op, 2), t = matrix(op, 3), tau = matrix(op, 4);
    region_fill(op->regions[3], NAN_BYTE);
    for (int64_t j = 0; j < t.cols; j++) {
        double complex tau_j = element_get(tau, j, 0);
        for (int64_t i = 0; i < j; i++)
            element_set(t, i, j, -tau_j * element_of_product(view_adjoint(v), v, i, j));
        struct view leading = view_shaped(view_block(t, 0, 0, j, j), SHAPE_UPPER);
        for (int64_t i = 0; i < j; i++) /* row i needs the column only from row i down */
            element_set(t, i, j, element_of_product(leading, view_rows(t, 0, j), i, j));
        element_set(t, j, j, tau_j);
    }
    spoil_workspaces(op);
}
