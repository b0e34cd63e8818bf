/* Rotation (j, t) mixes column j of L with column t of V, and makes V(j, t) zero:
 *
 *     update      l' = a l + b v      v' = c v - s l       a = c, b = conj(s)
 *     downdate    l' = a l + b v      v' = c v - s l'      a = 1 / c, b = -conj(s) / c
 *
 * In both, c^2 + |s|^2 = 1. The downdate's v' takes the new l. That is the mixed form of a
 * hyperbolic rotation, which is stable however small c is. */
#include "kernels_cpu/rotation_kernels.h"

#include "kernels_cpu/moves.h"

struct rotation {
    scalar b, s;
    real a, c;
};
_Static_assert(sizeof(struct rotation) == ROTATION_ELEMENTS(IS_COMPLEX) * sizeof(scalar),
               "its size");

/* A divisor that keeps the squares of l and v in range. It is a power of two, since l itself would
 * put the root just off 1, where it mostly rounds down, and many updates would shrink the factor.
 */
static inline real unit_for(real l, scalar v)
{
    real size = largest_part(v) < REAL_MATH(fabs)(l) ? REAL_MATH(fabs)(l) : largest_part(v);
    bool as_it_is = (size > 0x1p-30F && size < 0x1p30F) || size == 0 || !__builtin_isfinite(size);
    return as_it_is ? 1 : REAL_MATH(ldexp)(1, REAL_MATH(ilogb)(size));
}

/* Both return the new diagonal element. */
static inline real make_update(real l, scalar v, struct rotation *r)
{
    real unit = unit_for(l, v), root = REAL_MATH(sqrt)(squared(l / unit) + squared(v / unit));
    if (root == 0) {
        *r = (struct rotation){.a = 1, .c = 1};
        return l;
    }
    real c = l / unit / root;
    scalar s = v / unit / root;
    *r = (struct rotation){conjugate(s), s, c, c};
    return unit * root;
}

static inline real make_downdate(real l, scalar v, struct rotation *r)
{
    real unit = unit_for(l, v), old = l / unit, size = REAL_MATH(sqrt)(squared(v / unit));
    real root = REAL_MATH(sqrt)((old - size) * (old + size)), c = root / old;
    scalar s = v / l;
    *r = (struct rotation){-conjugate(s) / c, s, 1 / c, c};
    return unit * root;
}

/* Row i of the block, over columns first <= j < end. */
static inline void rotate_row(const struct sweep *sweep, int64_t i, int64_t first, int64_t end)
{
    const struct view *block = &sweep->l;
    for (int64_t j = first; j < end; j++) {
        const struct rotation *r = (const struct rotation *)sweep->rotations + j * sweep->v.cols;
        scalar *home = block->adjoint ? stored_at(block, j, i) : stored_at(block, i, j);
        scalar l = block->adjoint ? conjugate(*home) : *home, *v = elements(sweep->v) + i;
        for (int64_t t = 0; t < sweep->v.cols; t++, r++, v += sweep->v.ld) {
            scalar old = l;
            l = r->a * l + times(r->b, *v);
            *v = r->c * *v - times(r->s, sweep->downdates ? l : old);
        }
        if (sweep->writes)
            *home = block->adjoint ? conjugate(l) : l;
    }
}

static int64_t make_rotations(const struct sweep *sweep)
{
    struct rotation *r = sweep->rotations;
    for (int64_t i = 0; i < sweep->l.rows; i++) {
        rotate_row(sweep, i, 0, i);
        scalar *diagonal = stored_at(&sweep->l, i, i);
        real l = re(*diagonal);
        for (int64_t t = 0; t < sweep->v.cols; t++)
            l = (sweep->downdates ? make_downdate : make_update)(l, *stored_at(&sweep->v, i, t),
                                                                 r++);
        if (!(l > 0 && l <= REAL_MAX))
            return i + 1;
        if (sweep->writes)
            *diagonal = l;
    }
    return 0;
}

SPECIALIZED void rotate_vectors(vec *l, vec *v, struct rotation r, bool downdates)
{
    vec old = *l;
    *l = vec_scale_add(*v, r.b, old * r.a);
    *v = downdates ? vec_scale_add(-*l, r.s, *v * r.c)
                   : vec_fma(*v, vec_splat(r.c), -vec_scale(old, r.s));
}

