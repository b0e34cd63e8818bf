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
enum { SEGMENT_ROWS = 4096, SEGMENT_THREADS = 256 };

/* Matrices that are `stride` elements apart. A library takes them as an array of `pointers`. */
struct stack {
    struct view first;
    int64_t stride, count;
    void *pointers;
};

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

/* As primitives.getf2. One block takes it all. */
enum { GETF2_THREADS = 256 };
struct getf2_arguments {
    struct view a, pivots;
};
OWN_KERNEL(getf2);

/* The same for each square matrix of a stack, with LAPACK's ipiv. A block takes a matrix. */
struct getf2_each_arguments {
    struct stack a;
    int *ipiv;
};
OWN_KERNEL(getf2_each);

/* As primitives.laswp. A block takes LASWP_COLS columns, with two lanes of up to LASWP_RUN threads.
 */
enum { LASWP_COLS = 8, LASWP_RUN = 64 };
struct laswp_arguments {
    struct view a, pivots;
    bool backward;
};
OWN_KERNEL(laswp);

/* ---- triangles.cu ---- */

/* As primitives.trsm, in doubles. A block takes SOLVE_ROWS rows of B, and has a lane of threads for
 * each run of SOLVE_RUN columns. */
enum { SOLVE_ROWS = 32, SOLVE_RUN = 8, SOLVE_LANES = 16 };
struct solve_arguments {
    struct view t, b;
};
OWN_KERNEL(solve);

/* ---- reflectors.cu ---- */

/* The squares of G - I, summed over each column. A block takes a column. */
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

/* ---- batches.cu ---- */

/* Unless stated, a thread takes one element of `to`, and there are under 2^31 of those. A kernel
 * declines a matrix by setting its element of `declined`. */

/* What `from` does not have is zero, and its last matrix fills the spare places. An element that is
 * not finite, or is between 0 and `least`, declines its matrix. */
struct gather_arguments {
    struct stack from, to;
    bool hermitian;
    double least;
    int *declined;
};
OWN_KERNEL(gather);

/* Only the matrices that have not been declined. A triangle's diagonal is real. */
struct scatter_arguments {
    struct stack from, to;
    const int *declined;
};
OWN_KERNEL(scatter);

/* Writes the pointers. A thread takes a matrix. */
struct point_arguments {
    struct stack stack;
};
OWN_KERNEL(point);

/* Declines a matrix with NaN, or a part over `most`. A thread takes an element. */
struct vet_arguments {
    struct stack a;
    double most;
    int *declined;
};
OWN_KERNEL(vet);

/* Declines factors with a pivot whose square is not far inside the range, or with an `info`. It
 * also declines an exchange that is not LAPACK's, and puts it in range; and a reflector that only
 * changes a sign, where LAPACK may have none. `tau`, `info` and `ipiv` may each be absent. A thread
 * takes a pivot. */
struct vet_steps_arguments {
    struct stack a, tau;
    const int *info;
    int *ipiv, *declined;
};
OWN_KERNEL(vet_steps);

/* `to` is the diagonal matrix of the norms of R's columns. */
struct norms_arguments {
    struct stack r, to;
};
OWN_KERNEL(norms);

/* Q B or Q^H B replaces B. A thread takes a column of B. */
struct reflect_arguments {
    struct stack v, tau, b;
    bool adjoint;
};
OWN_KERNEL(reflect);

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
