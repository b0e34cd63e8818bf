/* The limits that the cores' arithmetic and their memory set on speed. */
#include <ashlar/ashlar.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "host/case.h"

/* The warm-up gives the system time to spread the threads over the cores. */
enum { CHAINS = 12, STEPS = 1000000, WARM_UP_RUNS = 100 };

/* Enough independent sums to fill the FMA pipes, in the registers of each instruction set. The
 * empty statement keeps the compiler from merging the chains or folding the loop. */
#if defined(__x86_64__)
#include <immintrin.h>

#define BURN(vector, prefix)                                               \
    vector sum[CHAINS] = {0}, x = prefix##set1_pd(0.7310585786300049);     \
    for (int step = 0; step < STEPS; step++) {                             \
        _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++)          \
        {                                                                  \
            __asm__ volatile("" : "+v"(x));                                \
            sum[i] = pair == MULTIPLY_ADD ? prefix##fmadd_pd(x, x, sum[i]) \
                     : pair == MAX_TIMES  ? prefix##max_pd(x * x, sum[i])  \
                                          : prefix##min_pd(x + x, sum[i]);  \
            __asm__ volatile("" : "+v"(sum[i]));                           \
        }                                                                  \
    }

#define INLINED static inline __attribute__((always_inline))

INLINED __attribute__((target("avx512f"))) void chains_avx512(enum instructions pair){
    BURN(__m512d, _mm512_)}

INLINED __attribute__((target("avx2,fma"))) void chains_avx2(enum instructions pair)
{
    BURN(__m256d, _mm256_)
}

/* Each pair gets a loop of its own. */
#define WITH_CONSTANT(chains, pair)                \
    ((pair) == MULTIPLY_ADD ? chains(MULTIPLY_ADD) \
     : (pair) == MAX_TIMES  ? chains(MAX_TIMES)    \
                            : chains(MIN_PLUS))

__attribute__((target("avx512f"))) static int burn_avx512(enum instructions pair)
{
    WITH_CONSTANT(chains_avx512, pair);
    return 8;
}

__attribute__((target("avx2,fma"))) static int burn_avx2(enum instructions pair)
{
    WITH_CONSTANT(chains_avx2, pair);
    return 4;
}

/* Returns the lanes of a vector. */
static int burn(int64_t kernels, enum instructions pair)
{
    return kernels == ASHLAR_KERNELS_AVX512 ? burn_avx512(pair)
           : kernels == ASHLAR_KERNELS_AVX2 ? burn_avx2(pair)
                                            : 0;
}
#else
static int burn(int64_t kernels, enum instructions pair)
{
    (void)kernels, (void)pair;
    return 0;
}
#endif

static int64_t option(ashlar_option which)
{
    int64_t value = 0;
    ashlar_get_option(NULL, which, &value);
    return value;
}

/* In double precision, for Ashlar's threads and kernel set. */
void run_peak(struct bench_state *state, const void *argument)
{
    enum instructions pair = *(const enum instructions *)argument;
    double best = 0;
    for (int i = 0; i < WARM_UP_RUNS; i++) {
#pragma omp parallel num_threads(option(ASHLAR_OPTION_NUM_THREADS))
        burn(option(ASHLAR_OPTION_KERNELS), pair);
    }
    while (bench_next(state)) {
        int lanes = 0;
        double start = omp_get_wtime();
#pragma omp parallel num_threads(option(ASHLAR_OPTION_NUM_THREADS)) reduction(+ : lanes)
        lanes += burn(option(ASHLAR_OPTION_KERNELS), pair);
        double seconds = omp_get_wtime() - start;
        if (lanes)
            bench_took(state, seconds);
        else
            bench_fail(state, "the peak is measured only for the avx2 and avx512 kernels");
        best = fmax(best, 2.0 * lanes * CHAINS * STEPS / seconds);
    }
    bench_counter(state, "gflops", best / 1e9);
}

/* In the widest vectors, so that only the memory limits it. */
#if defined(__x86_64__)
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
negate_reals(void *reals, int64_t bytes, bool single)
{
    for (int64_t i = 0; single && i < bytes / 4; i++)
        ((float *)reals)[i] = -((float *)reals)[i];
    for (int64_t i = 0; !single && i < bytes / 8; i++)
        ((double *)reals)[i] = -((double *)reals)[i];
}

void negate_triangle(struct view triangle)
{
    struct view t = view_stored(triangle);
    bool lower = t.shape == SHAPE_LOWER;
#pragma omp parallel for schedule(dynamic, 16) num_threads(option(ASHLAR_OPTION_NUM_THREADS))
    for (int64_t j = 0; j < t.cols; j++)
        negate_reals(view_block(t, lower ? j : 0, j, 1, 1).data,
                     (lower ? t.rows - j : j + 1) * element_bytes(t.precision),
                     is_single(t.precision));
}
