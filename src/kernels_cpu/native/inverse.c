/* V U = I, and then X L = V or X = V V^H. Each makes a column of W from its other columns, and so
 * goes through W by strips of rows that the registers can hold. */
#include "kernels_cpu/inverse_kernels.h"

#include "kernels_cpu/moves.h"

enum { MOST_VECTORS = LAST_RESORT ? 2 : 6 };

/* Element (i, j) of the factors is at a[i * down + j * across]. An inverse commutes with
 * conjugation, so an adjoint is taken as a transpose. W's rows past n are zeros. */
struct inversion {
    scalar *a, *w;
    int64_t n, down, across, ld;
};

enum stage { INVERT_UPPER, SOLVE_LOWER, MULTIPLY_BY_ADJOINT };

/* `count` columns of a strip, `step` apart, each with a factor. */
struct terms {
    const scalar *column, *factor;
    int64_t count, step, factor_step;
};

SPECIALIZED void add_up(struct terms t, bool conjugated, int64_t vectors, vec total[MOST_VECTORS])
{
    vec sum[MOST_VECTORS][PARTS] = {0};
#pragma GCC unroll 1
    for (; t.count > 0; t.count--, t.column += t.step, t.factor += t.factor_step) {
        UNROLLED
        for (int64_t i = 0; i < vectors; i++) {
            vec v = vec_load(t.column + i * WIDTH);
            if (IS_COMPLEX)
                v = vec_in_register(v);
            UNROLLED
            for (int part = 0; part < PARTS; part++)
                sum[i][part] = vec_fma(v, vec_splat(((const real *)t.factor)[part]), sum[i][part]);
        }
    }
    UNROLLED
    for (int64_t i = 0; i < vectors; i++)
        total[i] = !IS_COMPLEX
                       ? sum[i][0]
                       : vec_fma(vec_swap_parts(sum[i][PARTS - 1]),
                                 conjugated ? vec_pairs(1, -1) : vec_pairs(-1, 1), sum[i][0]);
}

/* 1 in this scalar, if the vector has it, and 0 in the others. */
static inline vec vec_unit(int64_t index)
{
    vec_bits chosen = (vec_bits){EACH_LANE(ITSELF)} == (real_bits)(index * PARTS);
    return (vec)(chosen & (vec_bits)vec_splat(1));
}

__attribute__((cold, noinline)) static void divide(scalar *x, int64_t count, scalar divisor)
{
    for (int64_t i = 0; i < count; i++)
        x[i] /= divisor;
}

/* V[:, j] = (I[:, j] - V[:, ..j] U[..j, j]) / U[j, j], in a strip that is zero before column `top`.
 */
SPECIALIZED void invert_upper(struct inversion p, int64_t top, int64_t vectors)
{
    const scalar *first = p.w + top + top * p.ld;
    for (int64_t j = top; j < p.n; j++) {
        const scalar *u = p.a + j * p.across;
        scalar *column = p.w + top + j * p.ld, pivot = u[j * p.down];
        bool divides = !is_invertible(pivot);
        scalar reciprocal = divides ? 1 : inverse(pivot);
        vec sum[MOST_VECTORS];
        add_up((struct terms){first, u + top * p.down, j - top, p.ld, p.down}, false, vectors, sum);
        UNROLLED
        for (int64_t i = 0; i < vectors; i++)
            vec_store(column + i * WIDTH,
                      vec_scale(vec_unit(j - top - i * WIDTH) - sum[i], reciprocal));
        if (divides)
            divide(column, vectors * WIDTH, pivot);
    }
}

/* X[:, j] = V[:, j] - X[:, j+1..] L[j+1.., j]. The newest column is added last. */
SPECIALIZED void solve_lower(struct inversion p, int64_t top, int64_t vectors)
{
    int64_t last = p.n - 1;
    for (int64_t j = last - 1; j >= 0; j--) {
        scalar *column = p.w + top + j * p.ld;
        vec sum[MOST_VECTORS];
        add_up((struct terms){p.w + top + last * p.ld, p.a + last * p.down + j * p.across, last - j,
                              -p.ld, -p.down},
               false, vectors, sum);
        UNROLLED
        for (int64_t i = 0; i < vectors; i++)
            vec_store(column + i * WIDTH,
                      (j < top ? vec_zero() : vec_load(column + i * WIDTH)) - sum[i]);
    }
}

