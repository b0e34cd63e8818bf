/* The calls of CUDA's driver library that its runtime has no form of. */
#ifndef ASHLAR_KERNELS_GPU_LIBCUDA_H
#define ASHLAR_KERNELS_GPU_LIBCUDA_H

#include <cuda.h>

/* clang-format off */
#define LIBCUDA_CALLS(X)            \
    X(cuCtxGetCurrent)              \
    X(cuCtxSetCurrent)              \
    X(cuCtxGetId)                   \
    X(cuDeviceGet)                  \
    X(cuDevicePrimaryCtxRetain)     \
    X(cuDevicePrimaryCtxRelease_v2) \
    X(cuPointerGetAttributes)       \
    X(cuStreamSynchronize)
/* clang-format on */

#define LIBCUDA_MEMBER(name) __typeof__(name) *(name);
struct libcuda {
    LIBCUDA_CALLS(LIBCUDA_MEMBER)
};

/* It is not linked, so that the plug-in loads without a driver and can say so. The table is full
 * once cudaGetDeviceCount has found a device. */
const struct libcuda *libcuda(void);

#endif
