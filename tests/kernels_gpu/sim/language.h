/* What nvcc gives a kernel, for a C compiler. This goes before each .cu file. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_LANGUAGE_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_LANGUAGE_H

#include "kernels_gpu/sim/threads.h"

#include <string.h>

#define DEVICE static inline __attribute__((unused))
#define UNROLLED

#define KERNEL(name)                                                                       \
    static void run_##name(struct name##_arguments k);                                     \
    static void enter_##name(const void *k)                                                \
    {                                                                                      \
        run_##name(*(const struct name##_arguments *)k);                                   \
    }                                                                                      \
    static const struct sim_kernel sim_##name = {                                          \
        #name, enter_##name, sizeof(struct name##_arguments), &first_shared, &end_shared}; \
    const struct own_kernel own_##name = {"cudaLaunchKernel of " #name, &sim_##name};      \
    static void run_##name(struct name##_arguments k)

#define LOAD(type, address) (*(const type *)sim_reach(address, sizeof(type)))
#define STORE(type, address, value) sim_store(address, (__typeof__(type)[]){value}, sizeof(type))
#define RAISE(address, value) sim_raise(address, value)
#define IN_BOUNDS(condition) ((void)((condition) || sim_trap("an element is outside its matrix")))

#define threadIdx (sim_place.thread)
#define blockIdx (sim_place.block)
#define blockDim (sim_place.block_size)

/* Shared memory is one section, whose bounds the linker names. */
extern char first_shared __asm__("__start_sim_shared") __attribute__((visibility("hidden")));
extern char end_shared __asm__("__stop_sim_shared") __attribute__((visibility("hidden")));

/* NOLINTBEGIN(bugprone-reserved-identifier): these names are CUDA's */
#undef __shared__
#define __shared__ static __attribute__((section("sim_shared")))
#define __syncthreads() sim_barrier()

DEVICE int64_t __mul64hi(int64_t a, int64_t b)
{
    return (int64_t)((__int128_t)a * b >> 64);
}

DEVICE int64_t __double_as_longlong(double x)
{
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

DEVICE double __longlong_as_double(int64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
