/* What it takes to use OpenBLAS near a limit. When it cannot start a thread it raises SIGINT, and
 * when it cannot map a buffer it tries for ever. Any other LAPACK passes through unchanged. */
#ifndef ASHLAR_KERNELS_CPU_OPENBLAS_H
#define ASHLAR_KERNELS_CPU_OPENBLAS_H

#include <stdbool.h>

/* Whether the library, what it maps as it loads, and one more buffer would fit. */
bool openblas_has_room_to_load(const char *name);

/* dlopen, which leaves none of the library's threads running. The rest is about that library. */
void *openblas_open(const char *name);

/* Sets the process's thread count, and returns the one before. It starts no thread. */
int openblas_swap_threads(int threads);

/* Each call that is running takes a buffer, which is kept for later ones. */
bool openblas_takes_buffers(void);
bool openblas_has_room_for_a_buffer(void);

/* Has it map buffers until there are this many, if there is room. No call may be running. */
bool openblas_keep_buffers(int count);

#endif
