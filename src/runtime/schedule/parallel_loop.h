/* Independent passes over host memory, on a context's workers, for work that needs no graph. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_PARALLEL_LOOP_H
#define ASHLAR_RUNTIME_SCHEDULE_PARALLEL_LOOP_H

#include "runtime/schedule/workers.h"

/* Runs body(argument, i) once for each 0 <= i < count, in any order, and returns when all have
 * ended. `threads` includes the caller, whose rounding mode holds on all of them. */
void parallel_loop(struct workers *workers, int threads, int64_t count,
                   void (*body)(void *argument, int64_t i), void *argument);

/* The same for passes that need scratch. The caller's is given, and each worker has its own. */
void parallel_loop_with_scratch(struct workers *workers, int threads, int64_t count, char *scratch,
                                int64_t bytes,
                                void (*body)(void *argument, int64_t i, char *scratch),
                                void *argument);

#endif
