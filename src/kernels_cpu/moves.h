/* The primitives that only move or scan data, packing among them. They need no OS and no heap. */
#ifndef ASHLAR_KERNELS_CPU_MOVES_H
#define ASHLAR_KERNELS_CPU_MOVES_H

#include "base/primitives/executor.h"
#include "kernels_cpu/simd/vector.h"

/* A register tile is MR x NR scalars, and a packed sliver is MR high. NR divides MR, so one packed
 * copy serves as either factor of a product. */
#define TILE_VECTORS 3
#define MR ((int64_t)TILE_VECTORS * WIDTH)
#define NR ((int64_t)TILE_REAL_COLS / PARTS)

/* A register tile would then use only part of each cache line of its right factor, if a vector is
 * shorter than a line. So the slivers of a copy that is read as both are one vector high. */
#define SHARED_SLIVER (VECTOR_BYTES < 64 && WIDTH % NR == 0 ? (int64_t)WIDTH : MR)

#define move_copy VARIANT(move_copy)
#define move_add VARIANT(move_add)
#define move_clear VARIANT(move_clear)
#define move_largest VARIANT(move_largest)

/* As in struct primitives. The executor is not used. */
void move_copy(const struct executor *x, struct view from, struct view to);
void move_add(const struct executor *x, double alpha, struct view from, struct view to);
void move_clear(const struct executor *x, struct view a);
void move_largest(const struct executor *x, struct view a, int64_t count, double *results);

/* Two rows or columns, which are the same or do not overlap. */
SPECIALIZED void exchange_scalars(scalar *x, scalar *y, int64_t count, int64_t step)
{
    int64_t i = 0;
    for (; step == 1 && i + WIDTH <= count; i += WIDTH) {
        vec kept = vec_load(x + i);
        vec_store(x + i, vec_load(y + i));
        vec_store(y + i, kept);
    }
    for (; i < count; i++) {
        scalar kept = x[i * step];
        x[i * step] = y[i * step];
        y[i * step] = kept;
    }
}

/* Many stored columns, each of which ends before the hardware has begun to fetch it. Such are a
 * tall panel's rows. They are fetched this many ahead. */
static inline bool has_short_runs(int64_t rows, int64_t cols)
{
    return rows <= 1024 / (int64_t)sizeof(scalar) && cols > 256;
}

enum { RUNS_AHEAD = 8 };

/* Scratch for a packed matrix. */
static inline struct view scratch_packed(struct executor *x, int64_t rows, int64_t cols)
{
    struct view v = view_of(PRECISION, x->scratch, rows, cols, MR * cols);
    v.sliver = MR;
    x->scratch += round_up(ceil_div(rows, MR) * v.ld * (int64_t)sizeof(scalar), SCRATCH_ALIGNMENT);
    return v;
}

static inline bool has_thin_slivers(const struct view *v)
{
    return SHARED_SLIVER != MR && v->sliver == SHARED_SLIVER;
}

/* In the storage of a view, packed or not: the address of (i, j), the distance to (i, j + 1), and
 * how many elements down from row i are contiguous, up to `most`. */

static inline scalar *stored_at(const struct view *v, int64_t i, int64_t j)
{
    if (!v->sliver)
        return elements(*v) + i + j * v->ld;
    uint64_t row = i + v->phase;
    if (has_thin_slivers(v))
        return elements(*v) + row / WIDTH * v->ld + row % WIDTH + j * WIDTH;
    return elements(*v) + row / MR * v->ld + row % MR + j * MR;
}

static inline int64_t stored_step(const struct view *v)
{
    return v->sliver ? v->sliver : v->ld;
}

static inline int64_t stored_run(const struct view *v, int64_t i, int64_t most)
{
    uint64_t row = i + v->phase;
    if (has_thin_slivers(v))
        return min64(most, WIDTH - (int64_t)(row % WIDTH));
    return v->sliver ? min64(most, MR - (int64_t)(row % MR)) : most;
}

/* The elements that lie between one vector of a register tile's column and the next. */
static inline int64_t stored_gap(const struct view *v)
{
    return has_thin_slivers(v) ? v->ld - WIDTH : 0;
}

/* How many of these rows a register tile can take from row i, with such gaps. */
static inline int64_t tile_run(const struct view *v, int64_t i, int64_t most)
{
    bool joins = has_thin_slivers(v) && stored_run(v, i, WIDTH) == WIDTH;
    return joins ? min64(MR, most) : stored_run(v, i, min64(MR, most));
}

#endif
