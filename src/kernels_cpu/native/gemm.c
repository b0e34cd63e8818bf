/* Products: the loops around the micro-kernels, and the choice of what to pack. */
#include "kernels_cpu/native/native.h"
#include "kernels_cpu/native/plain.h"

/* When A is read only once, memory sets the pace, and the hardware prefetches this many columns. */
enum { STREAMS = 16 };

/* A deep product with few rows reads an adjoint B as it lies, this many columns of its storage at a
 * time, and fetches this many scalars ahead in each. Only AVX2 is known to gain by that, and by
 * fetching short runs. */
#define TUNED_FOR_ROWS (VECTOR_BYTES == 32)
#define STREAMED_DEPTH 96
#define STREAMED_AHEAD (TUNED_FOR_ROWS ? 160 / (int64_t)sizeof(scalar) : 0)

/* The depth at which DOT_ROWS columns of A stay in the L1 cache. */
#define DOT_DEPTH (3072 / (int64_t)sizeof(scalar))

/* Spreads the fetch of B's next columns over the first tiles that use the present ones. Thin
 * slivers follow one another in memory, and are left to the hardware. */
static void plan_fetch(struct tile_product *p, const struct view *b, int64_t next_col, int64_t tile)
{
    p->fetching = min64(b->adjoint ? !has_thin_slivers(b) : NR, b->cols - next_col) - tile;
    if (p->fetching <= 0)
        return;
    int64_t further = b->sliver ? next_col : min64(next_col + STREAMED_AHEAD, b->cols - 1);
    p->ahead = b->adjoint ? stored_at(b, further, 0) : stored_at(b, 0, next_col + tile);
}

SPECIALIZED void fetch_short_runs(const struct view *v, int64_t first)
{
    const int64_t line = 64 / sizeof(scalar);
    for (int64_t j = first; j < min64(first + NR, v->cols); j++)
        for (int64_t i = 0; i < v->rows + line - 1; i += line)
            __builtin_prefetch(elements(*v) + min64(i, v->rows - 1) + j * v->ld, 0, 2);
}

/* The tiles below the one at `row` that are whole and span all of B's depth, if that one is. */
static int64_t tiles_alike(const struct tile_product *p, int64_t row, int64_t b_first,
                           int64_t b_end)
{
    const struct block_product *q = p->block;
    if (p->rows < MR || p->cols < NR || !band_covers(p->band, MR, NR) || p->depth < b_end - b_first)
        return 0;
    int64_t last_row = min64(q->c.rows - MR, b_first + q->a_band.highest);
    return max64(min64(last_row - row, p->band.highest + 1 - MR), 0) / MR;
}

void multiply_block(const struct block_product *q, void (*tile_kernel)(const struct tile_product *))
{
    const struct view *a = &q->a, *b = &q->b, *c = &q->c;
    struct tile_product p = {.a_step = stored_step(a),
                             .b_step = b->adjoint ? stored_step(b) : 1,
                             .b_next = b->adjoint ? 1 : b->ld,
                             .c_step = c->ld,
                             .alpha = (real)q->alpha,
                             .add = q->add,
                             .conjugate_b = b->adjoint != q->conjugate_b,
                             .a_gap = stored_gap(a),
                             .a_next =
                                 a->sliver ? a->ld * (has_thin_slivers(a) ? TILE_VECTORS : 1) : MR,
                             .block = q};
    bool is_brief =
        TUNED_FOR_ROWS && !b->adjoint && b->rows <= 64 && has_short_runs(c->rows, c->cols);
    for (int64_t j = 0; j < c->cols; j += p.cols) {
        if (is_brief) { /* so that a tile's own fetches would come too late */
            fetch_short_runs(b, j + RUNS_AHEAD + NR);
            fetch_short_runs(c, j + RUNS_AHEAD);
        }
        p.cols = stored_run(b, j, min64(NR, c->cols - j));
        int64_t b_first = band_first_row(q->b_band, j);
        int64_t b_end = band_end_row(q->b_band, j + p.cols - 1, a->cols);
        for (int64_t i = 0, tile = 0; i < c->rows;) {
            p.rows = tile_run(a, i, c->rows - i);
            p.band = band_from(q->c_band, i, j);
            int64_t first = min64(max64(b_first, i - q->a_band.highest), a->cols - 1);
            p.depth = min64(b_end, i + p.rows - q->a_band.lowest) - first;
            p.more = tiles_alike(&p, i, b_first, b_end);
            int64_t row = i;
            i += p.rows + p.more * MR;
            if (band_misses(p.band, p.rows, p.cols) || (p.depth <= 0 && p.add))
                continue;
            p.a = stored_at(a, row, first);
            p.b = b->adjoint ? stored_at(b, j, first) : stored_at(b, first, j);
            p.c = stored_at(c, row, j);
            p.c_ahead =
                i < c->rows ? stored_at(c, i, j) : stored_at(c, 0, min64(j + NR, c->cols - 1));
            plan_fetch(&p, b, j + p.cols, tile);
            tile += 1 + p.more;
            tile_kernel(&p);
        }
    }
}

