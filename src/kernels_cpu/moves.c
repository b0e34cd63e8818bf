#include "kernels_cpu/moves.h"

#include "kernels_cpu/band.h"

/* Two plain arrays. `rows`, `cols` and `band` describe the destination. */
struct move {
    const scalar *from;
    scalar *to;
    int64_t from_ld, to_ld, rows, cols;
    struct band band;
    int64_t to_gap; /* as stored_gap, for MR rows inside the band */
};

static void copy_slivers(const struct move *m)
{
    const scalar *from = m->from;
    scalar *to = m->to;
    int64_t from_ld = m->from_ld, to_ld = m->to_ld, gap = SHARED_SLIVER == MR ? 0 : m->to_gap;
    for (int64_t left = m->cols; left > 0; left--, from += from_ld, to += to_ld) {
        UNROLLED
        for (int64_t i = 0; i < MR; i += WIDTH) {
            __builtin_prefetch(from + MR + WIDTH + i, 0, 2); /* for the next sliver */
            vec_store(to + i + i / WIDTH * gap, vec_load(from + i));
        }
    }
}

static void copy_straight(const struct move *move)
{
    const struct move m = *move;
    if (m.rows == MR && band_covers(m.band, m.rows, m.cols)) {
        copy_slivers(move);
        return;
    }
    for (int64_t j = 0; j < m.cols; j++) {
        const scalar *from = m.from + j * m.from_ld;
        scalar *to = m.to + j * m.to_ld;
        int64_t i = band_first_row(m.band, j), end = band_end_row(m.band, j, m.rows);
        for (; i + WIDTH <= end; i += WIDTH)
            vec_store(to + i, vec_load(from + i));
        if (i < end) {
            lane_mask mask = scalars_between(0, end - i);
            vec_store_masked(to + i, mask, vec_load_masked(from + i, mask));
        }
    }
}

/* The conjugate transpose of up to WIDTH x WIDTH scalars, for the destination's (row, col). It
 * fetches what lies `ahead` of them. */
SPECIALIZED void load_transposed(const struct move *m, int64_t row, int64_t col, bool whole,
                                 int64_t ahead, vec v[WIDTH])
{
    lane_mask mask = scalars_between(0, m->cols - col);
    UNROLLED
    for (int i = 0; i < WIDTH; i++) {
        const scalar *from =
            m->from + col + (whole ? row + i : min64(row + i, m->rows - 1)) * m->from_ld;
        __builtin_prefetch(from + ahead, 0, 3);
        v[i] = vec_conjugate(whole ? vec_load(from) : vec_load_masked(from, mask));
    }
    vec_transpose(v);
}

SPECIALIZED void transpose_block(const struct move *m, int64_t row, int64_t col, bool whole,
                                 int64_t ahead)
{
    vec v[WIDTH];
    load_transposed(m, row, col, whole, ahead, v);
    UNROLLED
    for (int j = 0; j < WIDTH; j++) {
        if (whole)
            vec_store(m->to + row + (col + j) * m->to_ld, v[j]);
        else if (col + j < m->cols)
            vec_store_masked(m->to + row + (col + j) * m->to_ld,
                             scalars_between(band_first_row(m->band, col + j) - row,
                                             band_end_row(m->band, col + j, m->rows) - row),
                             v[j]);
    }
}

SPECIALIZED void transpose_in_band(const struct move *m, int64_t row, int64_t col, int64_t ahead)
{
    struct band band = band_from(m->band, row, col);
    if (row + WIDTH <= m->rows && col + WIDTH <= m->cols && band_covers(band, WIDTH, WIDTH))
        transpose_block(m, row, col, true, ahead);
    else if (!band_misses(band, WIDTH, WIDTH))
        transpose_block(m, row, col, false, ahead);
}

/* A long panel that is stored by rows is walked once, from end to end. */
static void copy_transposed(const struct move *move)
{
    const struct move m = *move;
    int64_t ahead = 4 * (int64_t)WIDTH;
    if (has_short_runs(m.rows, m.cols) && m.to_ld > MR) {
        for (int64_t col = 0; col < m.cols; col += WIDTH) {
            for (int64_t row = 0; row < m.rows; row += WIDTH) {
                const scalar *later = m.to + row + WIDTH - 1 + (col + RUNS_AHEAD) * m.to_ld;
                UNROLLED
                for (int64_t j = 0; j < WIDTH; j++)
                    __builtin_prefetch(later + j * m.to_ld, 1, 3);
                transpose_in_band(&m, row, col, ahead);
            }
        }
        return;
    }
    if (has_short_runs(m.cols, m.rows))
        ahead = RUNS_AHEAD * m.from_ld + WIDTH - 1;
    for (int64_t row = 0; row < m.rows; row += WIDTH)
        for (int64_t col = 0; col < m.cols; col += WIDTH)
            transpose_in_band(&m, row, col, ahead);
}

