#include "kernels_cpu/native/plain_tiles.h"

/* A tile's last vector ends at its last row, and so may overlap the one before. Only a tile of one
 * vector needs a mask. */
struct tile {
    /* The signs of A Im B, and the factors of a vector and of it with its parts swapped. */
    vec cross, alpha[2], beta[2];

    vec_bits padding; /* NaN, since zeros would raise the invalid flag on meeting an infinity */
    lane_mask mask;
    int64_t last; /* the first row of the last vector */
    int vectors, cols;
    bool complex_alpha, complex_beta, reads_c;
};

SPECIALIZED int64_t row_of(const struct tile *t, int vector)
{
    return vector > 0 && vector == t->vectors - 1 ? t->last : (int64_t)vector * WIDTH;
}

SPECIALIZED vec load_vector(const struct tile *t, const scalar *column, int vector)
{
    return t->vectors > 1 ? vec_load(column + row_of(t, vector))
                          : (vec)((vec_bits)vec_load_masked(column, t->mask) | t->padding);
}

/* Over vector i of column j. */
#define EACH_SUM(t)                     \
    UNROLLED                            \
    for (int j = 0; j < (t)->cols; j++) \
        UNROLLED                        \
    for (int i = 0; i < (t)->vectors; i++)

typedef vec tile_sums[NR][TILE_VECTORS][PARTS];

/* A complex product runs as two real ones: A Re B, and A Im B. */
SPECIALIZED void add_step(const struct tile *t, const scalar *a, const scalar *b, int64_t b_next,
                          tile_sums sum)
{
    vec rows[TILE_VECTORS];
    UNROLLED
    for (int i = 0; i < t->vectors; i++)
        rows[i] = vec_in_register(load_vector(t, a, i));
    UNROLLED
    for (int j = 0; j < t->cols * PARTS; j++) {
        vec factor = vec_splat(((const real *)(b + j / PARTS * b_next))[j % PARTS]);
        UNROLLED
        for (int i = 0; i < t->vectors; i++)
            sum[j / PARTS][i][j % PARTS] = vec_fma(rows[i], factor, sum[j / PARTS][i][j % PARTS]);
    }
}

/* conj(A) B is the conjugate of A conj(B). */
SPECIALIZED void set_factors(struct tile *t, const struct plain_block *q)
{
    vec sign = IS_COMPLEX && q->conjugate_a ? vec_pairs(1, -1) : vec_splat(1);
    t->cross = q->conjugate_a != q->conjugate_b ? vec_pairs(1, -1) : vec_pairs(-1, 1);
    t->alpha[0] = sign * re(q->alpha);
    t->alpha[1] = vec_swap_parts(sign) * vec_pairs(-im(q->alpha), im(q->alpha));
    t->beta[0] = vec_splat(re(q->beta));
    t->beta[1] = vec_pairs(-im(q->beta), im(q->beta));
    t->complex_alpha = im(q->alpha) != 0;
    t->complex_beta = im(q->beta) != 0;
    t->reads_c = q->beta != 0;
}

SPECIALIZED void apply_alpha(const struct tile *t, tile_sums sum)
{
    if (IS_COMPLEX)
        EACH_SUM (t)
            sum[j][i][0] = vec_fma(vec_swap_parts(sum[j][i][PARTS - 1]), t->cross, sum[j][i][0]);
    if (IS_COMPLEX && t->complex_alpha) {
        EACH_SUM (t)
            sum[j][i][0] =
                vec_fma(vec_swap_parts(sum[j][i][0]), t->alpha[1], sum[j][i][0] * t->alpha[0]);
    } else {
        EACH_SUM (t)
            sum[j][i][0] *= t->alpha[0];
    }
}

/* Vectors that overlap are all loaded before any is stored. */
SPECIALIZED void update(const struct tile *t, scalar *c, int64_t c_step, tile_sums sum)
{
    if (t->reads_c)
        EACH_SUM (t)
            sum[j][i][0] = vec_fma(load_vector(t, c + j * c_step, i), t->beta[0], sum[j][i][0]);
    if (IS_COMPLEX && t->complex_beta)
        EACH_SUM (t)
            sum[j][i][0] = vec_fma(vec_swap_parts(load_vector(t, c + j * c_step, i)), t->beta[1],
                                   sum[j][i][0]);
    EACH_SUM (t) {
        if (t->vectors > 1 || t->last == 0)
            vec_store(c + j * c_step + row_of(t, i), sum[j][i][0]);
        else
            store_first(c + j * c_step, t->last + WIDTH, sum[j][i][0]);
    }
}

