/* A batch's routines, on a group of LANES matrices at a time. */
#include "kernels_cpu/batch_kernels.h"
#include "kernels_cpu/native/interleaved.h"

/* Beyond these, a group leaves the cache, or its sums are too long to be made in one part. */
enum { LARGEST_ORDER = 64, LONGEST_SIDE = 256, MOST_BUNDLES = 16384 };

struct group {
    const struct batch *batch;
    bool least_norm;
    struct strided_array given_a, given_b, given_tau;
    struct exchanges ipiv;
    struct lookahead ahead;

    /* B's columns follow A's. */
    struct interleaved a, b;
    bundle *reciprocals, *tau, *column;
    vec *norms;
};

/* An odd distance keeps a long row's elements in different sets of the cache. */
static int64_t ld_for(int64_t rows)
{
    return rows | (rows >= 16);
}

static int64_t scratch_bytes(const struct batch *batch)
{
    struct view a = batch_factored(batch);
    int64_t order = min64(a.rows, a.cols), cols = a.cols + batch->b.cols;
    if (order == 0 || order > LARGEST_ORDER || max64(a.rows, cols) > LONGEST_SIDE ||
        a.rows * cols > MOST_BUNDLES)
        return 0;
    return (ld_for(a.rows) * cols + 3 * order + cols) * (int64_t)sizeof(bundle);
}

/* Only matrices that lie close together are fetched ahead. The processor keeps up with the smallest
 * by itself. */
static int64_t fetched_with_a_column(const struct batch *batch)
{
    int64_t elements = batch->a.rows * batch->a.cols;
    int64_t columns = min64(batch->a.rows, batch->a.cols) * (batch_factors(batch) ? 1 : 2);
    if (elements <= 16 || batch->stride_a > 2 * elements)
        return 0;
    return ceil_div(LANES * batch->stride_a * (int64_t)sizeof(scalar), columns);
}

static void begin_groups(struct group *g, const struct batch *batch, bundle *scratch)
{
    g->batch = batch;
    struct view a = batch_factored(batch);
    int64_t rows = a.rows, cols = a.cols, ld = ld_for(rows);
    g->least_norm = batch_is_least_norm(batch);
    g->a = interleaved_of(scratch, rows, cols, ld);
    g->b = interleaved_of(scratch + cols * ld, rows, batch->b.cols, ld);
    g->reciprocals = g->b.at + g->b.cols * ld;
    g->tau = g->reciprocals + min64(rows, cols);
    g->column = g->tau + min64(rows, cols);
    g->norms = (vec *)(g->column + min64(rows, cols));
    g->ahead.step = fetched_with_a_column(batch);
    interleave_begin(&g->given_a, a, g->a);
    interleave_begin(&g->given_b, batch->b, g->b);
    interleave_begin(&g->given_tau, batch->tau, interleaved_of(g->tau, rows, 1, ld));
}

static void fill_lanes(struct group *g, int64_t count)
{
    const struct batch *batch = g->batch;
    for (int lane = 0; lane < LANES; lane++) {
        int64_t index = min64(lane, count - 1);
        g->given_a.of[lane] = index * batch->stride_a;
        g->given_b.of[lane] = index * batch->stride_b;
        g->given_tau.of[lane] = index * batch->stride_tau;
        g->ipiv.of[lane] = index * batch->stride_ipiv;
    }
}

static void move_to(struct group *g, int64_t index)
{
    struct batch part = batch_part(g->batch, index, 1);
    g->given_a.at = elements(part.a);
    g->given_b.at = elements(part.b);
    g->given_tau.at = elements(part.tau);
    g->ipiv.at = part.ipiv;
    uintptr_t bytes = g->ahead.step ? LANES * part.stride_a * sizeof(scalar) : 0;
    g->ahead.next = (uintptr_t)part.a.data + bytes;
    g->ahead.end = g->ahead.next + bytes;
}

static void conjugate_all(struct interleaved b)
{
    for (int64_t j = 0; IS_COMPLEX && j < b.cols; j++)
        for (int64_t i = 0; i < b.rows; i++)
            b.at[i + j * b.ld] = bundle_conjugate(b.at[i + j * b.ld]);
}

/* T^H X = B is T^T conj(X) = conj(B). */
static void solve_adjoint(struct group *g, enum shape shape, struct interleaved b)
{
    conjugate_all(b);
    interleaved_solve(g->a, shape, true, g->reciprocals, b, &g->ahead);
    conjugate_all(b);
}

static vec_bits solve_cholesky(struct group *g)
{
    vec_bits plain = interleaved_reciprocals(g->a, g->reciprocals);
    interleaved_solve(g->a, SHAPE_LOWER, false, g->reciprocals, g->b, &g->ahead);
    solve_adjoint(g, SHAPE_LOWER, g->b);
    return plain;
}