/* A^H and B both run along the depth in memory. Each tile fetches one column of the next depth. */
static void multiply_by_dots(real alpha, const struct view *a, const struct view *b, bool add,
                             const struct view *c)
{
    struct tile_product p = {
        .a_step = a->ld, .b_step = 1, .b_next = b->ld, .c_step = c->ld, .alpha = alpha};
    for (int64_t k = 0; k < a->cols; k += p.depth) {
        p.depth = min64(DOT_DEPTH, a->cols - k);
        p.add = add || k > 0;
        int64_t next = k + 2 * p.depth <= a->cols ? k + p.depth : k, tile = 0;
        for (int64_t i = 0; i < c->rows; i += DOT_ROWS) {
            p.rows = min64(DOT_ROWS, c->rows - i);
            p.a = stored_at(a, k, i);
            for (int64_t j = 0; j < c->cols; j += DOT_COLS) {
                p.cols = min64(DOT_COLS, c->cols - j);
                p.b = stored_at(b, k, j);
                p.c = stored_at(c, i, j);
                p.ahead = tile < c->cols             ? stored_at(b, next, tile)
                          : tile < c->cols + c->rows ? stored_at(a, next, tile - c->cols)
                                                     : p.b;
                tile++;
                dot_tile(&p);
            }
        }
    }
}

static struct view packed(struct executor *x, struct view v)
{
    struct view copy = scratch_packed(x, v.rows, v.cols);
    move_copy(x, v, copy);
    return copy;
}

/* C's shape limits what is written. */
void native_gemm(const struct executor *x, double alpha, struct view a, struct view b, double beta,
                 struct view c)
{
    if (plain_takes(&a, &b, &c)) {
        plain_gemm_of_views(alpha, &a, &b, beta, &c, x->scratch);
        return;
    }
    if (a.adjoint && !b.adjoint && c.shape == SHAPE_FULL && c.cols <= FEW / 2 && a.cols > 2 * MR) {
        multiply_by_dots((real)alpha, &a, &b, beta != 0, &c);
        return;
    }
    bool streams_b = TUNED_FOR_ROWS && b.adjoint && !b.sliver && c.rows <= 2 * (int64_t)FEW &&
                     a.cols > 2 * (int64_t)BLOCK_DEPTH;
    bool pack_a = should_pack_a(&a, c.cols), pack_b = !streams_b && should_pack_b(&b, c.rows);
    bool streams_a = !a.sliver && !pack_a && c.cols <= NR && c.rows > BLOCK_ROWS;
    struct cache_room room = {streams_a   ? STREAMS
                              : streams_b ? STREAMED_DEPTH
                                          : BLOCK_DEPTH,
                              BLOCK_ROWS * BLOCK_DEPTH, BLOCK_COLS * BLOCK_DEPTH};
    struct blocking most = blocking_of(room, a.cols, MR);
    int64_t width = pack_b ? most.cols : c.cols;
    struct block_product q = {.alpha = alpha};
    for (int64_t j = 0; j < c.cols; j += width) {
        for (int64_t k = 0; k < a.cols; k += most.depth) {
            struct executor outer = *x;
            q.add = beta != 0 || k > 0;
            q.b = view_block(b, k, j, min64(most.depth, a.cols - k), min64(width, c.cols - j));
            q.b_band = band_from(band_of(b), k, j);
            if (pack_b)
                q.b = view_adjoint(packed(&outer, view_adjoint(q.b)));
            for (int64_t i = 0; i < c.rows; i += q.c.rows) {
                struct executor inner = outer;
                int64_t rows = min64(most.rows - (i == 0 ? a.phase : 0), c.rows - i);
                q.c = view_block(c, i, j, rows, q.b.cols);
                q.c_band = band_from(band_of(c), i, j);
                q.a = view_block(a, i, k, rows, q.b.rows);
                q.a_band = band_from(band_of(a), i, k);
                if (pack_a)
                    q.a = packed(&inner, q.a);
                multiply_block(&q, multiply_tile);
            }
        }
    }
}

void native_herk(const struct executor *x, double alpha, struct view a, double beta, struct view c)
{
    native_gemm(x, alpha, a, view_adjoint(a), beta, c);
    for (int64_t i = 0; IS_COMPLEX && i < c.rows; i++)
        *stored_at(&c, i, i) = re(*stored_at(&c, i, i));
}
