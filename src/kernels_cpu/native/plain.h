/* Plain products, for one instruction set and precision. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_PLAIN_H
#define ASHLAR_KERNELS_CPU_NATIVE_PLAIN_H

#include "kernels_cpu/native/plain_tiles.h"
#include "kernels_cpu/plain_product.h"

#define plain_copy VARIANT(plain_copy)
#define plain_gemm VARIANT(plain_gemm)
#define plain_transposed VARIANT(plain_transposed)
#define plain_vectors VARIANT(plain_vectors)
#define plain_solve VARIANT(plain_solve)
#define plain_level3 VARIANT(plain_level3)

/* The most that one copy takes of the scratch. */
enum { PLAIN_COPY_BYTES = PLAIN_SCRATCH_BYTES / 8 };

typedef void plain_routine(const struct plain_product *p, char *scratch);

/* For one term, GENERAL factors, and a C that is not transposed. None of the sizes is zero. The
 * imaginary parts of C's diagonal are treated as any others. It takes up to three copies. */
plain_routine plain_gemm;

/* For a factor with a structure. It takes two copies of the other, which is not transposed. */
plain_routine plain_vectors;

/* The trsm primitive for a B that is no adjoint, with no scratch. False, with nothing done, if the
 * diagonal has no safe reciprocals. */
bool plain_solve(const struct view *t, const struct view *b);

/* Whether the gemm primitive's product is small or skinny, and is one that plain_gemm can do. */
INLINE bool plain_takes(const struct view *a, const struct view *b, const struct view *c)
{
    bool is_small = (c->rows | c->cols | a->cols) < 128 && c->rows * c->cols * a->cols <= 1 << 18;
    return !(a->sliver | b->sliver | c->sliver) && (c->shape == SHAPE_FULL || c->rows == c->cols) &&
           (is_small || (min64(c->rows, c->cols) <= 2 && a->cols <= PLAIN_LARGEST_ORDER));
}

INLINE struct plain_matrix plain_of(const struct view *v)
{
    return (struct plain_matrix){v->data,    v->ld,
                                 GENERAL,    v->adjoint ? shape_mirrored(v->shape) : v->shape,
                                 v->adjoint, v->adjoint};
}

INLINE void plain_gemm_of_views(double alpha, const struct view *a, const struct view *b,
                                double beta, const struct view *c, char *scratch)
{
    plain_gemm(&(struct plain_product){c->rows,
                                       c->cols,
                                       a->cols,
                                       plain_of(a),
                                       plain_of(b),
                                       plain_of(c),
                                       {alpha, 0, NULL},
                                       {beta, 0, NULL},
                                       1,
                                       false},
               scratch);
}

/* As in struct block_kernels. */
void plain_level3(const struct executor *x, const struct plain_product *p);

/* Whether the product is done sooner than vectors could be set up for it. */
INLINE bool suits_scalars(const struct plain_product *p)
{
    int64_t most = p->c.shape != SHAPE_FULL ? (p->terms == 2 ? 150 : 80)
                   : p->a.transposed        ? 36
                                            : 12;
    return (p->m | p->n | p->k) < 64 && p->m * p->n * (p->k + 1) * PARTS <= most;
}

/* Whether a full C has so few rows that vectors had better run along its columns. */
INLINE bool is_better_transposed(const struct plain_product *p)
{
    return p->m <= WIDTH && min64(p->n, p->k) >= 4 * p->m && p->n * p->k >= 200 &&
           p->m * p->n <= PLAIN_COPY_BYTES / (int64_t)sizeof(scalar);
}

/* Has the routine compute the transposed product into the scratch, and adds that to C. */
void plain_transposed(plain_routine *routine, const struct plain_product *p, char *scratch);

/* Scratch for a matrix. Its rows are padded to whole vectors. */
INLINE struct plain_matrix plain_scratch(char **scratch, int64_t rows, int64_t cols)
{
    struct plain_matrix x = {.data = *scratch, .ld = padded_ld(PRECISION, rows)};
    *scratch += x.ld * cols * (int64_t)sizeof(scalar);
    return x;
}

/* Replaces X by a copy in the scratch, which is not transposed. It reads all of X, and fills the
 * padding with zeros or with X's last row. */
void plain_copy(struct plain_matrix *x, int64_t rows, int64_t cols, char **scratch);

INLINE scalar scalar_of(const struct factor *f)
{
    return make_scalar((real)f->re, (real)f->im);
}

#endif
