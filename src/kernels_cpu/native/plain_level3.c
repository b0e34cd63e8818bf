/* The level-3 routines as plain products. A factor with a structure is cut into panels: a square on
 * the diagonal, which is written out in full, and the rest of its stored columns. */
#include "kernels_cpu/block_kernels.h"
#include "kernels_cpu/native/native.h"
#include "kernels_cpu/native/plain.h"

/* A narrow panel is still in the cache when its mirror image is used. */
enum { FEW_OTHERS = 12, NARROW_PANEL = 16, LONE_PANEL = 48, WIDE_PANEL = IS_COMPLEX ? 96 : 144 };

/* The stored triangle's part of the WIDTH x WIDTH square at (row, col), without the diagonal. */
SPECIALIZED void load_square(const struct plain_matrix *t, int64_t order, int64_t row, int64_t col,
                             bool whole, vec v[WIDTH])
{
    const scalar *from = (const scalar *)t->data + row + col * t->ld;
    uint64_t rows = (UINT64_C(1) << min64(order - row, WIDTH) * PARTS) - 1;
    UNROLLED
    for (int j = 0; j < WIDTH; j++) {
        uint64_t above = (UINT64_C(1) << j * PARTS) - 1, below = ~UINT64_C(0) << (j + 1) * PARTS;
        uint64_t lanes = row != col ? rows : rows & (t->shape == SHAPE_LOWER ? below : above);
        v[j] = whole             ? vec_load(from + j * t->ld)
               : col + j < order ? vec_load_masked(from + j * t->ld, lanes_of(lanes))
                                 : vec_zero();
    }
}

/* All are constants. A triangle has zeros in place of its stored part, or of the mirror image. */
struct parts {
    bool straight, mirror;
};

/* Lane j holds element `index` of the diagonal, and the others zeros. */
SPECIALIZED vec diagonal_in_lane(const struct plain_matrix *t, int64_t index, int j)
{
    const scalar *stored = (const scalar *)t->data + index * (t->ld + 1);
    scalar d = t->structure == UNIT_TRIANGULAR ? 1
               : t->structure == HERMITIAN     ? re(*stored)
                                               : *stored;
    vec all = IS_COMPLEX ? vec_pairs(re(d), im(d)) : vec_splat(re(d));
    return (vec)((vec_bits)all & lanes_from(j) & ~lanes_from(j + 1));
}

/* Writes that square and its mirror image. */
SPECIALIZED void expand_square(const struct plain_matrix *t, struct parts parts, int64_t order,
                               int64_t row, int64_t col, bool whole, scalar *to, int64_t ld)
{
    vec v[WIDTH], image[WIDTH];
    load_square(t, order, row, col, whole, v);
    UNROLLED
    for (int j = 0; j < WIDTH; j++) {
        image[j] = !parts.mirror               ? vec_zero()
                   : t->structure == HERMITIAN ? vec_conjugate(v[j])
                                               : v[j];
        v[j] = parts.straight ? v[j] : vec_zero();
    }
    if (parts.mirror)
        vec_transpose(image);
    UNROLLED
    for (int j = 0; j < WIDTH; j++) {
        if (row == col)
            v[j] += image[j] + diagonal_in_lane(t, min64(col + j, order - 1), j);
        else
            vec_store(to + col + (row + j) * ld, image[j]);
        vec_store(to + row + (col + j) * ld, v[j]);
    }
}

SPECIALIZED void expand_squares(const struct plain_matrix *t, struct parts parts, int64_t order,
                                scalar *to, int64_t ld)
{
    bool lower = t->shape == SHAPE_LOWER;
    for (int64_t col = 0; col < order; col += WIDTH) {
        expand_square(t, parts, order, col, col, false, to, ld);
        for (int64_t other = 0; other < col; other += WIDTH) {
            int64_t i = lower ? col : other, j = lower ? other : col;
            __asm__("" : "+r"(ld)); /* or setting up outlasts a small matrix */
            if (i == j)
                __builtin_unreachable();
            if (col + WIDTH <= order)
                expand_square(t, parts, order, i, j, true, to, ld);
            else
                expand_square(t, parts, order, i, j, false, to, ld);
        }
    }
}

/* Replaces T by a GENERAL matrix in the scratch. */
static void expand(struct plain_matrix *matrix, int64_t order, char **scratch)
{
    const struct plain_matrix t = {matrix->data,  matrix->ld,         matrix->structure,
                                   matrix->shape, matrix->transposed, matrix->conjugate};
    struct plain_matrix full = plain_scratch(scratch, order, round_up(order, WIDTH));
    if (!is_triangular(&t))
        expand_squares(&t, (struct parts){true, true}, order, (scalar *)full.data, full.ld);
    else if (t.transposed)
        expand_squares(&t, (struct parts){false, true}, order, (scalar *)full.data, full.ld);
    else
        expand_squares(&t, (struct parts){true, false}, order, (scalar *)full.data, full.ld);
    matrix->data = full.data;
    matrix->ld = full.ld;
    matrix->shape = !is_triangular(&t) ? SHAPE_FULL
                    : t.transposed     ? shape_mirrored(t.shape)
                                       : t.shape;
    matrix->conjugate = t.conjugate != (t.structure == HERMITIAN && t.transposed);
    matrix->structure = GENERAL;
    matrix->transposed = false;
}