/* Cuts the copy where a sliver of either side ends, so that each part is between plain arrays. */
void move_copy(const struct executor *x, struct view from, struct view to)
{
    (void)x;
    if (to.adjoint) {
        from = view_adjoint(from);
        to = view_adjoint(to);
    }
    struct move m = {
        .from_ld = stored_step(&from), .to_ld = stored_step(&to), .to_gap = stored_gap(&to)};
    bool joins = m.to_gap && !from.adjoint && !from.sliver && from.shape == SHAPE_FULL;
    for (int64_t row = 0; row < to.rows; row += m.rows) {
        m.rows = joins && row + MR <= to.rows ? tile_run(&to, row, MR)
                                              : stored_run(&to, row, to.rows - row);
        if (!from.adjoint)
            m.rows = stored_run(&from, row, m.rows);
        int64_t first = from.shape == SHAPE_UPPER ? row : 0;
        int64_t end = from.shape == SHAPE_LOWER ? min64(row + m.rows, to.cols) : to.cols;
        for (int64_t col = first; col < end; col += m.cols) {
            m.cols = from.adjoint ? stored_run(&from, col, end - col) : end - col;
            /* The block on the diagonal goes apart, so that the rest needs no masks. */
            int64_t edge = from.shape == SHAPE_LOWER ? row : row + m.rows;
            if (from.shape != SHAPE_FULL && col < edge)
                m.cols = min64(m.cols, edge - col);
            m.from = from.adjoint ? stored_at(&from, col, row) : stored_at(&from, row, col);
            m.to = stored_at(&to, row, col);
            m.band = band_from(band_of(from), row, col);
            (from.adjoint ? copy_transposed : copy_straight)(&m);
        }
    }
}

void move_add(const struct executor *x, double alpha, struct view from, struct view to)
{
    (void)x;
    if (to.adjoint) {
        from = view_adjoint(from);
        to = view_adjoint(to);
    }
    for (int64_t j = 0; j < to.cols; j++) {
        scalar *column = elements(to) + j * to.ld;
        if (from.adjoint)
            for (int64_t i = 0; i < to.rows; i++)
                column[i] += (real)alpha * conjugate(elements(from)[j + i * from.ld]);
        else
            for (int64_t i = 0; i < to.rows; i++)
                column[i] += (real)alpha * elements(from)[i + j * from.ld];
    }
}

void move_clear(const struct executor *x, struct view a)
{
    (void)x;
    a = view_stored(a);
    for (int64_t j = 0; j < a.cols; j++) {
        scalar *column = elements(a) + j * a.ld;
        for (int64_t i = 0; i < a.rows; i += WIDTH)
            vec_store_masked(column + i, scalars_between(0, a.rows - i), vec_zero());
        if (a.unit && j < a.rows)
            column[j] = 1;
    }
}

/* Sizes are compared by their bits, which puts NaN above infinity and raises no flag. */
static inline vec_bits larger_bits(vec_bits best, vec v)
{
    vec_bits size = (vec_bits)v & ~(vec_bits)-vec_zero();
    for (int lane = 0; lane < LANES; lane++)
        best[lane] = size[lane] > best[lane] ? size[lane] : best[lane];
    return best;
}

static real largest_in_columns(const struct view *stored, int64_t first, int64_t end)
{
    struct band band = band_of(*stored);
    vec_bits best[2] = {0};
    for (int64_t j = first; j < end; j++) {
        const scalar *column = elements(*stored) + j * stored->ld;
        int64_t i = band_first_row(band, j), last = band_end_row(band, j, stored->rows);
        for (; i + 2 * (int64_t)WIDTH <= last; i += 2 * (int64_t)WIDTH) {
            best[0] = larger_bits(best[0], vec_load(column + i));
            best[1] = larger_bits(best[1], vec_load(column + i + WIDTH));
        }
        for (; i < last; i += WIDTH)
            best[0] =
                larger_bits(best[0], vec_load_masked(column + i, scalars_between(0, last - i)));
    }
    vec_bits all = larger_bits(best[0], (vec)best[1]);
    real_bits winner = 0;
    for (int lane = 0; lane < LANES; lane++)
        winner = all[lane] > winner ? all[lane] : winner;
    return ((vec)(vec_bits){winner})[0];
}

static void largest_in_rows(struct view stored, double *results)
{
    struct band band = band_of(stored);
    for (int64_t i = 0; i < stored.rows; i++)
        results[i] = 0;
    for (int64_t j = 0; j < stored.cols; j++) {
        for (int64_t i = band_first_row(band, j); i < band_end_row(band, j, stored.rows); i++) {
            double size = largest_part(elements(stored)[i + j * stored.ld]);
            results[i] = size > results[i] || __builtin_isnan(size) ? size : results[i];
        }
    }
}

void move_largest(const struct executor *x, struct view a, int64_t count, double *results)
{
    (void)x;
    struct view stored = view_stored(a);
    if (count == 1)
        *results = largest_in_columns(&stored, 0, stored.cols);
    else if (a.adjoint)
        largest_in_rows(stored, results);
    else
        for (int64_t j = 0; j < count; j++)
            results[j] = largest_in_columns(&stored, j, j + 1);
}
