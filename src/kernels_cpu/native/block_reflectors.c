/* Householder QR and the uses of its Q, a sliver at a time.
 *
 * MR columns of C are packed as the sliver X = C^H, which stays in the cache while all the
 * reflectors pass over it, NR at once. Each lane is a column, so nothing is summed across lanes,
 * X V never leaves the registers, and V is read where it lies, by columns or by rows. */
#include "kernels_cpu/native/reflectors.h"

/* The columns that are factored at once: whole vectors, and whole blocks. */
#define PANEL (WIDTH % NR ? MR : WIDTH)

/* Long sums are made in parts of this many rows. */
enum { PART = 64 };

/* NR reflectors. For a < b, gram[a][b] is v_a^H v_b. */
struct block {
    scalar tau[NR], gram[NR][NR];
};

struct work {
    const scalar *v;
    int64_t rows, down, across; /* the steps are from V(i, j) to V(i + 1, j) and to V(i, j + 1) */
    bool conjugated;            /* V is the conjugate of its storage */
    scalar *sliver, *panel;
    struct block *blocks;
};

_Static_assert((MR + PANEL) * sizeof(scalar) <= 256 && sizeof(struct block) <= 80 * NR,
               "as in reflector_scratch_bytes");

static struct work work_for(const struct view *v, void *scratch)
{
    scalar *sliver = scratch, *panel = sliver + v->rows * MR;
    return (struct work){elements(*v),
                         v->rows,
                         v->adjoint ? v->ld : 1,
                         v->adjoint ? 1 : v->ld,
                         v->adjoint,
                         sliver,
                         panel,
                         (struct block *)(panel + v->rows * PANEL)};
}

/* ---- Blocks ---- */

/* Adds the terms of whole vectors of rows, from row `i` of V, and returns the next row. */
static inline int64_t add_gram_by_vectors(const scalar *v, int64_t ld, int64_t i, int64_t end,
                                          scalar gram[NR][NR])
{
    vec sum[NR][NR][PARTS] = {0};
    for (; i + WIDTH <= end; i += WIDTH) {
        UNROLLED
        for (int b = 1; b < NR; b++) {
            UNROLLED
            for (int a = 0; a < b * PARTS; a++) {
                vec left = vec_load(v + i + a / PARTS * ld), *to = &sum[a / PARTS][b][a % PARTS];
                *to =
                    vec_fma(a % PARTS ? vec_swap_parts(left) : left, vec_load(v + i + b * ld), *to);
            }
        }
    }
    UNROLLED
    for (int b = 1; b < NR; b++) {
        UNROLLED
        for (int a = 0; a < b; a++)
            gram[a][b] += vec_sum(vec_dot_terms(sum[a][b]));
    }
    return i;
}

/* For the first `count` reflectors of a block. */
SPECIALIZED void add_gram_of_row(const scalar *row, int64_t across, int count, scalar gram[NR][NR])
{
    UNROLLED
    for (int b = 1; b < count; b++) {
        UNROLLED
        for (int a = 0; a < b; a++)
            gram[a][b] += times(conjugate(row[a * across]), row[b * across]);
    }
}

/* Adds the terms of some rows of V, which starts at the block's first one. */
static void add_gram(const struct work *w, const scalar *v, int64_t i, int64_t end,
                     struct block *block)
{
    scalar gram[NR][NR] = {0};
    if (i == 0) {
        UNROLLED
        for (int b = 1; b < NR; b++) {
            add_gram_of_row(v + b * w->down, w->across, b, gram);
            UNROLLED
            for (int a = 0; a < b; a++)
                gram[a][b] = conjugate(v[b * w->down + a * w->across]);
        }
        i = NR;
    }
    if (w->down == 1 && end - i >= 2 * (int64_t)WIDTH)
        i = add_gram_by_vectors(v, w->across, i, end, gram);
    for (; i < end; i++)
        add_gram_of_row(v + i * w->down, w->across, NR, gram);
    UNROLLED
    for (int b = 1; b < NR; b++) {
        UNROLLED
        for (int a = 0; a < b; a++)
            block->gram[a][b] += w->conjugated ? conjugate(gram[a][b]) : gram[a][b];
    }
}

/* For the reflectors from `first`, which begins a block, to `end`. */
static void make_blocks(const struct work *w, const struct view *tau, int64_t first, int64_t end)
{
    for (int64_t j = first; j < end; j += NR) {
        struct block *block = &w->blocks[j / NR];
        *block = (struct block){0};
        for (int64_t a = 0; a < min64(NR, end - j); a++)
            block->tau[a] = tau_at(tau, j + a, false);
        int64_t rows = w->rows - j, part = w->down == 1 ? PART * WIDTH : PART;
        for (int64_t i = 0; j + NR <= end && i < rows; i += part)
            add_gram(w, w->v + j * (w->down + w->across), i, min64(i + part, rows), block);
    }
}