/* Some of the structured factor's indices. */
struct span {
    int64_t first, count;
};

/* Adds the product by the structured factor's block `x`, which has these rows and columns. */
static void add_block(const struct plain_product *p, const struct plain_matrix *x, struct span rows,
                      struct span cols, const struct factor *beta, char *scratch)
{
    struct plain_product q = *p;
    q.beta = *beta;
    if (p->a.structure != GENERAL) {
        q.a = *x, q.m = rows.count, q.k = cols.count;
        plain_advance(&q.b, cols.first, 0, sizeof(scalar));
        plain_advance(&q.c, rows.first, 0, sizeof(scalar));
    } else {
        q.b = *x, q.k = rows.count, q.n = cols.count;
        plain_advance(&q.a, 0, rows.first, sizeof(scalar));
        plain_advance(&q.c, 0, cols.first, sizeof(scalar));
    }
    plain_gemm(&q, scratch);
}

/* The panels go in the order in which each part of C meets its diagonal square, and beta, first. */
static void multiply_by_panels(const struct plain_product *p, int64_t width, char *scratch)
{
    const struct plain_matrix *t = p->a.structure != GENERAL ? &p->a : &p->b;
    bool lower = t->shape == SHAPE_LOWER;
    for (int64_t done = 0; done < p->k; done += width) {
        int64_t count = min64(width, p->k - done);
        struct span panel = {lower ? p->k - done - count : done, count};
        struct span rest = {lower ? p->k - done : 0, done};
        struct plain_matrix x = *t;
        char *room = scratch;
        plain_advance(&x, panel.first, panel.first, sizeof(scalar));
        expand(&x, count, &room);
        add_block(p, &x, panel, panel, &p->beta, room);
        x.data = (const scalar *)t->data + rest.first + panel.first * t->ld;
        x.ld = t->ld;
        x.shape = SHAPE_FULL;
        if (done && !(is_triangular(t) && t->transposed))
            add_block(p, &x, rest, panel, &FACTOR_ONE, scratch);
        x.transposed = true;
        x.conjugate ^= t->structure == HERMITIAN;
        if (done && !(is_triangular(t) && !t->transposed))
            add_block(p, &x, panel, rest, &FACTOR_ONE, scratch);
    }
}

/* Of a matrix in the scratch. Looking at the exponents' bits raises no flag. */
static bool is_finite(const struct plain_matrix *x, int64_t rows, int64_t cols)
{
    const vec_bits exponent = (vec_bits)vec_splat(REAL_MATH(inf)());
    vec_bits found = {0};
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i += WIDTH)
            found |= ((vec_bits)vec_load((const scalar *)x->data + i + j * x->ld) & exponent) ==
                     exponent;
    real_bits any = 0;
    for (int lane = 0; lane < LANES; lane++)
        any |= found[lane];
    return !any;
}

/* The general factor fits in one copy. Where it is not finite, a triangle's zeros would spread
 * that, so the squares are then single elements. */
static void multiply_structured(const struct plain_product *product, char *scratch)
{
    struct plain_product p = *product;
    bool left = p.a.structure != GENERAL, in_place = is_triangular(left ? &p.a : &p.b);
    struct plain_matrix *general = left ? &p.b : &p.a;
    if (in_place || general->transposed)
        plain_copy(general, p.m, p.n, &scratch);
    if (in_place && !is_finite(general, p.m, p.n)) {
        multiply_by_panels(&p, 1, scratch);
    } else if (p.k > LONE_PANEL && (left ? p.n : p.m) <= FEW_OTHERS) {
        multiply_by_panels(&p, NARROW_PANEL, scratch);
    } else if (p.k > WIDE_PANEL) {
        multiply_by_panels(&p, even_step(p.k, WIDE_PANEL, MR), scratch);
    } else {
        expand(left ? &p.a : &p.b, p.k, &scratch);
        plain_gemm(&p, scratch);
    }
}

/* The general factor's columns are independent, or on the right its rows. */
SEPARATE void multiply_by_slabs(const struct plain_product *p, char *scratch)
{
    bool left = p->a.structure != GENERAL;
    const int64_t room = 3 * (int64_t)PLAIN_COPY_BYTES / (int64_t)sizeof(scalar);
    if (!left && is_better_transposed(p)) {
        plain_transposed(multiply_structured, p, scratch);
    } else if (padded_ld(PRECISION, p->m) * p->n <= room) {
        multiply_structured(p, scratch);
    } else {
        struct plain_product half = *p;
        int64_t *size = left ? &half.n : &half.m, all = *size;
        *size = all > 2 * MR ? round_up(all / 2, MR) : all / 2;
        multiply_by_slabs(&half, scratch);
        plain_advance(left ? &half.b : &half.a, left ? 0 : *size, left ? *size : 0, sizeof(scalar));
        plain_advance(&half.c, left ? 0 : *size, left ? *size : 0, sizeof(scalar));
        *size = all - *size;
        multiply_by_slabs(&half, scratch);
    }
}

