#include "api/exceptions.h"

#include <math.h>

#include "kernels_cpu/kernel_sets.h"

enum { INFINITE_RESULT = FE_OVERFLOW | FE_DIVBYZERO, JUDGED = FE_ALL_EXCEPT & ~FE_INEXACT };

/* On x86, fegetexcept reads the masks of the x87 alone, and a program may have set only SSE's. */
static bool has_traps(void)
{
#ifdef __x86_64__
    const unsigned masks = 0x1f80;
    return (__builtin_ia32_stmxcsr() & masks) != masks;
#else
    return fegetexcept() > 0;
#endif
}

void exceptions_begin(struct exceptions *exceptions)
{
    exceptions->has_traps = has_traps();
    if (exceptions->has_traps)
        feholdexcept(&exceptions->callers);
    else
        exceptions->raised_before = fetestexcept(JUDGED);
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
    int doubted = fetestexcept(JUDGED) & ~exceptions->raised_before & ~exceptions->kept;
    if (doubted & ~FE_UNDERFLOW)
        doubted &= ~shown_by_results(exceptions);
    if (doubted)
        feclearexcept(doubted);
    if (exceptions->has_traps)
        feupdateenv(&exceptions->callers);
}
