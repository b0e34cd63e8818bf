/* Idle scratchpads, so that each of several callers can have one to itself without starting a back
 * end for every call. A library that is built with pool.c has a pool of its own. */
#ifndef ASHLAR_SCRATCHPAD_POOL_H
#define ASHLAR_SCRATCHPAD_POOL_H

#include <ashlar/scratchpad.h>

/* The first unbounded one to be returned, which every caller is given from then on. */
extern __attribute__((visibility("hidden"))) _Atomic(ashlar_scratchpad *) pool_shared;

/* NULL if there is none. */
ashlar_scratchpad *pool_take(void);

/* `status` is that of its latest call. One whose back end has failed is destroyed. */
void pool_return(ashlar_scratchpad *pad, ashlar_status status);

/* Destroys those that are idle and not unbounded. */
void pool_drain(void);

#endif
