/* Calls that can be put aside and taken up again, each on a stack of its own. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_FIBERS_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_FIBERS_H

#include <stdbool.h>

enum { FIBERS = 1024 };

/* Goes on with the fiber's call, or else starts one of `entry`. True if it has been put aside, and
 * false if it has returned. */
bool fiber_run(unsigned index, void (*entry)(void));

bool fiber_is_aside(unsigned index);

/* Puts the running call aside. False, at once, outside a fiber. */
bool fiber_yield(void);

#endif