static vec_bits solve_lu(struct group *g, char trans)
{
    vec_bits plain = interleaved_reciprocals(g->a, g->reciprocals);
    if (trans == 'N') {
        interleaved_laswp(g->b, &g->ipiv, false);
        interleaved_solve(g->a, SHAPE_LOWER, false, NULL, g->b, &g->ahead);
        interleaved_solve(g->a, SHAPE_UPPER, false, g->reciprocals, g->b, &g->ahead);
        return plain;
    }
    if (trans == 'C')
        conjugate_all(g->b);
    interleaved_solve(g->a, SHAPE_UPPER, true, g->reciprocals, g->b, &g->ahead);
    interleaved_solve(g->a, SHAPE_LOWER, true, NULL, g->b, &g->ahead);
    interleaved_laswp(g->b, &g->ipiv, true);
    if (trans == 'C')
        conjugate_all(g->b);
    return plain;
}

/* With N for the columns' norms, the Frobenius norm of N R^-1 bounds the inverse of the singular
 * value that api/rank.h judges. The margin is for the rounding of either factorization. */
static vec_bits has_clearly_full_rank(struct group *g)
{
    vec squares = vec_zero();
    for (int64_t j = 0; j < g->a.cols; j++) {
        for (int64_t i = 0; i <= j; i++)
            g->column[i] = bundle_of(vec_splat((real)(i == j)), vec_zero());
        interleaved_solve(g->a, SHAPE_UPPER, false, g->reciprocals,
                          interleaved_of(g->column, j + 1, 1, 0), &g->ahead);
        vec sum = vec_zero();
        for (int64_t i = 0; i <= j; i++)
            sum += bundle_squared(g->column[i]) * g->norms[i];
        squares += sum;
    }
    real tolerance = REAL_EPSILON * (real)(24 + 2 * g->a.rows);
    return squares * (tolerance * tolerance) < 1;
}

static vec_bits solve_least_squares(struct group *g)
{
    struct interleaved top = interleaved_of(g->b.at, g->a.cols, g->b.cols, g->b.ld);
    struct interleaved factored =
        interleaved_of(g->a.at, g->a.rows, g->a.cols + (g->least_norm ? 0 : g->b.cols), g->a.ld);
    vec_bits plain = interleaved_norms(factored, g->norms);
    plain &= interleaved_geqrf(factored, g->a.cols, g->tau, &g->ahead);
    plain &= interleaved_reciprocals(g->a, g->reciprocals);
    plain &= has_clearly_full_rank(g);
    if (!g->least_norm) {
        interleaved_solve(g->a, SHAPE_UPPER, false, g->reciprocals, top, &g->ahead);
        return plain;
    }
    plain &= interleaved_norms(top, g->norms);
    solve_adjoint(g, SHAPE_UPPER, top);
    for (int64_t j = 0; j < top.cols; j++)
        for (int64_t i = top.rows; i < g->b.rows; i++)
            top.at[i + j * top.ld] = (bundle){0};
    for (int64_t j = top.rows - 1; j >= 0; j--)
        interleaved_reflect(g->a.at + j + j * g->a.ld, g->tau[j],
                            interleaved_of(top.at + j, g->b.rows - j, top.cols, top.ld));
    return plain;
}

static vec_bits compute(struct group *g)
{
    vec_bits plain;
    switch (g->batch->routine) {
    case BATCH_POTRF:
    case BATCH_POSV:
        plain = interleaved_potrf(g->a, &g->ahead);
        return g->b.cols ? plain & solve_cholesky(g) : plain;
    case BATCH_POTRS:
        return solve_cholesky(g);
    case BATCH_GETRF:
    case BATCH_GESV:
        plain = interleaved_getrf(g->a, &g->ipiv, &g->ahead);
        return g->b.cols ? plain & solve_lu(g, 'N') : plain;
    case BATCH_GETRS:
        return solve_lu(g, g->batch->trans);
    case BATCH_GEQRF:
        plain = interleaved_norms(g->a, g->norms);
        return plain & interleaved_geqrf(g->a, g->batch->tau.rows, g->tau, &g->ahead);
    default:
        return solve_least_squares(g);
    }
}

static uint64_t run(const struct batch *batch, int64_t first, int64_t count, void *scratch)
{
    struct group g;
    begin_groups(&g, batch, scratch);
    uint64_t left = 0;
    for (int64_t i = 0; i < count; i += LANES) {
        if (i == 0 || count - i < LANES)
            fill_lanes(&g, count - i);
        move_to(&g, first + i);
        if (i == 0 || batch->stride_a != 0)
            interleave(&g.given_a);
        if (g.b.cols)
            interleave(&g.given_b);
        unsigned left_out = vec_signs(~compute(&g));
        if (batch_factors(batch))
            deinterleave(&g.given_a, left_out);
        if (g.b.cols)
            deinterleave(&g.given_b, left_out);
        if (batch->tau.rows)
            deinterleave(&g.given_tau, left_out);
        left |= (uint64_t)left_out << i;
    }
    return left & UINT64_MAX >> (BATCH_KERNEL_COUNT - count);
}

const struct batch_kernels VARIANT(batch_kernels) = {LANES, scratch_bytes, run};