/* A patch of L stays in registers for all of V. It is a stack of squares, which can be transposed.
 */
#define SQUARES (WIDTH >= 8 ? 1 : 2)
#define PATCH_ROWS ((int64_t)SQUARES * WIDTH)

SPECIALIZED void rotate_patch(vec l[SQUARES][WIDTH], struct view v, int64_t row,
                              const struct rotation *rotations, bool downdates)
{
    for (int64_t t = 0; t < v.cols; t++) {
        scalar *home = elements(v) + row + t * v.ld;
        vec x[SQUARES];
        UNROLLED
        for (int64_t q = 0; q < SQUARES; q++)
            x[q] = vec_load(home + q * WIDTH);
        UNROLLED
        for (int64_t j = 0; j < WIDTH; j++) {
            UNROLLED
            for (int64_t q = 0; q < SQUARES; q++)
                rotate_vectors(&l[q][j], &x[q], rotations[t + j * v.cols], downdates);
        }
        UNROLLED
        for (int64_t q = 0; q < SQUARES; q++)
            vec_store(home + q * WIDTH, x[q]);
    }
}

SPECIALIZED void make_adjoint(vec square[WIDTH])
{
    vec_transpose(square);
    UNROLLED
    for (int j = 0; j < WIDTH; j++)
        square[j] = vec_conjugate(square[j]);
}

/* A block's stored columns are too short for the hardware to fetch ahead, so each patch fetches
 * its like in later ones. */
SPECIALIZED void visit_patch(const struct sweep *s, int64_t i, int64_t j, bool adjoint,
                             bool downdates)
{
    int64_t ld = s->l.ld, next_square = adjoint ? WIDTH * ld : WIDTH;
    scalar *corner = elements(s->l) + (adjoint ? j + i * ld : i + j * ld);
    vec l[SQUARES][WIDTH];
    UNROLLED
    for (int64_t q = 0; q < SQUARES; q++) {
        UNROLLED
        for (int64_t c = 0; c < WIDTH; c++) {
            const scalar *from = corner + q * next_square + c * ld;
            __builtin_prefetch(from + 2 * (int64_t)WIDTH * ld, 0, 2);
            l[q][c] = vec_load(from);
        }
        if (adjoint)
            make_adjoint(l[q]);
    }
    rotate_patch(l, s->v, i, (const struct rotation *)s->rotations + j * s->v.cols, downdates);
    UNROLLED
    for (int64_t q = 0; q < SQUARES; q++) {
        if (!s->writes)
            break;
        if (adjoint)
            make_adjoint(l[q]);
        UNROLLED
        for (int64_t c = 0; c < WIDTH; c++)
            vec_store(corner + q * next_square + c * ld, l[q][c]);
    }
}

/* In the order of the storage. */
SPECIALIZED void visit_patches(const struct sweep *sweep, int64_t rows, int64_t cols,
                               bool downdates)
{
    const struct sweep s = *sweep; /* stores cannot alias a copy */
    if (s.l.adjoint)
        for (int64_t i = 0; i < rows; i += PATCH_ROWS)
            for (int64_t j = 0; j < cols; j += WIDTH)
                visit_patch(&s, i, j, true, downdates);
    else
        for (int64_t j = 0; j < cols; j += WIDTH)
            for (int64_t i = 0; i < rows; i += PATCH_ROWS)
                visit_patch(&s, i, j, false, downdates);
}

static void apply_rotations(const struct sweep *sweep)
{
    int64_t rows = sweep->l.rows / PATCH_ROWS * PATCH_ROWS, cols = sweep->l.cols / WIDTH * WIDTH;
    if (sweep->downdates)
        visit_patches(sweep, rows, cols, true);
    else
        visit_patches(sweep, rows, cols, false);
    for (int64_t i = 0; i < sweep->l.rows; i++)
        rotate_row(sweep, i, i < rows ? cols : 0, sweep->l.cols);
}

const struct rotation_kernels VARIANT(rotation_kernels) = {make_rotations, apply_rotations};
