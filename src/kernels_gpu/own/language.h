/* What kernels are written with: C that nvcc takes too, and a few words that the simulator defines
 * in its own way. They reach device memory only through these. */
#ifndef ASHLAR_KERNELS_GPU_OWN_LANGUAGE_H
#define ASHLAR_KERNELS_GPU_OWN_LANGUAGE_H

#include <cuComplex.h>
#include <math.h>

#include "kernels_gpu/own/kernels.h"

#ifdef __CUDACC__

#define DEVICE static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")

/* A file whose blocks have over 256 threads defines this, or they may find too few registers. */
#ifndef LAUNCH_BOUNDS
#define LAUNCH_BOUNDS
#endif

/* The body follows, and has its structure in `k`. */
#define KERNEL(name)                                                                               \
    static __global__ void LAUNCH_BOUNDS run_##name(struct name##_arguments k);                    \
    const struct own_kernel own_##name = {"cudaLaunchKernel of " #name, (const void *)run_##name}; \
    static __global__ void run_##name(struct name##_arguments k)

#define LOAD(type, address) (*(const type *)(address))
#define STORE(type, address, value) (*(type *)(address) = (value))

/* An atomic maximum of doubles that are not negative, whose bits have their order. NaN wins. */
#define RAISE(address, value) \
    atomicMax((unsigned long long *)(address), (unsigned long long)__double_as_longlong(value))

#define IN_BOUNDS(condition) ((void)0)

#endif

typedef cuDoubleComplex number;

DEVICE bool has_two_parts(struct view v)
{
    return v.precision == PRECISION_C || v.precision == PRECISION_Z;
}

DEVICE bool has_floats(struct view v)
{
    return v.precision == PRECISION_S || v.precision == PRECISION_C;
}

DEVICE int part_bytes(struct view v)
{
    return has_floats(v) ? 4 : 8;
}

DEVICE char *address_of(struct view v, int64_t i, int64_t j)
{
    IN_BOUNDS(i >= 0 && i < v.rows && j >= 0 && j < v.cols);
    return v.data + (v.adjoint ? j + i * v.ld : i + j * v.ld) * (part_bytes(v) << has_two_parts(v));
}

DEVICE struct view member(struct stack stack, int64_t matrix)
{
    stack.first.data +=
        matrix * stack.stride * (part_bytes(stack.first) << has_two_parts(stack.first));
    return stack.first;
}

DEVICE double load_part(struct view v, const char *address)
{
    return has_floats(v) ? LOAD(float, address) : LOAD(double, address);
}

DEVICE void store_part(struct view v, char *address, double value)
{
    if (has_floats(v))
        STORE(float, address, (float)value);
    else
        STORE(double, address, value);
}

DEVICE number get(struct view v, int64_t i, int64_t j)
{
    const char *address = address_of(v, i, j);
    double imaginary = has_two_parts(v) ? load_part(v, address + part_bytes(v)) : 0;
    return make_cuDoubleComplex(load_part(v, address), v.adjoint ? -imaginary : imaginary);
}

DEVICE void set(struct view v, int64_t i, int64_t j, number z)
{
    char *address = address_of(v, i, j);
    store_part(v, address, z.x);
    if (has_two_parts(v))
        store_part(v, address + part_bytes(v), v.adjoint ? -z.y : z.y);
}

/* For kernels that take only doubles. */

DEVICE char *address_of_double(struct view v, int64_t i, int64_t j)
{
    v.precision = PRECISION_D;
    return address_of(v, i, j);
}

DEVICE double get_double(struct view v, int64_t i, int64_t j)
{
    return LOAD(double, address_of_double(v, i, j));
}

DEVICE number real(double x)
{
    return make_cuDoubleComplex(x, 0);
}

DEVICE number times(number z, double factor)
{
    return make_cuDoubleComplex(z.x * factor, z.y * factor);
}

DEVICE bool is_within_shape(struct view v, int64_t i, int64_t j)
{
    return v.shape == SHAPE_FULL || (v.shape == SHAPE_LOWER ? i - j : j - i) >= (int)v.unit;
}

/* The exponent of a column's largest part, kept to where its power of two has an inverse. */
DEVICE int exponent_of(struct view largest, int64_t j)
{
    double size = get(largest, 0, j).x;
    return isfinite(size) ? ilogb(fmax(size, 0x1p-1000)) : 0;
}

DEVICE int64_t my_index(void)
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Unlike fmax, it keeps NaN. */
DEVICE double larger(double best, double size)
{
    return size > best || isnan(size) ? size : best;
}

/* Gives thread 0 the sum, or else the largest, of a value from each thread of a block of whole
 * warps. A kernel may call it once. */
DEVICE double over_block(double value, bool summed)
{
    __shared__ double values[SEGMENT_THREADS];
    for (unsigned count = blockDim.x, left = 16; left > 0; count = left, left /= 16) {
        if (threadIdx.x < count)
            values[threadIdx.x] = value;
        __syncthreads();
        for (unsigned i = threadIdx.x + left; threadIdx.x < left && i < count; i += left)
            value = summed ? value + values[i] : larger(value, values[i]);
    }
    return value;
}

/* For kernels whose blocks take segments of columns. */

DEVICE unsigned segments_of(struct view v)
{
    return (unsigned)((v.rows + SEGMENT_ROWS - 1) / SEGMENT_ROWS);
}

DEVICE int64_t my_column(struct view v)
{
    return blockIdx.x / segments_of(v);
}

#define FOR_MY_ROWS(i, v)                                                      \
    for (int64_t top_ = (int64_t)(blockIdx.x % segments_of(v)) * SEGMENT_ROWS, \
                 (i) = top_ + threadIdx.x;                                     \
         (i) < (v).rows && (i) < top_ + SEGMENT_ROWS; (i) += blockDim.x)

#endif
