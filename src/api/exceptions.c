#include "api/exceptions.h"

#include <math.h>

#include "kernels_cpu/kernel_sets.h"

enum { INFINITE_RESULT = FE_OVERFLOW | FE_DIVBYZERO };

void exceptions_begin(struct exceptions *exceptions)
{
#ifdef __x86_64__
    uint16_t x87_status;
    __asm__ volatile("fnstsw %0" : "=am"(x87_status));
    exceptions->before |= x87_status & FE_ALL_EXCEPT;
#endif
    if (exceptions_trap(exceptions)) {
        feholdexcept(&exceptions->callers);
        exceptions->before &= ~FE_ALL_EXCEPT;
    }
}

static int shown_by_results(const struct exceptions *exceptions)
{
    int shown = 0;
    for (int i = 0; i < exceptions->result_count; i++) {
        struct view result = exceptions->results[i];
        double largest;
        kernel_sets[best_kernels()].primitives[result.precision]->largest(NULL, result, 1,
                                                                          &largest);
        shown |= (isnan(largest) ? FE_INVALID : 0) | (isfinite(largest) ? 0 : INFINITE_RESULT);
    }
    return shown;
}

void exceptions_end(const struct exceptions *exceptions)
{
    int doubted = fetestexcept(JUDGED_EXCEPTIONS) & ~exceptions->before & ~exceptions->kept;
    if (doubted & ~FE_UNDERFLOW)
        doubted &= ~shown_by_results(exceptions);
    if (doubted)
        feclearexcept(doubted);
    if (exceptions_trap(exceptions))
        feupdateenv(&exceptions->callers);
}
