/* Small and skinny products: which kernel runs, in what order, and what is copied for it. */
#include "kernels_cpu/blocks.h"
#include "kernels_cpu/native/plain.h"

#define SCALARS(bytes) ((int64_t)(bytes) / (int64_t)sizeof(scalar))

enum {
    /* A matrix that is used only this often is read as from memory, if it is larger than this. It
     * is then walked a few columns at a time, which the hardware prefetches. */
    FEW_USES = 12,
    CACHED_BYTES = 256 << 10,
    STREAMS = 8,

    /* At this depth a sliver of A stays in the L1 cache, and at this many bytes a few columns. */
    SLIVER_DEPTH = 128,
    DOT_BYTES = 8 << 10,
};

/* The width of a step along the diagonal of C. It divides 2 MR. */
#define DIAGONAL round_up(2 * (int64_t)WIDTH, NR)

SPECIALIZED void transpose_square(const scalar *from, int64_t from_ld, int64_t rows, int64_t cols,
                                  scalar *to, int64_t to_ld)
{
    vec v[WIDTH];
    UNROLLED
    for (int i = 0; i < WIDTH; i++) {
        const scalar *row = from + min64(i, rows - 1) * from_ld;
        v[i] = cols < WIDTH ? vec_load_masked(row, scalars_between(0, cols)) : vec_load(row);
    }
    vec_transpose(v);
    UNROLLED
    for (int j = 0; j < WIDTH; j++)
        if (j < cols)
            vec_store(to + j * to_ld, v[j]);
}

void plain_copy(struct plain_matrix *x, int64_t rows, int64_t cols, char **scratch)
{
    struct plain_matrix copy = plain_scratch(scratch, rows, cols);
    const scalar *from = x->data;
    scalar *to = (scalar *)copy.data;
    int64_t ld = x->ld, i, j;
    for (i = 0; x->transposed && i < rows; i += WIDTH) {
        for (j = 0; i + WIDTH <= rows && j + WIDTH <= cols; j += WIDTH)
            transpose_square(from + j + i * ld, ld, WIDTH, WIDTH, to + i + j * copy.ld, copy.ld);
        for (; j < cols; j += WIDTH)
            transpose_square(from + j + i * ld, ld, rows - i, cols - j, to + i + j * copy.ld,
                             copy.ld);
    }
    lane_mask rest = scalars_between(0, rows % WIDTH);
    for (j = 0; !x->transposed && j < cols; j++, from += ld, to += copy.ld) {
        for (i = 0; i + WIDTH <= rows; i += WIDTH)
            vec_store(to + i, vec_in_register(vec_load(from + i)));
        if (i < rows)
            vec_store(to + i, vec_load_masked(from + i, rest));
    }
    x->data = copy.data;
    x->ld = copy.ld;
    x->shape = x->transposed ? shape_mirrored(x->shape) : x->shape;
    x->transposed = false;
}

static inline struct band band_of_hint(const struct plain_matrix *x)
{
    return band_of((struct view){.shape = x->transposed ? shape_mirrored(x->shape) : x->shape});
}

/* The whole product, without its hints. */
SPECIALIZED void set_block(struct plain_block *q, const struct plain_product *p)
{
    q->rows = p->m;
    q->cols = p->n;
    q->depth = p->k;
    q->a = p->a.data;
    q->b = p->b.data;
    q->c = (scalar *)p->c.data;
    q->a_step = p->a.ld;
    q->b_step = p->b.transposed ? p->b.ld : 1;
    q->b_next = p->b.transposed ? 1 : p->b.ld;
    q->c_step = p->c.ld;
    q->alpha = scalar_of(&p->alpha);
    q->beta = scalar_of(&p->beta);
    q->has_bands = false;
    q->conjugate_a = p->a.conjugate;
    q->conjugate_b = p->b.conjugate;
}