/* ---- One block on a sliver. A complex V counts as twice the real columns: Re v, and Im v. ---- */

typedef vec sums[TILE_REAL_COLS][TILE_VECTORS];

/* Counts `a` and `i`. */
#define FOR_SUMS(columns, vectors)          \
    UNROLLED                                \
    for (int64_t a = 0; a < (columns); a++) \
        UNROLLED                            \
    for (int i = 0; i < (vectors); i++)

/* sum += x v, for one row of V's first `count` columns. */
SPECIALIZED void project_row(const scalar *x, const scalar *v, int64_t across, int64_t count,
                             int vectors, sums sum)
{
    vec row[TILE_VECTORS];
    UNROLLED
    for (int64_t i = 0; i < vectors; i++)
        row[i] = vec_in_register(vec_load(x + i * WIDTH));
    UNROLLED
    for (int64_t a = 0; a < count * PARTS; a++) {
        vec factor = vec_splat(((const real *)(v + a / PARTS * across))[a % PARTS]);
        UNROLLED
        for (int i = 0; i < vectors; i++)
            sum[a][i] = vec_fma(row[i], factor, sum[a][i]);
    }
}

/* x += sum v^H, for the same. With `unit`, the row has a one in its next column. */
SPECIALIZED void update_row(scalar *x, const scalar *v, int64_t across, int64_t count, bool unit,
                            int vectors, sums sum)
{
    vec row[TILE_VECTORS];
    UNROLLED
    for (int64_t i = 0; i < vectors; i++)
        row[i] = unit ? vec_load(x + i * WIDTH) + sum[count * PARTS][i] : vec_load(x + i * WIDTH);
    UNROLLED
    for (int64_t a = 0; a < count * PARTS; a++) {
        vec factor = vec_splat(((const real *)(v + a / PARTS * across))[a % PARTS]);
        UNROLLED
        for (int i = 0; i < vectors; i++)
            row[i] = vec_fma(sum[a][i], factor, row[i]);
    }
    UNROLLED
    for (int64_t i = 0; i < vectors; i++)
        vec_store(x + i * WIDTH, row[i]);
}

/* X V */
SPECIALIZED void project(const struct work *w, const scalar *x, const scalar *v, int64_t rows,
                         int64_t count, int vectors, sums sum)
{
    UNROLLED
    for (int64_t a = 0; a < count; a++) {
        UNROLLED
        for (int64_t i = 0; i < vectors; i++) {
            sum[a * PARTS + PARTS - 1][i] = vec_zero();
            sum[a * PARTS][i] = vec_load(x + a * MR + i * WIDTH);
        }
        project_row(x + a * MR, v + a * w->down, w->across, a, vectors, sum);
    }
    const scalar *end = x + rows * MR;
    x += count * MR, v += count * w->down;
    volatile sums earlier; /* kept out of the loop's registers */
    for (bool is_first = true;; is_first = false) {
        for (const scalar *stop = x + min64(PART * MR, end - x); x < stop; x += MR, v += w->down)
            project_row(x, v, w->across, count, vectors, sum);
        if (!is_first)
            FOR_SUMS (count *PARTS, vectors)
                sum[a][i] += earlier[a][i];
        if (x == end)
            break;
        FOR_SUMS (count *PARTS, vectors) {
            earlier[a][i] = sum[a][i];
            sum[a][i] = vec_zero();
        }
    }
}

/* The multiples of v^H that the reflectors add to X, each after those before it: with y = X v,
 * -tau (y + the earlier multiples' own projections). */
SPECIALIZED void substitute(const struct block *block, int64_t first, int64_t count, bool backward,
                            int vectors, sums sum)
{
    UNROLLED
    for (int step = 0; step < count; step++) {
        int64_t b = backward ? count - 1 - step : step;
        scalar tau = backward ? conjugate(block->tau[first + b]) : block->tau[first + b];
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            vec y = sum[b * PARTS][i];
            UNROLLED
            for (int before = 0; before < step; before++) {
                int64_t a = backward ? count - 1 - before : before;
                y = vec_scale_add(sum[a * PARTS][i],
                                  backward ? conjugate(block->gram[b][a]) : block->gram[a][b], y);
            }
            sum[b * PARTS][i] = vec_scale(y, -tau);
        }
    }
}

