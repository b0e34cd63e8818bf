#include "kernels_gpu/flawed.h"
#include "kernels_gpu/own/language.h"

KERNEL(reverse)
{
    __shared__ number held[REVERSED];
    int i = (int)threadIdx.x;
    held[i] = get(k.column, i, 0);
    if (k.flaw != NO_BARRIER && (k.flaw != PARTIAL_BARRIER || i > 2))
        __syncthreads();
    set(k.column, i + (k.flaw == PAST_THE_MATRIX), 0, held[REVERSED - 1 - i]);
    if (k.flaw == PAST_THE_ALLOCATION)
        STORE(double, k.column.data + 4096, 0);
}
