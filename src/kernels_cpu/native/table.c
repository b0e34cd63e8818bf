#include "kernels_cpu/native/reflectors.h"
#include "kernels_cpu/tiny_kernels.h"

const struct primitives VARIANT(native_primitives) = {
    .gemm = native_gemm,
    .herk = native_herk,
    .trsm = native_trsm,
    .copy = move_copy,
    .add = move_add,
    .clear = move_clear,
    .largest = move_largest,
    .potrf = native_potrf,
    .geqrf = native_geqrf,
    .getf2 = native_getf2,
    .laswp = native_laswp,
    .reflectors = &VARIANT(reflector_kernels),
    .sliver = MR,
    .shared_sliver = SHARED_SLIVER,
    .trsm_and_pack = native_trsm_and_pack,
    .scratch_bytes = PACKED_SCALARS * sizeof(scalar),
};

const struct tiny_kernels VARIANT(tiny_kernels) = {potrf_at, trsm_at, getf2_at};
