/* A kernel that reverses a block's doubles through shared memory, with a mistake if one is asked
 * for. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_FLAWED_H
#define ASHLAR_TESTS_KERNELS_GPU_FLAWED_H

#include "kernels_gpu/own/kernels.h"

enum flaw { NO_FLAW, NO_BARRIER, PARTIAL_BARRIER, PAST_THE_MATRIX, PAST_THE_ALLOCATION };
enum { REVERSED = 8 };

struct reverse_arguments {
    struct view column;
    enum flaw flaw;
};
OWN_KERNEL(reverse);

#endif
