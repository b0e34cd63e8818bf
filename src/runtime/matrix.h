/* A matrix as a graph sees it, and the blocks of it that tasks take. */
#ifndef ASHLAR_RUNTIME_MATRIX_H
#define ASHLAR_RUNTIME_MATRIX_H

#include <stdatomic.h>

#include "runtime/axis.h"
#include "runtime/tiling.h"

/* What a matrix is to its graph, which decides how much of it a GPU keeps. */
enum matrix_use {
    MATRIX_READ,     /* by GPUs; the host may write it */
    MATRIX_SMALL,    /* the same, and a task may read any number of its columns */
    MATRIX_FACTORED, /* written, and its columns update one another */
    MATRIX_UPDATED,  /* written, each column on its own */
    MATRIX_RECORDS,  /* written, along with the same column of its companion */
    MATRIX_ON_HOST,  /* only host tasks use it */
};

struct matrix {
    const char *name; /* in a trace */

    /* The caller's array, or the graph's. It is an adjoint for a row-major array, an upper triangle
     * or an LQ factorization. Its shape is full or lower, and nothing outside that is written. */
    struct view home;
    enum array_kind home_kind; /* pageable, pinned, or on the graph's one GPU */
    const struct axis *axes; /* if the triangle is one process's part of a larger: rows, columns */
    struct tiling tiling;
    enum matrix_use use;
    struct matrix *companion; /* columns of the two come home together or not at all */
    int64_t blank_from;       /* the home has nothing worth reading in this column or later ones */

    /* With GPUs. */
    struct replica *replicas; /* one for each */
    struct range batch;       /* the columns that their owners should keep */

    /* For each top-level column: the home of its wide tile column holds the work of every request
     * numbered below this. Companions share the array. */
    atomic_int_least64_t *accepted;
};

/* Over those of a graph, or of its fleet. */
#define FOR_MATRICES(m, holder)                    \
    for (struct matrix * (m) = (holder)->matrices; \
         (m) < (holder)->matrices + (holder)->matrix_count; (m)++)

static inline bool is_written(const struct matrix *matrix)
{
    return matrix->use != MATRIX_READ && matrix->use != MATRIX_SMALL;
}

static inline int64_t top_columns(const struct matrix *matrix)
{
    return ceil_div(matrix->home.cols, matrix->tiling.tile);
}

/* Where a column begins. */
struct column_top {
    int64_t row;
    bool on_diagonal;
};

static inline struct column_top column_top(const struct matrix *matrix, int64_t col)
{
    if (matrix->home.shape != SHAPE_LOWER)
        return (struct column_top){0, false};
    if (!matrix->axes)
        return (struct column_top){col, true};
    const struct axis *rows = &matrix->axes[0];
    int64_t global = axis_global(&matrix->axes[1], col);
    return (struct column_top){axis_count(rows, global, rows->me),
                               axis_owner(rows, global) == rows->me};
}

/* Whether the GPU computes on the home itself. */
static inline bool is_in_place(const struct matrix *matrix)
{
    return matrix->home_kind == ARRAY_DEVICE && !matrix->home.adjoint;
}

/* Rows and columns of a matrix, within one top-level column unless a request says otherwise; all
 * with one owner if they are written. `shape` and `unit` apply before `adjoint`. */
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

static inline bool spans_columns(struct block b)
{
    return top_tile(&b.matrix->tiling, b.cols.begin, b.cols.end).end < b.cols.end;
}

static inline struct view home_view(struct block b)
{
    return view_block(b.matrix->home, b.rows.begin, b.cols.begin, length(b.rows), length(b.cols));
}

/* A task's subject is the first block that it uses. */
static inline void note_subject(struct task *task, struct block b)
{
    if (!task->subject.matrix)
        task->subject = (struct subject){b.matrix, b.rows, b.cols};
}

/* Declares an access to the block in its home. */
static inline void add_home_access(struct task *task, struct block b, bool writes)
{
    note_subject(task, b);
    int64_t top = is_in_place(b.matrix) ? 0 : b.cols.begin - b.cols.begin % b.matrix->tiling.tile;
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
