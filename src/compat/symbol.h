/* What a drop-in's symbol says of a call. */
#ifndef ASHLAR_COMPAT_SYMBOL_H
#define ASHLAR_COMPAT_SYMBOL_H

#include <stdbool.h>
#include <string.h>

struct naming {
    bool is_wide;    /* the caller's integers have 64 bits */
    bool is_renamed; /* by a prefix or a suffix, which settles the width */
    bool is_misfit;  /* the symbol is plain, and its own integers have the other width */
};

/* The routine's name within a symbol: dgemm, in scipy_dgemm_64_ and in cblas_dgemm64_. */
static inline const char *routine_in(const char *symbol, int *length)
{
    const char *routine = symbol;
    for (const char *at = symbol; *at; at++)
        if (at[0] == '_' && at[1] >= 'a')
            routine = at + 1;
    *length = (int)strcspn(routine, "_6");
    return routine;
}

#endif