/* One element at a time. */
SEPARATE void multiply_scalars(const struct plain_product *p)
{
    struct plain_block q;
    set_block(&q, p);
    int64_t a_down = p->a.transposed ? p->a.ld : 1, a_step = p->a.transposed ? 1 : p->a.ld;
    for (int64_t j = 0; j < q.cols; j++) {
        int64_t end = p->c.shape == SHAPE_UPPER ? min64(j + 1, q.rows) : q.rows;
        for (int64_t i = p->c.shape == SHAPE_LOWER ? j : 0; i < end; i++) {
            const scalar *a = q.a + i * a_down, *b = q.b + j * q.b_next;
            scalar sum = 0;
            for (int64_t k = q.depth; k > 0; k--, a += a_step, b += q.b_step) {
                sum += times(*a, q.conjugate_a != q.conjugate_b ? conjugate(*b) : *b);
                STAY_SCALAR;
            }
            add_to_scaled(q.c + i + j * q.c_step, q.beta,
                          scaled_by(q.alpha, q.conjugate_a ? conjugate(sum) : sum));
        }
    }
}

SEPARATE void multiply_by_dots(const struct plain_product *p, char *scratch)
{
    struct plain_block q;
    set_block(&q, p);
    int64_t step = even_step(p->k, SCALARS(DOT_BYTES), WIDTH);
    for (int64_t k = 0; k < p->k; k += step, q.a += step, q.beta = 1) {
        struct plain_matrix b = p->b;
        char *room = scratch;
        q.depth = min64(step, p->k - k);
        plain_advance(&b, k, 0, sizeof(scalar));
        if (b.transposed && b.ld > 1)
            plain_copy(&b, q.depth, p->n, &room);
        q.b = b.data;
        q.b_next = b.ld;
        plain_dots(&q);
    }
}

SPECIALIZED void set_part(struct plain_block *part, const struct plain_block *q, int64_t row,
                          int64_t col, int64_t rows, int64_t cols)
{
    part->rows = rows;
    part->cols = cols;
    part->a = q->a + row;
    part->b = q->b + col * q->b_next;
    part->c = q->c + row + col * q->c_step;
    part->c_step = q->c_step;
    part->beta = q->beta;
    part->has_bands = q->has_bands;
    if (q->has_bands) {
        part->a_band = band_from(q->a_band, row, 0);
        part->b_band = band_from(q->b_band, 0, col);
    }
}

SPECIALIZED vec plus_scaled(vec v, scalar beta, vec old)
{
    return im(beta) == 0 ? vec_fma(old, vec_splat(re(beta)), v) : vec_scale_add(old, beta, v);
}

/* c = from + beta c. */
SPECIALIZED void add_column(const scalar *from, scalar beta, scalar *c, int64_t count)
{
    for (; count >= WIDTH; count -= WIDTH, from += WIDTH, c += WIDTH)
        vec_store(c, beta == 0 ? vec_load(from) : plus_scaled(vec_load(from), beta, vec_load(c)));
    lane_mask mask = lanes_of((UINT64_C(1) << count * PARTS) - 1);
    vec rest = vec_load_masked(from, mask);
    store_first(c, count, beta == 0 ? rest : plus_scaled(rest, beta, vec_load_masked(c, mask)));
}

/* A square on C's diagonal is computed aside, and its triangle is added. */
SPECIALIZED void multiply_square(struct plain_block *q, bool lower, scalar *square)
{
    scalar *c = q->c, beta = q->beta;
    int64_t c_step = q->c_step, n = q->cols;
    q->c = square;
    q->c_step = DIAGONAL;
    q->beta = 0;
    plain_outer(q);
    for (int64_t j = 0; j < n; j++, c += c_step, square += DIAGONAL)
        add_column(square + (lower ? j : 0), beta, c + (lower ? j : 0), lower ? n - j : j + 1);
}

