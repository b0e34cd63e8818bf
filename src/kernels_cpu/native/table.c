#include "kernels_cpu/native/native.h"

/* A product packs a block of each factor. A triangle and a sliver take less. */
#define PACKED_SCALARS ((BLOCK_ROWS + BLOCK_COLS + LARGEST_TRIANGLE) * BLOCK_DEPTH)

const struct primitives VARIANT(native_primitives) = {
    .gemm = native_gemm,
    .herk = native_herk,
    .trsm = native_trsm,
    .copy = move_copy,
    .add = move_add,
    .clear = move_clear,
    .potrf = native_potrf,
    .geqrf = native_geqrf,
    .sliver = MR,
    .scratch_bytes = PACKED_SCALARS * sizeof(scalar),
};