/* A B^H + B A^H is [A B] [B A]^H, and both of those lie in a copy of [A B A]. */
static void add_both_terms(const struct plain_product *p, char *scratch)
{
    int64_t rows = max64(p->m, p->n);
    int64_t room = PLAIN_COPY_BYTES / (int64_t)sizeof(scalar) / padded_ld(PRECISION, rows);
    int64_t depth = even_step(p->k, min64(room, 48), 1);
    struct plain_product q = *p;
    for (int64_t k = 0; k < p->k; k += depth, q.beta = FACTOR_ONE) {
        char *free = scratch;
        q.k = min64(depth, p->k - k);
        for (int copy = 0; copy < 3; copy++) {
            const struct plain_matrix *from = copy == 1 ? &p->b : &p->a;
            struct plain_matrix x = {
                .data = from->data, .ld = from->ld, .transposed = p->a.transposed};
            plain_advance(&x, 0, k, sizeof(scalar));
            plain_copy(&x, rows, q.k, &free);
            q.a.ld = q.b.ld = x.ld;
        }
        q.a.data = scratch;
        q.b.data = (scalar *)scratch + q.k * q.a.ld;
        q.a.transposed = false;
        q.b.transposed = true;
        q.k *= 2;
        plain_gemm(&q, free);
    }
}

SEPARATE void add_terms(const struct plain_product *p, char *scratch)
{
    if (!suits_scalars(p) && max64(p->m, p->n) <= PLAIN_LARGEST_ORDER &&
        (p->c.structure == SYMMETRIC || p->alpha.im == 0)) {
        add_both_terms(p, scratch);
    } else {
        plain_gemm(p, scratch);
        struct plain_product second = plain_second_term(p);
        plain_gemm(&second, scratch);
    }
}

static void update_triangle(const struct plain_product *p, char *scratch)
{
    (p->terms == 2 ? add_terms : plain_gemm)(p, scratch);
    for (int64_t i = 0; IS_COMPLEX && p->c.structure == HERMITIAN && i < min64(p->m, p->n); i++) {
        scalar *diagonal = (scalar *)p->c.data + i * (p->c.ld + 1);
        *diagonal = re(*diagonal);
    }
}

extern const struct block_kernels VARIANT(block_kernels);

/* C = factor C, or factor conj(C). */
static void scale_c(const struct plain_product *p, struct factor factor, bool conjugated)
{
    int64_t run = p->c.ld == p->m ? p->n : 1;
    for (int64_t j = 0; (conjugated || !factor_is(factor, 1)) && j < p->n; j += run)
        VARIANT(block_kernels)
            .scale((scalar *)p->c.data + j * p->c.ld, p->m * run, factor, conjugated);
}

/* conj(T) X = C is T conj(X) = conj(C), and T X = C is X^H T^H = C^H. */
SEPARATE void solve(const struct executor *x, const struct plain_product *p)
{
    bool left = is_triangular(&p->a);
    const struct plain_matrix *t = left ? &p->a : &p->b;
    bool conjugated = IS_COMPLEX && t->conjugate != t->transposed;
    struct view triangle = view_of(PRECISION, t->data, p->k, p->k, t->ld);
    struct view c = view_of(PRECISION, p->c.data, p->m, p->n, p->c.ld);
    triangle.shape = t->shape;
    triangle.unit = t->structure == UNIT_TRIANGULAR;
    scale_c(p, (struct factor){p->alpha.re, conjugated ? -p->alpha.im : p->alpha.im, NULL},
            conjugated);
    if (left != t->transposed)
        triangle = view_adjoint(triangle);
    if (left)
        c = view_adjoint(c);
    trsm_at(x, &triangle, &c);
    scale_c(p, FACTOR_ONE, conjugated);
}

static inline bool suits_vectors(const struct plain_product *p)
{
    int64_t count = p->a.structure != GENERAL ? p->n : p->m;
    return count <= 2 || count * (p->k + 4) <= 48;
}

void plain_level3(const struct executor *x, const struct plain_product *p)
{
    if (p->solve)
        solve(x, p);
    else if (p->c.structure != GENERAL)
        update_triangle(p, x->scratch);
    else if (p->a.structure == GENERAL && p->b.structure == GENERAL)
        plain_gemm(p, x->scratch);
    else if (suits_vectors(p))
        plain_vectors(p, x->scratch);
    else
        multiply_by_slabs(p, x->scratch);
}