/* For `count` reflectors from `first`: a whole block, or just one. */
SPECIALIZED void reflect(const struct work *work, int64_t first, int64_t count, bool backward,
                         scalar *x, int vectors)
{
    const struct work w = *work; /* stores to X cannot alias a copy */
    const scalar *v = w.v + first * (w.down + w.across);
    const struct block *block = &w.blocks[first / NR];
    const scalar *end = x + w.rows * MR;
    vec turn = w.conjugated ? vec_pairs(1, -1) : vec_pairs(-1, 1);
    sums sum;
    x += first * MR;
    project(&w, x, v, w.rows - first, count, vectors, sum);
    FOR_SUMS (IS_COMPLEX *count, vectors)
        sum[2 * a][i] = vec_fma(vec_swap_parts(sum[2 * a + 1][i]), turn, sum[2 * a][i]);
    if (backward)
        substitute(block, count == 1 ? first % NR : 0, count, true, vectors, sum);
    else
        substitute(block, count == 1 ? first % NR : 0, count, false, vectors, sum);
    FOR_SUMS (IS_COMPLEX *count, vectors)
        sum[2 * a + 1][i] = vec_swap_parts(sum[2 * a][i]) * -turn;
    UNROLLED
    for (int64_t a = 0; a < count; a++, x += MR, v += w.down)
        update_row(x, v, w.across, a, true, vectors, sum);
    for (; x < end; x += MR, v += w.down)
        update_row(x, v, w.across, count, false, vectors, sum);
}

SPECIALIZED void reflect_run(const struct work *w, int64_t first, int64_t end, bool backward,
                             scalar *x, int vectors)
{
    int64_t blocks = (end - first) / NR, steps = blocks + (end - first) % NR;
    for (int64_t step = 0; step < steps; step++) {
        int64_t k = backward ? steps - 1 - step : step;
        if (k < blocks)
            reflect(w, first + k * NR, NR, backward, x, vectors);
        else
            reflect(w, first + blocks * NR + k - blocks, 1, backward, x, vectors);
    }
}

/* Q^H C, or with `backward` Q C, for `cols` columns whose lanes start at X. Q is made of the
 * reflectors from `first`, which begins a block, to `end`. */
static void reflect_sliver(const struct work *w, int64_t first, int64_t end, bool backward,
                           scalar *x, int64_t cols)
{
    if (cols > 2 * (int64_t)WIDTH)
        reflect_run(w, first, end, backward, x, 3);
    else if (cols > WIDTH)
        reflect_run(w, first, end, backward, x, 2);
    else if (cols > 0)
        reflect_run(w, first, end, backward, x, 1);
}

/* ---- Whole matrices ---- */

/* The columns that the sliver holds, from one of its lanes on. */
static struct view in_sliver(const struct work *w, int64_t lane, int64_t cols)
{
    return view_adjoint(view_of(PRECISION, w->sliver + lane, cols, w->rows, MR));
}

/* The lanes to spare in the last vector are zeros. */
static void pack(const struct work *w, struct view c)
{
    for (int64_t i = 0; c.cols % WIDTH && i < c.rows; i++)
        vec_store(w->sliver + i * MR + c.cols / WIDTH * WIDTH, vec_zero());
    move_copy(NULL, c, in_sliver(w, 0, c.cols));
}

/* Between full views of which one is an adjoint. move_copy takes longer to start than this does on
 * a few elements. */
static void turn_over(const struct view *from, const struct view *to)
{
    if (to->rows * to->cols > 32) {
        move_copy(NULL, *from, *to);
        return;
    }
    int64_t lines = to->adjoint ? to->rows : to->cols, length = to->adjoint ? to->cols : to->rows;
    for (int64_t j = 0; j < lines; j++)
        for (int64_t i = 0; i < length; i++)
            elements(*to)[i + j * to->ld] = conjugate(elements(*from)[j + i * from->ld]);
}

/* A by columns: itself, or a copy if it is an adjoint. */
static inline const struct view *gathered(const struct view *a, void *room, struct view *copy)
{
    if (!a->adjoint)
        return a;
    *copy = view_of(PRECISION, room, a->rows, a->cols, a->rows);
    turn_over(a, copy);
    return copy;
}

static inline void scatter(const struct view *copy, const struct view *a)
{
    if (a->adjoint)
        turn_over(copy, a);
}

/* The columns of A from j on, which `from` holds with the earlier reflectors applied. It is an
 * adjoint, unless it is A itself. */
