/* The native kernel set's primitives, for one instruction set and precision. Their contracts are
 * those of struct primitives. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_NATIVE_H
#define ASHLAR_KERNELS_CPU_NATIVE_NATIVE_H

#include "kernels_cpu/native/microkernels.h"

#define multiply_block VARIANT(multiply_block)
#define native_gemm VARIANT(native_gemm)
#define native_herk VARIANT(native_herk)
#define native_trsm VARIANT(native_trsm)
#define native_trsm_and_pack VARIANT(native_trsm_and_pack)
#define trsm_by_halves VARIANT(trsm_by_halves)
#define potrf_at VARIANT(potrf_at)
#define trsm_at VARIANT(trsm_at)
#define getf2_at VARIANT(getf2_at)
#define solve_columns VARIANT(solve_columns)
#define native_potrf VARIANT(native_potrf)
#define native_geqrf VARIANT(native_geqrf)
#define native_getf2 VARIANT(native_getf2)
#define native_laswp VARIANT(native_laswp)

/* The two loops around multiply_tile, or another micro-kernel. A is not an adjoint. Only the depth
 * at which both A and B can be nonzero is summed. */
void multiply_block(const struct block_product *q,
                    void (*tile_kernel)(const struct tile_product *));

void native_gemm(const struct executor *x, double alpha, struct view a, struct view b, double beta,
                 struct view c);
void native_herk(const struct executor *x, double alpha, struct view a, double beta, struct view c);
void native_trsm(const struct executor *x, struct view t, struct view b);
void native_trsm_and_pack(const struct executor *x, struct view t, struct view b, struct view copy);
int64_t native_potrf(const struct executor *x, struct view a);
void native_geqrf(const struct executor *x, struct view a, struct view t);
void native_getf2(const struct executor *x, struct view a, struct view pivots);
void native_laswp(const struct executor *x, struct view a, struct view pivots, bool backward);

/* For struct tiny_kernels. */
int64_t potrf_at(const struct executor *x, const struct view *a);
void trsm_at(const struct executor *x, const struct view *t, const struct view *b);
void getf2_at(const struct view *a, const struct view *pivots);

/* X = T^-H X, for `count` columns. It takes no scratch. */
void solve_columns(const struct view *t, scalar *x, int64_t ldx, int64_t count);

/* Triangles of order up to `leaf` are solved here, and the rest goes to the executor's gemm. */
void trsm_by_halves(const struct executor *x, struct view t, struct view b, int64_t leaf);

/* The most that is packed at once: BLOCK_ROWS * BLOCK_DEPTH scalars of A, BLOCK_DEPTH * BLOCK_COLS
 * of B, and a triangle of order LARGEST_TRIANGLE. */
#define BLOCK_ROWS ((int64_t)BLOCK_BYTES / BLOCK_DEPTH / (int64_t)sizeof(scalar) / MR * MR)
#define BLOCK_COLS (4 * BLOCK_ROWS)
#define LARGEST_TRIANGLE ((int64_t)BLOCK_DEPTH)

/* A product packs a block of each factor. A triangle and a sliver take less. */
#define PACKED_SCALARS ((BLOCK_ROWS + BLOCK_COLS + LARGEST_TRIANGLE) * BLOCK_DEPTH)

#endif