/* With few sums, odd steps have their own, since one would wait for its last multiply-add. */
SPECIALIZED void multiply_at(const struct tile *t, const struct plain_block *q, int64_t row,
                             int64_t col)
{
    int64_t first = 0, end = q->depth;
    if (q->has_bands) {
        first = max64(band_first_row(q->b_band, col), row - q->a_band.highest);
        end = min64(band_end_row(q->b_band, col + t->cols - 1, end),
                    row + t->last + WIDTH - q->a_band.lowest);
    }
    int64_t a_step = q->a_step, b_step = q->b_step, b_next = q->b_next, left = end - first;
    const scalar *a = q->a + row + first * a_step, *b = q->b + first * b_step + col * b_next;
    const bool few = t->vectors * t->cols * PARTS <= 4;
    tile_sums sum, odd;
    UNROLLED
    for (int part = 0; part < PARTS; part++)
        EACH_SUM (t)
            sum[j][i][part] = odd[j][i][part] = vec_zero();
    for (; few && left > 1; left -= 2, a += 2 * a_step, b += 2 * b_step) {
        add_step(t, a, b, b_next, sum);
        add_step(t, a + a_step, b + b_step, b_next, odd);
    }
    for (; left > 0; left--, a += a_step, b += b_step)
        add_step(t, a, b, b_next, sum);
    UNROLLED
    for (int part = 0; part < PARTS; part++)
        EACH_SUM (t)
            sum[j][i][part] = few ? sum[j][i][part] + odd[j][i][part] : sum[j][i][part];
    __asm__ volatile("" : "+r"(q)); /* keeps what follows out of the loop's registers */
    apply_alpha(t, sum);
    update(t, q->c + row + col * q->c_step, q->c_step, sum);
}

/* The whole tiles of `height` rows from `row` on, and of `cols` columns from `col` on. */
struct tiles {
    int64_t row, end_row, height, col;
};

SPECIALIZED void multiply_tiles(const struct plain_block *q, const struct tiles *x, int vectors,
                                int cols)
{
    struct tile t;
    t.vectors = vectors;
    t.cols = cols;
    t.last = x->height - WIDTH;
    t.mask = lanes_of((UINT64_C(1) << x->height * PARTS) - 1);
    t.padding = lanes_from(x->height);
    set_factors(&t, q);
    for (int64_t row = x->row; row < x->end_row; row += x->height) {
        for (int64_t col = x->col; col + cols <= q->cols; col += cols) {
            __asm__ volatile(""
                             : "+r"(q), "+r"(row),
                               "+r"(col)); /* or setting up outlasts a small tile */
            multiply_at(&t, q, row, col);
        }
    }
}

#define TILES_OF(name, cols)                                               \
    SEPARATE void name(const struct plain_block *q, const struct tiles *x) \
    {                                                                      \
        if (x->height > 2 * (int64_t)WIDTH)                                \
            multiply_tiles(q, x, 3, cols);                                 \
        else if (x->height > WIDTH)                                        \
            multiply_tiles(q, x, 2, cols);                                 \
        else                                                               \
            multiply_tiles(q, x, 1, cols);                                 \
    }

/* Each width but the first two is compiled only where it is under NR. */
TILES_OF(whole_width, NR)
TILES_OF(one_column, 1)
TILES_OF(two_columns, NR > 2 ? 2 : 1)
TILES_OF(three_columns, NR > 3 ? 3 : 1)

static inline void multiply_rows(const struct plain_block *q, int64_t row, int64_t end,
                                 int64_t height)
{
    struct tiles x = {row, end, height, 0};
    int64_t rest = q->cols % NR;
    if (q->cols >= NR)
        whole_width(q, &x);
    x.col = q->cols - rest;
    if (NR > 3 && !LAST_RESORT && rest >= 3) {
        three_columns(q, &x);
        x.col = q->cols - (rest %= 3);
    }
    if (NR > 2 && !LAST_RESORT && rest == 2)
        two_columns(q, &x);
    else if (rest)
        one_column(q, &x);
}

