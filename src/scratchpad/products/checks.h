/* Checks of a routine's arguments, as in api/arguments.h but with no C library. The first failure
 * sticks, and what a check returns is then harmless but meaningless. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_CHECKS_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_CHECKS_H

#include "base/errors.h"
#include "scratchpad/products/routines.h"

#define REJECT(x, format, ...)       \
    ((x)->status = (x)->status       \
                       ? (x)->status \
                       : fail(ASHLAR_ERROR_ARGUMENT, "%s: " format, (x)->name, __VA_ARGS__))

/* The letter in upper case. */
char checked_letter(struct arguments *x, const char *name, char letter, const char *allowed);

/* The layout, and m, n and k. */
void check_dimensions(struct arguments *x);

/* op(array), which is rows x cols. `uplo` is 'L' or 'U', unless the structure is GENERAL. */
struct operand checked_matrix(struct arguments *x, const char *name, struct given array, char trans,
                              int64_t rows, int64_t cols, enum structure structure);

#endif