static void factor_panel(const struct view *from, const struct view *a, int64_t j,
                         const struct view *tau, scalar *room)
{
    struct view home = view_cols(*a, j, from->cols);
    struct view panel =
        a->adjoint ? view_of(PRECISION, room, a->rows, from->cols, a->rows) : view_anew(home);
    if (from->adjoint)
        turn_over(from, &panel);
    struct view lower = view_rows(panel, j, a->rows - j);
    factor_unblocked(&lower, elements(*tau) + j, 1);
    for (int64_t k = j; IS_COMPLEX && k < min64(j + from->cols, tau->rows); k++)
        elements(*tau)[k] = tau_at(tau, k, false);
    scatter(&panel, &home);
}

/* These are apart so that a tiny call does not make their frames. */
#define APART static __attribute__((noinline))

APART void factor_packed(const struct view *a, const struct view *tau, void *scratch)
{
    struct work w = work_for(a, scratch);
    for (int64_t j = 0; j < a->cols; j += MR) {
        int64_t cols = min64(MR, a->cols - j), lane = 0;
        pack(&w, view_cols(*a, j, cols));
        reflect_sliver(&w, 0, min64(j, tau->rows), false, w.sliver, cols);
        for (; lane < cols && j + lane < tau->rows; lane += PANEL) {
            int64_t first = j + lane, end = min64(first + PANEL, tau->rows);
            struct view panel = in_sliver(&w, lane, min64(PANEL, cols - lane));
            factor_panel(&panel, a, first, tau, w.panel);
            if (first + PANEL < a->cols)
                make_blocks(&w, tau, first, end);
            reflect_sliver(&w, first, end, false, w.sliver + lane + PANEL, cols - lane - PANEL);
        }
        if (lane < cols)
            move_copy(NULL, in_sliver(&w, lane, cols - lane), view_cols(*a, j + lane, cols - lane));
    }
}

APART void apply_packed(const struct view *v, const struct view *tau, bool adjoint,
                        const struct view *c, void *scratch)
{
    struct work w = work_for(v, scratch);
    make_blocks(&w, tau, 0, tau->rows);
    for (int64_t j = 0; j < c->cols; j += MR) {
        struct view part = view_cols(*c, j, min64(MR, c->cols - j));
        pack(&w, part);
        reflect_sliver(&w, 0, tau->rows, !adjoint, w.sliver, part.cols);
        move_copy(NULL, in_sliver(&w, 0, part.cols), part);
    }
}

/* A column of Q needs no later reflector than its own, so the last sliver comes first. */
APART void form_packed(const struct view *a, const struct view *tau, void *scratch)
{
    struct work w = work_for(a, scratch);
    make_blocks(&w, tau, 0, tau->rows);
    for (int64_t j = (a->cols - 1) / MR * MR; j >= 0; j -= MR) {
        int64_t cols = min64(MR, a->cols - j);
        for (int64_t i = 0; i < a->rows * MR; i += WIDTH)
            vec_store(w.sliver + i, vec_zero());
        for (int64_t lane = 0; lane < cols; lane++)
            w.sliver[(j + lane) * MR + lane] = 1;
        reflect_sliver(&w, 0, min64(j + cols, tau->rows), true, w.sliver, cols);
        move_copy(NULL, in_sliver(&w, 0, cols), view_cols(*a, j, cols));
    }
}

/* Packing does not pay for so few reflectors and columns, unless the copy of an adjoint that they
 * need instead is too large. */
static inline bool stays_unblocked(const struct view *c, int64_t reflectors, int64_t few)
{
    return (c->cols <= few || reflectors * c->cols <= 36 || reflectors <= 2) &&
           (!c->adjoint || c->cols * (int64_t)sizeof(scalar) <= 256);
}

void factor_by_slivers(const struct view *a, const struct view *tau, void *scratch)
{
    if (!stays_unblocked(a, tau->rows, IS_COMPLEX ? 12 : 16))
        factor_packed(a, tau, scratch);
    else if (a->adjoint || tau->adjoint)
        factor_panel(a, a, 0, tau, scratch);
    else
        factor_unblocked(a, elements(*tau), 1);
}

void apply_by_slivers(const struct view *v, const struct view *tau, bool adjoint,
                      const struct view *c, void *scratch)
{
    if (v->adjoint || !stays_unblocked(c, tau->rows, FEW_REFLECTED)) {
        apply_packed(v, tau, adjoint, c, scratch);
        return;
    }
    struct view copy;
    apply_unblocked(v, tau, adjoint, gathered(c, scratch, &copy));
    scatter(&copy, c);
}

void form_by_slivers(const struct view *a, const struct view *tau, void *scratch)
{
    if (!stays_unblocked(a, tau->rows, 6)) {
        form_packed(a, tau, scratch);
        return;
    }
    struct view copy;
    form_unblocked(gathered(a, scratch, &copy), tau);
    scatter(&copy, a);
}
