/* Between the caller's matrices and interleaved ones, a stored column at a time. */
#include "kernels_cpu/native/interleaved.h"

SPECIALIZED vec as_stored(vec v, bool adjoint, int i)
{
    return adjoint && i % PARTS ? -v : v;
}

/* One element of one lane. */
SPECIALIZED void scatter_element(const bundle *from, int lane, bool adjoint, real *to)
{
    UNROLLED
    for (int i = 0; i < PARTS; i++)
        to[i] = adjoint && i ? -from->part[i][lane] : from->part[i][lane];
}

SPECIALIZED void move_element(real *stored, const int64_t of[LANES], bundle *z, bool adjoint,
                              bool outward)
{
    UNROLLED
    for (int lane = 0; outward && lane < LANES; lane++)
        scatter_element(z, lane, adjoint, stored + of[lane] * PARTS);
    UNROLLED
    for (int i = 0; !outward && i < PARTS; i++) {
#define OF_LANE(lane) stored[of[lane] * PARTS + i]
        z->part[i] = as_stored((vec){EACH_LANE(OF_LANE)}, adjoint, i);
    }
}

/* LANES reals of each matrix. */
SPECIALIZED void move_square(real *stored, const int64_t of[LANES], bundle *z, int64_t step,
                             bool adjoint, bool outward)
{
    vec v[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
        v[i] = outward ? as_stored(z[i / PARTS * step].part[i % PARTS], adjoint, i)
                       : vec_load(stored + of[i] * PARTS);
    vec_transpose_reals(v);
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        if (outward)
            vec_store(stored + of[i] * PARTS, v[i]);
        else
            z[i / PARTS * step].part[i % PARTS] = as_stored(v[i], adjoint, i);
    }
}

/* Of a stored column. */
static inline int64_t first_row(const struct strided_array *array, int64_t j)
{
    return array->shape == SHAPE_LOWER ? j : 0;
}

static inline int64_t end_row(const struct strided_array *array, int64_t j)
{
    return array->shape == SHAPE_UPPER ? j + 1 : array->rows;
}

/* A column's last square overlaps the one before it. */
SPECIALIZED void move(const struct strided_array *given, bool adjoint, bool outward)
{
    const struct strided_array array = *given;
    int64_t step = adjoint ? array.copy_ld : 1;
    for (int64_t j = 0; j < array.cols; j++) {
        scalar *stored = array.at + j * array.ld;
        bundle *z = array.copy + j * (adjoint ? 1 : array.copy_ld);
        int64_t i = first_row(&array, j), last = end_row(&array, j) - WIDTH;
        if (i > last) {
            for (; i < last + WIDTH; i++)
                move_element((real *)(stored + i), array.of, z + i * step, adjoint, outward);
            continue;
        }
        for (; i < last; i += WIDTH)
            move_square((real *)(stored + i), array.of, z + i * step, step, adjoint, outward);
        move_square((real *)(stored + last), array.of, z + last * step, step, adjoint, outward);
    }
}

/* Columns that follow each other in both places are moved as one. */
void interleave_begin(struct strided_array *array, struct view v, struct interleaved copy)
{
    struct view stored = view_stored(v);
    bool is_one_run = !v.adjoint && v.shape == SHAPE_FULL && v.ld == v.rows && copy.ld == v.rows;
    *array = (struct strided_array){.at = elements(v),
                                    .rows = is_one_run ? v.rows * v.cols : stored.rows,
                                    .cols = is_one_run ? 1 : stored.cols,
                                    .ld = v.ld,
                                    .shape = stored.shape,
                                    .adjoint = v.adjoint,
                                    .copy = copy.at,
                                    .copy_ld = copy.ld};
}

void interleave(const struct strided_array *array)
{
    if (array->adjoint)
        move(array, true, false);
    else
        move(array, false, false);
}

static void scatter_lane(const struct strided_array *array, int lane)
{
    int64_t ld = array->copy_ld;
    for (int64_t j = 0; j < array->cols; j++)
        for (int64_t i = first_row(array, j); i < end_row(array, j); i++)
            scatter_element(array->copy + (array->adjoint ? j + i * ld : i + j * ld), lane,
                            array->adjoint,
                            (real *)(array->at + array->of[lane] + i + j * array->ld));
}

void deinterleave(const struct strided_array *array, unsigned left_out)
{
    if (left_out) {
        for (int lane = 0; lane < LANES; lane++)
            if (!(left_out >> lane & 1))
                scatter_lane(array, lane);
    } else if (array->adjoint) {
        move(array, true, true);
    } else {
        move(array, false, true);
    }
}
