#include "scratchpad/products/operand.h"

static struct band band_transposed(struct band band)
{
    return (struct band){-band.highest, -band.lowest};
}

/* In the next two, the band is a triangle's. */

static struct band outside(struct band band)
{
    return band_is_lower(band) ? (struct band){-UNBOUNDED, band.lowest - 1}
                               : (struct band){band.highest + 1, UNBOUNDED};
}

/* i - j on the diagonal. */
static int64_t edge_of(struct band band)
{
    return band_is_lower(band) ? band.lowest : band.highest;
}

struct operand operand_of(struct view v, enum structure structure)
{
    struct view full = view_shaped(v, SHAPE_FULL);
    return (struct operand){full, view_adjoint(full), band_of(v), structure, false, FACTOR_ONE};
}

struct operand operand_adjoint(struct operand o)
{
    o.view = view_adjoint(o.view);
    o.mirror = view_adjoint(o.mirror);
    o.band = band_transposed(o.band);
    return o;
}

struct operand operand_transposed(struct operand o)
{
    o.conjugate = is_complex(o.view.precision) && !o.conjugate;
    return operand_adjoint(o);
}

struct operand operand_part(const struct operand *o, struct rectangle r)
{
    struct operand part = *o;
    part.view = view_at(o->view, r);
    if (operand_is_mirrored(o))
        part.mirror = view_at(o->mirror, r);
    part.band = band_from(o->band, r.row, r.col);
    return part;
}

/* The mirror is an adjoint, which conjugates what a symmetric matrix only transposes. */
static bool mirror_is_conjugate(const struct operand *o)
{
    return o->structure == SYMMETRIC && is_complex(o->view.precision);
}

struct operand operand_block(const struct operand *o, struct rectangle r)
{
    struct operand block = operand_part(o, r);
    struct band strict = {block.band.lowest + 1, block.band.highest - 1};
    if (operand_is_mirrored(o) && band_misses(block.band, r.rows, r.cols)) {
        block.view = block.mirror;
        block.conjugate ^= mirror_is_conjugate(o);
    } else if (!band_covers(strict, r.rows, r.cols)) {
        return block;
    }
    block.structure = GENERAL;
    block.band = band_everything();
    return block;
}

enum shape operand_shape(const struct operand *o)
{
    return band_is_lower(o->band) ? SHAPE_LOWER : SHAPE_UPPER;
}

struct view operand_triangle(const struct operand *o)
{
    struct view triangle = view_shaped(o->view, operand_shape(o));
    triangle.unit = o->structure == UNIT_TRIANGULAR;
    return triangle;
}

struct band operand_extent(const struct operand *o)
{
    return operand_is_mirrored(o) ? band_everything() : o->band;
}

static char *address_in(struct view stored, int64_t row, int64_t col)
{
    struct view corner = view_block(stored, row, col, 1, 1);
    return corner.data + corner.phase * element_bytes(stored.precision);
}

static void scale_run(const struct algebra *algebra, char *x, int64_t count, struct factor factor,
                      bool conjugate)
{
    if (factor.element)
        algebra->semiring->scale(factor.element, x, count, algebra->constants);
    else
        algebra->kernels->scale(x, count, factor, conjugate);
}

/* A packed view starts at the top of a sliver. */
void scale_band(const struct algebra *algebra, struct view v, struct band band,
                struct factor factor, bool conjugate)
{
    if (factor_is(factor, 1) && !conjugate)
        return;
    if (v.adjoint) {
        v = view_adjoint(v);
        band = band_transposed(band);
        factor.im = -factor.im;
    }
    int64_t height = v.sliver ? v.sliver : v.rows, step = v.sliver ? v.sliver : v.ld;
    for (int64_t top = 0; top < v.rows; top += height) {
        int64_t rows = min64(height, v.rows - top);
        struct band part = band_from(band, top, 0);
        char *x = address_in(v, top, 0);
        if (rows == step && band_covers(part, rows, v.cols)) {
            scale_run(algebra, x, rows * v.cols, factor, conjugate);
            continue;
        }
        for (int64_t j = 0; j < v.cols; j++) {
            int64_t first = band_first_row(part, j), end = band_end_row(part, j, rows);
            if (first < end)
                scale_run(algebra, x + (first + j * step) * element_bytes(v.precision), end - first,
                          factor, conjugate);
        }
    }
}

void set_diagonal(const struct algebra *algebra, struct view v, struct band band, bool unit)
{
    int64_t edge = v.adjoint ? -edge_of(band) : edge_of(band);
    v = view_stored(v);
    for (int64_t j = max64(-edge, 0); j < v.cols && j + edge < v.rows; j++)
        algebra->kernels->set_diagonal(address_in(v, j + edge, j), unit);
}

/* A lower band is some whole columns, and then a trapezoid whose diagonal starts at its corner. */
static void copy_triangle(const struct algebra *algebra, struct view from, struct band band,
                          struct view to)
{
    if (!band_is_lower(band)) {
        copy_triangle(algebra, view_adjoint(from), band_transposed(band), view_adjoint(to));
        return;
    }
    int64_t row = max64(band.lowest, 0), col = min64(max64(-band.lowest, 0), to.cols);
    if (col > 0)
        algebra->kernels->copy(NULL, view_cols(from, 0, col), view_cols(to, 0, col));
    struct rectangle rest = {row, col, to.rows - row, to.cols - col};
    if (rest.rows > 0 && rest.cols > 0)
        algebra->kernels->copy(NULL, view_shaped(view_at(from, rest), SHAPE_LOWER),
                               view_at(to, rest));
}

/* Given the band's elements in `to`, writes the others. */
static void complete(const struct algebra *algebra, const struct operand *o, struct view to)
{
    if (o->structure == GENERAL)
        return;
    if (operand_is_mirrored(o)) {
        copy_triangle(algebra, o->mirror, outside(o->band), to);
        scale_band(algebra, to, outside(o->band), FACTOR_ONE, mirror_is_conjugate(o));
    } else {
        scale_band(algebra, to, outside(o->band), FACTOR_ZERO, false);
    }
    if (o->structure == HERMITIAN || o->structure == UNIT_TRIANGULAR)
        set_diagonal(algebra, to, o->band, o->structure == UNIT_TRIANGULAR);
}

static void repeat_last_row(const struct algebra *algebra, struct view packed)
{
    struct view last = view_rows(packed, packed.rows - 1, 1);
    for (int64_t row = packed.rows; row % packed.sliver != 0; row++)
        algebra->kernels->copy(NULL, last, view_rows(packed, row, 1));
}

void operand_pack(const struct algebra *algebra, const struct operand *o, struct view to)
{
    if (o->structure == GENERAL)
        algebra->kernels->copy(NULL, o->view, to);
    else
        copy_triangle(algebra, o->view, o->band, to);
    complete(algebra, o, to);
    scale_band(algebra, to, operand_extent(o), o->factor, o->conjugate);
    if (algebra->semiring && to.sliver)
        repeat_last_row(algebra, to);
}

void operand_settle(const struct algebra *algebra, const struct operand *o)
{
    complete(algebra, o, o->view);
    scale_band(algebra, o->view, operand_extent(o), o->factor, false);
}
