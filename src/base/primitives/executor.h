/* The table through which tile kernels reach a processor: a host kernel set or a GPU. */
#ifndef ASHLAR_BASE_PRIMITIVES_EXECUTOR_H
#define ASHLAR_BASE_PRIMITIVES_EXECUTOR_H

#include "base/batch.h"
#include "base/primitives/residues.h"
#include "base/view.h"

struct stream;

/* What a GPU can do beyond the basic primitives, if it has shown that it does it right. */
enum fast_method {
    FAST_PASSES = 1,   /* convert, largest, solve_vector, hermitian_norm, getf2, laswp; own trsm */
    FAST_PANELS = 2,   /* geqrt and getrf */
    FAST_INTEGERS = 4, /* encode and subtract_gram */
    FAST_BATCHES = 8,  /* batch_scratch and batch */
    ALL_FAST_METHODS = 15,
};

/* The name of one method. */
static inline const char *method_name(unsigned method)
{
    return method == FAST_PASSES     ? "passes"
           : method == FAST_PANELS   ? "panels"
           : method == FAST_INTEGERS ? "integers"
                                     : "batches";
}

/* What one task runs on. A function that needs scratch memory takes it from its own copy of the
 * executor, so the memory is free again when the function returns. */
struct executor {
    const struct primitives *ops;
    struct stream *stream; /* NULL on the host */
    char *scratch;         /* in the processor's memory */
    int64_t inner_block;   /* the widest panel that is given to geqrf */
    char *scratch_end;     /* on a GPU, where some kernels gain from more than their least */
    unsigned methods;
};

enum { GETF2_COLS = 16 };

/* What goes with a batch on a GPU. Both arrays are in its memory, with an entry for each slot. */
struct batch_notes {
    int64_t slots; /* the matrices that the scratch is laid out for; the batch may have fewer */
    int *declined;
    int *ipiv;             /* in place of the batch's, with no gaps */
    double rank_tolerance; /* for gels, the least singular value that is sure to be enough */
};

/* A native trsm with no more right-hand sides than this does not pack its triangle. */
enum { UNPACKED_SIDES = 8 };

/* Operations on views of one precision, none of them empty. Unless stated, any view may be an
 * adjoint and is full. On a GPU they only enqueue work, outputs are never adjoints, and a failure
 * is kept in the stream. */
struct primitives {
    /* C = alpha A B + beta C, with beta 0 or 1. C is not an adjoint, and is not read if beta = 0. A
     * shape on A or B is only a hint that it holds zeros elsewhere. */
    void (*gemm)(const struct executor *x, double alpha, struct view a, struct view b, double beta,
                 struct view c);

    /* C = alpha A A^H + beta C on the triangle that C's shape names. C is not an adjoint, and its
     * diagonal comes out real. A shape on A is a hint, as for gemm. */
    void (*herk)(const struct executor *x, double alpha, struct view a, double beta, struct view c);

    /* B = B T^-1 for a triangular, possibly unit T. B may be an adjoint on a GPU too: that is how a
     * solve from the left is asked for. */
    void (*trsm)(const struct executor *x, struct view t, struct view b);

    /* Copies the elements within the shape of `from` and writes no others. With `unit`, the
     * diagonal is left out. On a GPU, a view with a shape is square and not an adjoint. */
    void (*copy)(const struct executor *x, struct view from, struct view to);

    /* to += alpha from */
    void (*add)(const struct executor *x, double alpha, struct view from, struct view to);

    /* Sets A to zero or, if it is `unit`, to the identity. */
    void (*clear)(const struct executor *x, struct view a);

    /* A = L L^H in the lower triangle. Returns 0, or the 1-based index of the first pivot that is
     * not positive, NaN included. A GPU returns 0 and reports through device_driver.pivot. */
    int64_t (*potrf)(const struct executor *x, struct view a);

    /* LAPACK's geqrf, with rows >= cols. tau goes to the diagonal of T, whose other elements are
     * not written. Neither view is an adjoint. */
    void (*geqrf)(const struct executor *x, struct view a, struct view t);

    /* LAPACK's getf2, with rows >= cols and at most GETF2_COLS of those. */
    void (*getf2)(const struct executor *x, struct view a, struct view pivots);

    /* Exchanges row k of A with row k + d_k, for each k in turn or from the last. `pivots` is a row
     * whose element k begins with d_k, as a pivot_offset. A may be an adjoint on a GPU too. */
    void (*laswp)(const struct executor *x, struct view a, struct view pivots, bool backward);

    const struct reflector_kernels *reflectors; /* of a native host set, and otherwise NULL */

    /* The height of a packed sliver. If it is not 0, gemm's and herk's A may be packed, gemm's B
     * may be the adjoint of a packed view, and so may either side of a copy. */
    int sliver;