/* X[:, j] = V[:, j..] V[j, j..]^H, which is right down to the diagonal. */
SPECIALIZED void multiply_by_adjoint(struct inversion p, int64_t top, int64_t vectors)
{
    for (int64_t j = top; j < p.n; j++) {
        scalar *column = p.w + j * p.ld;
        vec sum[MOST_VECTORS];
        add_up((struct terms){column + top, column + j, p.n - j, p.ld, p.ld}, true, vectors, sum);
        UNROLLED
        for (int64_t i = 0; i < vectors; i++)
            vec_store(column + top + i * WIDTH, sum[i]);
    }
}

/* The strips are of about equal height, since a low one waits for its sums. */
SPECIALIZED void run_stage(struct inversion p, enum stage stage)
{
    for (int64_t top = 0, height; top < p.n; top += height * WIDTH) {
        int64_t left = ceil_div(p.n - top, WIDTH);
        height = left <= MOST_VECTORS ? left : min64((left + 1) / 2, MOST_VECTORS);
        UNROLLED
        for (int64_t vectors = 1; vectors <= MOST_VECTORS; vectors++) {
            if (vectors == height && stage == INVERT_UPPER)
                invert_upper(p, top, vectors);
            else if (vectors == height && stage == SOLVE_LOWER)
                solve_lower(p, top, vectors);
            else if (vectors == height)
                multiply_by_adjoint(p, top, vectors);
        }
    }
}

SPECIALIZED struct inversion inversion_of(const struct view *v, bool transposed, void *scratch)
{
    return (struct inversion){elements(*v),
                              scratch,
                              v->rows,
                              transposed ? v->ld : 1,
                              transposed ? 1 : v->ld,
                              padded_ld(PRECISION, v->rows)};
}

/* The first rows of W's column `from` go to column j. */
SPECIALIZED void store_column(struct inversion p, int64_t from, int64_t j, int64_t rows)
{
    const scalar *column = p.w + from * p.ld;
    scalar *to = p.a + j * p.across;
    int64_t i = 0;
    for (; p.down == 1 && i + WIDTH <= rows; i += WIDTH)
        vec_store(to + i, vec_in_register(vec_load(column + i)));
    for (; i < rows; i++)
        to[i * p.down] = column[i];
}

/* With U = L^T, V V^H is the transpose of A^-1. */
static void from_cholesky(const struct view *l, void *scratch)
{
    struct inversion p = inversion_of(l, !l->adjoint, scratch);
    run_stage(p, INVERT_UPPER);
    run_stage(p, MULTIPLY_BY_ADJOINT);
    for (int64_t j = 0; j < p.n; j++) {
        store_column(p, j, j, j);
        p.a[j * (p.down + p.across)] = re(p.w[j + j * p.ld]);
    }
}

/* A^-1 = X P^T, so its column j is the column of X that getrf moved row j to. */
static void from_lu(const struct view *a, const int64_t *ipiv, void *scratch)
{
    struct inversion p = inversion_of(a, a->adjoint, scratch);
    run_stage(p, INVERT_UPPER);
    run_stage(p, SOLVE_LOWER);
    int64_t *source = (int64_t *)(p.w + p.n * p.ld);
    for (int64_t j = p.n - 1; j >= 0; j--) {
        int64_t partner = ipiv[j] - 1;
        source[j] = partner == j ? j : source[partner];
        source[partner] = j;
    }
    for (int64_t j = 0; j < p.n; j++)
        store_column(p, source[j], j, p.n);
}

const struct inverse_kernels VARIANT(inverse_kernels) = {from_cholesky, from_lu};