/* The block's rows start at C's row `top`, and it has all of C's columns. */
static void multiply_by_columns(const struct plain_block *q, enum shape shape, int64_t top,
                                char *scratch)
{
    int64_t first_col = shape == SHAPE_UPPER ? top : 0;
    int64_t end_col = shape == SHAPE_LOWER ? min64(top + q->rows, q->cols) : q->cols;
    struct plain_block part;
    part.depth = q->depth;
    part.a_step = q->a_step;
    part.b_step = q->b_step;
    part.b_next = q->b_next;
    part.alpha = q->alpha;
    part.conjugate_a = q->conjugate_a;
    part.conjugate_b = q->conjugate_b;
    for (int64_t j = first_col, cols = 0; j < end_col; j += cols) {
        int64_t diagonal = j - top;
        bool has_square = shape != SHAPE_FULL && diagonal >= 0 && diagonal < q->rows;
        cols = min64(has_square ? min64(DIAGONAL, q->rows - diagonal) : DIAGONAL, end_col - j);
        int64_t first = shape == SHAPE_LOWER ? max64(diagonal + cols, 0) : 0;
        int64_t end = shape == SHAPE_UPPER ? min64(diagonal, q->rows) : q->rows;
        if (has_square) {
            set_part(&part, q, diagonal, j, cols, cols);
            multiply_square(&part, shape == SHAPE_LOWER, (scalar *)scratch);
        }
        if (first < end) {
            set_part(&part, q, first, j, end - first, cols);
            plain_outer(&part);
        }
    }
}

/* `count` scalars of a column of C, from A's rows at `a` and the column's `factors` of alpha B. */
SPECIALIZED void update_vector(const struct plain_block *q, int depth, const scalar *a,
                               const scalar factors[2], scalar *c, int64_t count)
{
    lane_mask mask = lanes_of((UINT64_C(1) << count * PARTS) - 1);
    vec sum = vec_zero();
    UNROLLED
    for (int k = 0; k < depth; k++, a += q->a_step) {
        vec v = count < WIDTH ? (vec)((vec_bits)vec_load_masked(a, mask) | lanes_from(count))
                              : vec_load(a);
        v = q->conjugate_a ? vec_conjugate(v) : v;
        sum = k ? vec_scale_add(v, factors[k], sum) : vec_scale(v, factors[k]);
    }
    if (q->beta != 0)
        sum = plus_scaled(sum, q->beta, count < WIDTH ? vec_load_masked(c, mask) : vec_load(c));
    if (count < WIDTH)
        store_first(c, count, sum);
    else
        vec_store(c, sum);
}

/* As multiply_by_columns, at a depth of 1 or 2, where tiles would save nothing. */
SPECIALIZED void update_columns(const struct plain_block *block, int depth, bool lower, int64_t top)
{
    const struct plain_block q = *block; /* stores to C cannot alias a copy */
    for (int64_t j = lower ? 0 : top; j < (lower ? min64(top + q.rows, q.cols) : q.cols); j++) {
        scalar factors[2], *c = q.c + j * q.c_step;
        for (int k = 0; k < depth; k++) {
            scalar b = q.b[k * q.b_step + j * q.b_next];
            factors[k] = scaled_by(q.alpha, q.conjugate_b ? conjugate(b) : b);
        }
        int64_t i = lower ? max64(j - top, 0) : 0,
                end = lower ? q.rows : min64(j - top + 1, q.rows);
        for (; i + WIDTH <= end; i += WIDTH)
            update_vector(&q, depth, q.a + i, factors, c + i, WIDTH);
        if (i < end)
            update_vector(&q, depth, q.a + i, factors, c + i, (end - i) & (WIDTH - 1));
    }
}

SEPARATE void update_shallowly(const struct plain_block *q, bool lower, int64_t top)
{
    if (q->depth == 1)
        update_columns(q, 1, lower, top);
    else
        update_columns(q, 2, lower, top);
}

static inline bool is_streamed(int64_t size, int64_t depth, int64_t uses)
{
    return uses <= FEW_USES && size > MR && size * depth > SCALARS(CACHED_BYTES);
}

/* Columns a multiple of this far apart fall in few of a cache's sets. */
static inline bool is_crowded(int64_t ld)
{
    return ld % SCALARS(512) == 0;
}

