/* A factor of a product, or a block of one, and how it becomes the plain matrix that a kernel
 * takes. Every level-3 routine differs from gemm only in this. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_OPERAND_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_OPERAND_H

#include "kernels_cpu/block_kernels.h"

/* The matrix is `factor` times the view, or times its conjugate. Outside the band, which holds the
 * diagonal, it is zero or comes from `mirror`. */
struct operand {
    struct view view, mirror;
    struct band band;
    enum structure structure;
    bool conjugate;
    struct factor factor;
};

struct rectangle {
    int64_t row, col, rows, cols;
};

static inline struct view view_at(struct view v, struct rectangle r)
{
    return view_block(v, r.row, r.col, r.rows, r.cols);
}

static inline bool operand_is_mirrored(const struct operand *o)
{
    return o->structure == SYMMETRIC || o->structure == HERMITIAN;
}

/* Packed storage for a matrix like `model`. */
static inline struct view packed_view(const struct algebra *algebra, char *memory,
                                      struct view model)
{
    int64_t sliver = algebra->kernels->tile_rows;
    struct view v = view_of(model.precision, memory, model.rows, model.cols, sliver * model.cols);
    v.sliver = (uint16_t)sliver;
    return v;
}

/* The view's shape names the triangle that is stored. */
struct operand operand_of(struct view v, enum structure structure);

struct operand operand_transposed(struct operand o);
struct operand operand_adjoint(struct operand o);

/* The second is GENERAL wherever it can be, and may then lie in the other orientation. */
struct operand operand_part(const struct operand *o, struct rectangle r);
struct operand operand_block(const struct operand *o, struct rectangle r);

/* Of one that is not GENERAL: the triangle that its band is. */
enum shape operand_shape(const struct operand *o);
struct view operand_triangle(const struct operand *o);

/* Where it can be other than zero. */
struct band operand_extent(const struct operand *o);

/* Writes the whole matrix to `to`, which may be packed but is no adjoint. */
void operand_pack(const struct algebra *algebra, const struct operand *o, struct view to);

/* The same onto its own view, except that `conjugate` is not applied. */
void operand_settle(const struct algebra *algebra, const struct operand *o);

/* Within the band: V = factor V, or factor conj(V). */
void scale_band(const struct algebra *algebra, struct view v, struct band band,
                struct factor factor, bool conjugate);

/* Sets the elements on the edge of a triangle's band to 1, or else to their real parts. */
void set_diagonal(const struct algebra *algebra, struct view v, struct band band, bool unit);

#endif
