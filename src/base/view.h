/* A view: where a matrix's elements are in one memory, and which of them count. */
#ifndef ASHLAR_BASE_VIEW_H
#define ASHLAR_BASE_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum precision { PRECISION_S, PRECISION_D, PRECISION_C, PRECISION_Z, PRECISIONS };

/* The diagonal of a trapezoid starts at element (0, 0). */
enum shape { SHAPE_FULL, SHAPE_LOWER, SHAPE_UPPER };

/* Storage is by columns: element (i, j) is at i + j * ld.
 *
 * Packed storage, which only the native host kernels use, is a stack of slivers of `sliver` rows,
 * `ld` elements apart: with r = i + phase, (i, j) is at r / sliver * ld + r % sliver + j * sliver.
 *
 * With `adjoint` set, the view is the conjugate transpose of its storage. `rows`, `cols` and
 * `shape` always describe the view. */
struct view {
    char *data;
    int64_t rows, cols, ld;
    uint8_t precision; /* enum precision */
    uint8_t shape;     /* enum shape */
    bool unit;         /* the diagonal counts as ones, whatever is stored there */
    bool adjoint;
    uint16_t sliver, phase;
};

/* How far below a row its pivot was. It lies in an element of any precision. */
typedef int32_t __attribute__((may_alias)) pivot_offset;

#ifndef __CUDACC__ /* nvcc compiles C as C++, and the kernels need only the types */

/* For the path of a tiny call, where a view that is passed in memory costs as much as the work. */
#define INLINE static inline __attribute__((always_inline))
#define USUALLY(condition) __builtin_expect(!!(condition), true)

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return max64(least, min64(value, most));
}

static inline int64_t ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return ceil_div(a, multiple) * multiple;
}

static inline bool is_complex(enum precision precision)
{
    return precision == PRECISION_C || precision == PRECISION_Z;
}

static inline bool is_single(enum precision precision)
{
    return precision == PRECISION_S || precision == PRECISION_C;
}

static inline int64_t element_bytes(enum precision precision)
{
    return (int64_t)(is_single(precision) ? 4 : 8) * (is_complex(precision) ? 2 : 1);
}

static inline double view_bytes(struct view v)
{
    return (double)v.rows * (double)v.cols * (double)element_bytes(v.precision);
}

static inline struct view view_of(enum precision precision, const void *data, int64_t rows,
                                  int64_t cols, int64_t ld)
{
    return (struct view){(char *)data, rows, cols, ld, precision, SHAPE_FULL, false, false, 0, 0};
}

static inline bool view_is_empty(struct view v)
{
    return v.rows == 0 || v.cols == 0;
}

static inline enum shape shape_mirrored(enum shape shape)
{
    return shape == SHAPE_FULL ? SHAPE_FULL : shape == SHAPE_LOWER ? SHAPE_UPPER : SHAPE_LOWER;
}

/* The same, field by field. A compiler copies a whole struct with wide loads, which must wait if
 * its fields have just been stored. */
INLINE struct view view_anew(struct view v)
{
    return (struct view){v.data,  v.rows, v.cols,    v.ld,     v.precision,
                         v.shape, v.unit, v.adjoint, v.sliver, v.phase};
}

static inline struct view view_adjoint(struct view v)
{
    int64_t rows = v.rows;
    v.rows = v.cols;
    v.cols = rows;
    v.shape = shape_mirrored(v.shape);
    v.adjoint = !v.adjoint;
    return view_anew(v);
}

/* The view as it lies in memory. */
static inline struct view view_stored(struct view v)
{
    return v.adjoint ? view_adjoint(v) : v;
}

static inline struct view view_shaped(struct view v, enum shape shape)
{
    v.shape = shape;
    v.unit = false;
    return view_anew(v);
}

static inline struct view view_unit(struct view v, enum shape shape)
{
    v.shape = shape;
    v.unit = true;
    return view_anew(v);
}

/* The full rows x cols block whose first element is (row, col). */
static inline struct view view_block(struct view v, int64_t row, int64_t col, int64_t rows,
                                     int64_t cols)
{
    int64_t i = v.adjoint ? col : row;
    int64_t j = v.adjoint ? row : col;
    if (v.sliver) {
        i += v.phase;
        v.data += (i / v.sliver * v.ld + j * v.sliver) * element_bytes(v.precision);
        v.phase = i % v.sliver;
    } else {
        v.data += (i + j * v.ld) * element_bytes(v.precision);
    }
    v.rows = rows;
    v.cols = cols;
    return view_shaped(v, SHAPE_FULL);
}

static inline struct view view_rows(struct view v, int64_t first, int64_t count)
{
    return view_block(v, first, 0, count, v.cols);
}

static inline struct view view_cols(struct view v, int64_t first, int64_t count)
{
    return view_block(v, 0, first, v.rows, count);
}

/* The square block on the diagonal from (first, first), with the view's shape. */
static inline struct view view_diagonal_block(struct view v, int64_t first, int64_t count)
{
    struct view block = view_block(v, first, first, count, count);
    block.shape = v.shape;
    block.unit = v.unit;
    return block;
}

/* The diagonal as it is stored. */
static inline struct view diagonal_as_row(struct view v)
{
    return view_of(v.precision, v.data, 1, min64(v.rows, v.cols), v.ld + 1);
}

/* Whether multiplying by the reciprocal of a number is as good as dividing by it. `size` is that of
 * its larger part. */
static inline bool has_safe_reciprocal(enum precision precision, double size)
{
    double least = is_single(precision) ? 0x1p-124 : 0x1p-1020;
    return __builtin_isgreaterequal(size, least) && __builtin_islessequal(size, 1 / least);
}

#endif
#endif