/* The part of the product at this row and depth, whose sizes the block has. */
SPECIALIZED void take_step(const struct plain_product *p, struct plain_block *q, int64_t row,
                           int64_t k, bool copies, char *scratch)
{
    struct plain_matrix a = {.data = p->a.data, .ld = p->a.ld, .transposed = p->a.transposed};
    plain_advance(&a, row, k, sizeof(scalar));
    if (copies)
        plain_copy(&a, q->rows, q->depth, &scratch);
    q->a = a.data;
    q->a_step = a.ld;
    q->b = (const scalar *)p->b.data + k * q->b_step;
    q->c = (scalar *)p->c.data + row;
    if ((q->has_bands = (p->a.shape | p->b.shape) && p->k > MR)) {
        q->a_band = band_from(band_of_hint(&p->a), row, k);
        q->b_band = band_from(band_of_hint(&p->b), k, 0);
    }
    if (p->c.shape != SHAPE_FULL && q->depth <= 2)
        update_shallowly(q, p->c.shape == SHAPE_LOWER, row);
    else if (p->c.shape != SHAPE_FULL || (p->m > MR && is_streamed(p->m, p->n, p->k)))
        multiply_by_columns(q, p->c.shape, row, scratch);
    else
        plain_outer(q);
}

SEPARATE void multiply_by_steps(const struct plain_product *p, char *scratch)
{
    bool copies =
        p->a.transposed || (is_crowded(p->a.ld) && p->n > FEW_USES && p->k > 2 * (int64_t)STREAMS);
    bool streams = (!copies && is_streamed(p->m, p->k, p->n)) ||
                   (p->b.transposed && is_streamed(p->n, p->k, p->m));
    int64_t depth =
        streams
            ? (int64_t)STREAMS * (p->n > 2 && p->m > 2 ? 2 : 1)
            : even_step(p->k, p->c.shape == SHAPE_FULL ? SLIVER_DEPTH : SLIVER_DEPTH * 3 / 4, 8);
    int64_t most_rows = SCALARS(PLAIN_COPY_BYTES / 2) / max64(min64(depth, p->k), 4);
    int64_t height = copies ? even_step(p->m, whole_tiles(most_rows, 2 * MR), 2 * MR) : p->m;
    struct plain_block q;
    set_block(&q, p);
    for (int64_t row = 0; row < p->m; row += height) {
        q.rows = min64(height, p->m - row);
        q.beta = scalar_of(&p->beta);
        for (int64_t k = 0; k < p->k; k += depth, q.beta = 1) {
            q.depth = min64(depth, p->k - k);
            take_step(p, &q, row, k, copies, scratch);
        }
    }
}

__attribute__((noinline)) void plain_transposed(plain_routine *routine,
                                                const struct plain_product *p, char *scratch)
{
    struct plain_product q = *p;
    plain_transpose_product(&q);
    q.c = plain_scratch(&scratch, q.m, q.n);
    q.beta = FACTOR_ZERO;
    routine(&q, scratch);
    scalar beta = scalar_of(&p->beta), *c = (scalar *)p->c.data;
    const scalar *result = q.c.data;
    for (int64_t i = 0; i < q.n; i++)
        for (int64_t j = 0; j < q.m; j++)
            add_to_scaled(c + i + j * p->c.ld, beta, result[j + i * q.c.ld]);
}

SEPARATE void multiply_at_once(const struct plain_product *p, char *scratch)
{
    struct plain_block q;
    set_block(&q, p);
    take_step(p, &q, 0, 0, p->a.transposed, scratch);
}

void plain_gemm(const struct plain_product *p, char *scratch)
{
    bool full = p->c.shape == SHAPE_FULL, small = (p->m | p->n | p->k) < 64;
    if (suits_scalars(p))
        multiply_scalars(p);
    else if (full && p->a.transposed && p->n <= min64((p->k + 20) / 18, 8))
        multiply_by_dots(p, scratch);
    else if (full && is_better_transposed(p))
        plain_transposed(plain_gemm, p, scratch);
    else if (small)
        multiply_at_once(p, scratch);
    else
        multiply_by_steps(p, scratch);
}