    /* With slivers: the best height for a copy that is read as both A and B, which all of those
     * take too; and a trsm that also writes its result to such a copy. */
    int shared_sliver;
    void (*trsm_and_pack)(const struct executor *x, struct view t, struct view b, struct view copy);

    /* The most scratch that a host primitive takes. One on a GPU may take as much as a scratch_view
     * of its square operand. */
    int64_t scratch_bytes;

    /* The rest are the methods. The first six need a solver stream. */

    /* As householder_factor, from matrix products. False, with A as it was, if A is too
     * ill-conditioned or nearly square, or the scratch is under four squares and a little more. */
    bool (*geqrt)(const struct executor *x, struct view a, struct view t, struct view head);

    /* As getf2, at any width. False, with A as it was, if it is not finite, a pivot has no safe
     * reciprocal, or the scratch cannot hold A. */
    bool (*getrf)(const struct executor *x, struct view a, struct view pivots);

    /* A copy of a contiguous vector in host memory, which lasts until the next of these six. The
     * stream is idle. */
    struct view (*stage)(const struct executor *x, struct view v);

    /* The largest absolute value of a real or imaginary part within the shape, or NaN if there is
     * one. `results` is in host memory, and has one for each column, or else one for all.
     * The host has this one too. */
    void (*largest)(const struct executor *x, struct view a, int64_t count, double *results);

    /* T^-1 v replaces v, a column in host memory. */
    void (*solve_vector)(const struct executor *x, struct view t, struct view v);

    /* The infinity norm of the Hermitian matrix whose lower triangle is A. */
    double (*hermitian_norm)(const struct executor *x, struct view a);

    /* Copies within the shape of `from`, to either precision of its field, with one factor on the
     * real parts and another on the imaginary ones. `to` may be `from`, and may be an adjoint. */
    void (*convert)(const struct executor *x, struct view from, struct view to, double real_factor,
                    double imaginary_factor);

    /* The residues of L's rows times their `scales`, and in `squares` each scaled row's sum of
     * squares. */
    void (*encode)(const struct executor *x, struct view l, struct view scales, struct residues to,
                   struct view squares);

    /* C -= L L1^H on a lower trapezoid, where L1 is L's first rows. A scaled row over LONGEST_ROW
     * gets rubbish, and -infinity on the diagonal. If there are `residues`, only L's sizes count,
     * and `squares` has a column from each encode that made them. If not, L is encoded a few rows
     * at a time. It takes at least least_gram_bytes of scratch. */
    void (*subtract_gram)(const struct executor *x, struct view l, struct view scales,
                          struct residues residues, struct view squares, struct view c);

    /* What `batch` takes with so many slots, or 0 if it cannot compute matrices of this shape. */
    int64_t (*batch_scratch)(const struct batch *batch, int64_t slots);

    /* On a solver stream. It declines a matrix that fails or has special values, and leaves all of
     * its arrays as they were, but for ipiv. It writes no `pivots`. */
    void (*batch)(const struct executor *x, const struct batch *batch,
                  const struct batch_notes *notes);
};

/* A leading dimension for Ashlar's own arrays: whole cache lines, and an odd number of them, so
 * that neighbouring columns fall in different cache sets. */
static inline int64_t padded_ld(enum precision precision, int64_t rows)
{
    int64_t per_line = 64 / element_bytes(precision);
    return (ceil_div(rows, per_line) | 1) * per_line;
}

enum { SCRATCH_ALIGNMENT = 256 };

/* What scratch_view takes. */
static inline int64_t scratch_view_bytes(enum precision precision, int64_t rows, int64_t cols)
{
    return round_up(padded_ld(precision, rows) * cols * element_bytes(precision),
                    SCRATCH_ALIGNMENT);
}

/* The sums, the residues and the squares for a piece of C of this size. `depth` is 0 where the
 * residues are given. */
static inline int64_t gram_bytes(int64_t rows, int64_t cols, int64_t depth)
{
    return rows * cols * MODULI * (int64_t)sizeof(int32_t) +
           (rows + cols) * (MODULI * depth + (depth ? (int64_t)sizeof(double) : 0));
}

static inline int64_t least_gram_bytes(int64_t depth)
{
    return gram_bytes(RESIDUE_UNIT, RESIDUE_UNIT, round_up(depth, RESIDUE_UNIT));
}

static inline struct view scratch_view(struct executor *x, enum precision precision, int64_t rows,
                                       int64_t cols)
{
    struct view v = view_of(precision, x->scratch, rows, cols, padded_ld(precision, rows));
    x->scratch += scratch_view_bytes(precision, rows, cols);
    return v;
}

#endif