/* A tile of one vector is slow, so four vectors are cut in half. */
void plain_outer(const struct plain_block *q)
{
    int64_t rest = q->rows % MR;
    rest += rest > 0 && rest <= WIDTH && q->rows > MR ? MR : 0;
    if (rest < q->rows)
        multiply_rows(q, 0, q->rows - rest, MR);
    if (rest > MR) {
        multiply_rows(q, q->rows - rest, q->rows - rest + 1, 2 * (int64_t)WIDTH);
        rest -= 2 * (int64_t)WIDTH;
    }
    if (rest)
        multiply_rows(q, q->rows - rest, q->rows, rest);
}

enum { MOST_DOT_ROWS = 4, MOST_DOT_COLS = 2 };

typedef vec dot_sums[MOST_DOT_COLS][MOST_DOT_ROWS][PARTS];

/* For complex scalars, the second sum takes B with its parts swapped. */
SPECIALIZED void add_dot_step(const scalar *const *a, int rows, const scalar *b, int64_t b_next,
                              int cols, int64_t k, const lane_mask *mask, dot_sums sum)
{
    vec right[MOST_DOT_COLS][PARTS];
    UNROLLED
    for (int j = 0; j < cols; j++) {
        const scalar *from = b + k + j * b_next;
        right[j][0] = vec_in_register(mask ? vec_load_masked(from, *mask) : vec_load(from));
        if (IS_COMPLEX)
            right[j][PARTS - 1] = vec_swap_parts(right[j][0]);
    }
    UNROLLED
    for (int i = 0; i < rows; i++) {
        vec left = vec_in_register(mask ? vec_load_masked(a[i] + k, *mask) : vec_load(a[i] + k));
        UNROLLED
        for (int j = 0; j < cols * PARTS; j++)
            sum[j / PARTS][i][j % PARTS] =
                vec_fma(left, right[j / PARTS][j % PARTS], sum[j / PARTS][i][j % PARTS]);
    }
}

SPECIALIZED void store_dots(const struct plain_block *q, scalar *c, int64_t count, int rows,
                            vec sum[MOST_DOT_ROWS][PARTS])
{
    vec dots[MOST_DOT_ROWS];
    UNROLLED
    for (int i = 0; i < rows; i++)
        dots[i] = dot_terms((vec[]){sum[i][0], vec_swap_parts(sum[i][PARTS - 1])},
                            q->conjugate_a != q->conjugate_b);
    fold_sums(dots, rows);
    scalar alpha = q->alpha, beta = q->beta;
    UNROLLED
    for (int i = 0; i < rows; i++) {
        scalar dot = scalar_in(dots, i);
        if (i < count)
            add_to_scaled(c + i, beta, scaled_by(alpha, q->conjugate_b ? conjugate(dot) : dot));
    }
}

SPECIALIZED void dots_at(const struct plain_block *q, int64_t row, int rows, int64_t col, int cols)
{
    const scalar *a[MOST_DOT_ROWS], *b = q->b + col * q->b_next;
    dot_sums sum;
    UNROLLED
    for (int i = 0; i < rows; i++) {
        a[i] = q->a + min64(row + i, q->rows - 1) * q->a_step;
        UNROLLED
        for (int j = 0; j < cols * PARTS; j++)
            sum[j / PARTS][i][j % PARTS] = vec_zero();
    }
    int64_t k = 0, depth = q->depth, b_next = q->b_next;
    for (; k + WIDTH <= depth; k += WIDTH)
        add_dot_step(a, rows, b, b_next, cols, k, NULL, sum);
    lane_mask rest = scalars_between(0, depth - k);
    if (k < depth)
        add_dot_step(a, rows, b, b_next, cols, k, &rest, sum);
    UNROLLED
    for (int j = 0; j < cols; j++)
        store_dots(q, q->c + row + (col + j) * q->c_step, q->rows - row, rows, sum[j]);
}

void plain_dots(const struct plain_block *q)
{
    const int rows = MOST_DOT_ROWS / PARTS;
    for (int64_t row = 0; row < q->rows; row += MOST_DOT_ROWS) {
        for (int64_t col = 0; col + 2 <= q->cols; col += 2)
            for (int64_t i = row; i < min64(row + MOST_DOT_ROWS, q->rows); i += rows)
                dots_at(q, i, rows, col, 2);
        if (q->cols % 2)
            dots_at(q, row, MOST_DOT_ROWS, q->cols - 1, 1);
    }
}
