/* The plug-in's own kernels, as the host sees them. Each takes one structure, and finds the
 * precision in its views. A vector has one element for each column of a matrix, and is a row. */
#ifndef ASHLAR_KERNELS_GPU_OWN_KERNELS_H
#define ASHLAR_KERNELS_GPU_OWN_KERNELS_H

#include "base/primitives/residues.h"
#include "base/view.h"

#ifdef __CUDACC__
extern "C" {
#endif

struct own_kernel {
    const char *call;  /* what a failure is put down to */
    const void *entry; /* for cudaLaunchKernel */
};

/* A build without nvcc has none, and their addresses are then NULL. */
#define OWN_KERNEL(name) \
    extern const struct own_kernel own_##name __attribute__((weak, visibility("hidden")))

/* Unless stated, a block takes up to this many rows of one column of the first view. */
enum { SEGMENT_ROWS = 4096 };

/* ---- passes.cu ---- */

/* to = from, times a factor for each part. Unless `largest` is empty, each column is also scaled so
 * that a part of that size comes to between 1 and 2. */
struct convert_arguments {
    struct view from, to, largest;
    double real_factor, imaginary_factor;
};
OWN_KERNEL(convert);

/* Raises each column's result to its largest part. With results.ld = 0 they all share one. */
struct largest_arguments {
    struct view a, results;
};
OWN_KERNEL(largest);

/* Raises the result to the largest row sum. A thread takes a row. */
struct norm_arguments {
    struct view a, result;
};
OWN_KERNEL(norm);

/* ---- pivoting.cu ---- */

/* As primitives.getf2. One block takes it all, with at least a thread for each column. */
enum { GETF2_THREADS = 256 };
struct getf2_arguments {
    struct view a, pivots;
};
OWN_KERNEL(getf2);

/* As primitives.laswp. A block takes LASWP_COLS columns, with two lanes of up to LASWP_RUN threads.
 */
enum { LASWP_COLS = 8, LASWP_RUN = 64 };
struct laswp_arguments {
    struct view a, pivots;
    bool backward;
};
OWN_KERNEL(laswp);

/* ---- reflectors.cu ---- */

/* The squares of G - I, summed over each column. A thread takes a column. */
struct distance_arguments {
    struct view g, sums;
};
OWN_KERNEL(distance);

/* A - S = L U without pivoting, where each sign in the diagonal S is against its pivot. One block
 * takes a matrix of up to this order, with any number of lanes of threads for each row. */
enum { LU_ORDER = 32 };
struct signed_lu_arguments {
    struct view a;
};
OWN_KERNEL(signed_lu);

/* t = -U S */
struct begin_t_arguments {
    struct view t, lu;
};
OWN_KERNEL(begin_t);

/* Writes a panel's first rows, R and L, and L in full to `head`. R is S times `r`, with the scaling
 * by `largest` undone. `below` has the largest part under the diagonal of each column of V. */
struct finish_panel_arguments {
    struct view top, head, t, lu, r, largest, below;
};
OWN_KERNEL(finish_panel);

/* ---- integers.cu ---- */

/* As primitives.encode. A block takes ENCODE_ROWS rows, with up to ENCODE_LANES threads for each.
 */
enum { ENCODE_ROWS = 32, ENCODE_LANES = 8 };
struct encode_arguments {
    struct view l, scales, squares;
    struct residues to;
};
OWN_KERNEL(encode);

/* Subtracts from C the products whose sums of residues are given, by columns in a plane for each
 * modulus. Only elements with i + shift >= j are written, and equality marks the diagonal. */
struct decode_arguments {
    struct view c, row_scales, col_scales, squares;
    int64_t shift;
    const int32_t *sums;
    int64_t ld, plane;

    /* For each modulus p, y / p as a 96-bit fraction, where y P / p = 1 modulo p. */
    uint64_t high[MODULI];
    uint32_t low[MODULI];
    int64_t product; /* P / 2^PRODUCT_SHIFT */
};
enum { PRODUCT_SHIFT = 48 };
OWN_KERNEL(decode);

#ifdef __CUDACC__
}
#endif

#endif
