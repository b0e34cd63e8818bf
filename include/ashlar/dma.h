/* What a port to a chip with scratchpad memory supplies: one table of functions.
 *
 * Enumerators keep their values, and the table and ashlar_block_operation grow only at their ends.
 */
#ifndef ASHLAR_DMA_H
#define ASHLAR_DMA_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `lines` runs of `width` bytes, each `pitch` bytes after the one before. Neither count is 0. */
typedef struct ashlar_region {
    void *data;
    int64_t width, lines, pitch;
} ashlar_region;

/* Whatever the back end needs to find a transfer again. */
typedef union ashlar_event {
    void *pointer;
    int64_t number;
} ashlar_event;

typedef enum ashlar_memory {
    ASHLAR_MEMORY_SCRATCHPAD = 0, /* shared by all the threads of a call */
    ASHLAR_MEMORY_STAGING = 1,    /* global memory, asked only of a back end with `compute` */

    /* A scratchpad for each core, for streaming. `capacity` is that of one, and allocation number i
     * is used by body(argument, i). With none, local buffers are in the shared scratchpad. */
    ASHLAR_MEMORY_LOCAL = 2
} ashlar_memory;

typedef enum ashlar_access {
    ASHLAR_ACCESS_READ = 0,
    ASHLAR_ACCESS_WRITE = 1, /* it may read too */
    ASHLAR_ACCESS_DONE = 2   /* ends this thread's access to the same region */
} ashlar_access;

typedef enum ashlar_operation {
    ASHLAR_OPERATION_MULTIPLY = 0,     /* C = A B */
    ASHLAR_OPERATION_MULTIPLY_ADD = 1, /* C += A B */
    ASHLAR_OPERATION_SOLVE_LEFT = 2,   /* C = A^-1 C */
    ASHLAR_OPERATION_SOLVE_RIGHT = 3   /* C = C B^-1 */
} ashlar_operation;

/* An operation on column-major blocks in the scratchpad: C is m x n, A is m x k and B is k x n.
 * Transposition, symmetry, unit diagonals and scalars have already been applied. */
typedef struct ashlar_block_operation {
    ashlar_operation operation;
    char precision; /* 's', 'd', 'c' or 'z' */
    char uplo;      /* 'L' or 'U': the triangle of a solve */
    int64_t m, n, k;
    const void *a, *b;
    void *c;
    int64_t lda, ldb, ldc;
} ashlar_block_operation;

/* A back end. A function that returns text gives NULL for success, and otherwise the cause, which
 * must last until the Ashlar routine returns. Several threads may be in get, put, wait, is_global,
 * watch and compute at once. */
typedef struct ashlar_dma {
    int64_t size; /* sizeof(ashlar_dma) */
    const char *name;

    /* Sets the `state` that the rest are given. `user` and `bytes` are the arguments of
     * ashlar_scratchpad_create. After a failure `finalize` is not called. */
    const char *(*init)(void *user, int64_t bytes, void **state);
    void (*finalize)(void *state);

    /* Each starts a copy between two regions of the same width and lines. If it succeeds, some
     * thread will wait for the event exactly once, and until then nothing else touches the target
     * or writes the source. Transfers may complete in any order. */
    const char *(*get)(void *state, const ashlar_region *global, const ashlar_region *local,
                       ashlar_event *event);
    const char *(*put)(void *state, const ashlar_region *local, const ashlar_region *global,
                       ashlar_event *event);

    /* Returns once the transfer has ended, even if it failed. */
    const char *(*wait)(void *state, ashlar_event event);

    /* 0 if kernels may use an array at this address where it lies. */
    int (*is_global)(void *state, const void *address);

    /* The most that `allocate` could give now: 0 for a memory that the back end does not know. */
    int64_t (*capacity)(void *state, ashlar_memory memory);

    /* Aligned to 64 bytes, or NULL. The latest allocation of a memory is released first. */
    void *(*allocate)(void *state, ashlar_memory memory, int64_t bytes);
    const char *(*release)(void *state, ashlar_memory memory, void *allocation);

    /* The rest may be NULL. */

    /* Told before and after a kernel touches a region. DONE follows unless it has failed. */
    const char *(*watch)(void *state, ashlar_access access, const ashlar_region *region);

    /* For a scratchpad that only the accelerator can address: starts its kernel, whose event is
     * waited for before the next one starts. The global side of every transfer is then in
     * ASHLAR_MEMORY_STAGING. */
    const char *(*compute)(void *state, const ashlar_block_operation *operation,
                           ashlar_event *event);

    /* Runs body(argument, i) once for each 0 <= i < threads, and returns when all have ended. They
     * need not run at once. It replaces the context's threads. */
    void (*parallel)(void *state, int64_t threads, void (*body)(void *argument, int64_t i),
                     void *argument);
} ashlar_dma;

#ifdef __cplusplus
}
#endif

#endif
