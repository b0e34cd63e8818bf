/* A matrix as a graph sees it, and the blocks of it that tasks take. */
#ifndef ASHLAR_RUNTIME_MATRIX_H
#define ASHLAR_RUNTIME_MATRIX_H

#include "runtime/tiling.h"

struct matrix {
    /* Its place in host memory. It is an adjoint for a row-major array, an upper triangle or an LQ
     * factorization. Its shape is full or lower, and nothing outside the shape is ever copied. */
    struct view home;
    struct tiling tiling;
    bool written;
    struct replica *replicas; /* one for each GPU */
};

/* Rows and columns of a matrix, within one top-level column; all with one owner if they are
 * written. `shape` and `unit` apply before `adjoint`. */
struct block {
    struct matrix *matrix; /* NULL for an operand that is left out */
    struct range rows, cols;
    enum shape shape;
    bool unit, adjoint;
    bool shared;       /* many products will read it, so the host may pack it once for all */
    bool right_factor; /* of those products */
};

static inline struct block block(struct matrix *matrix, struct range rows, struct range cols)
{
    return (struct block){.matrix = matrix, .rows = rows, .cols = cols};
}

static inline struct block shaped(struct block b, enum shape shape)
{
    b.shape = shape;
    return b;
}

static inline struct block lower(struct block b)
{
    return shaped(b, SHAPE_LOWER);
}

static inline struct block upper(struct block b)
{
    return shaped(b, SHAPE_UPPER);
}

static inline struct block adjoint(struct block b)
{
    b.adjoint = !b.adjoint;
    return b;
}

static inline struct block shared(struct block b)
{
    b.shared = true;
    return b;
}

static inline struct view home_view(struct block b)
{
    return view_block(b.matrix->home, b.rows.begin, b.cols.begin, length(b.rows), length(b.cols));
}

/* Declares an access to the block in host memory. */
static inline void add_home_access(struct task *task, struct block b, bool writes)
{
    int64_t top = b.cols.begin - b.cols.begin % b.matrix->tiling.tile;
    task_add_access(task, view_block(b.matrix->home, 0, top, 1, 1).data, b.rows, b.cols, writes);
}

/* What to add to `have` so that it is still one range and covers `want`: the part before it, and
 * the part after. Either may be empty. */
static inline void range_extend(struct range *have, struct range want, struct range missing[2])
{
    if (is_empty(*have))
        *have = range(want.begin, want.begin);
    missing[0] = range(want.begin, have->begin);
    missing[1] = range(have->end, want.end);
    *have = range(min64(have->begin, want.begin), max64(have->end, want.end));
}

#endif
