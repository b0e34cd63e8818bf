/* Numbers as programs write them. Each function takes the whole text or returns false, and the
 * value need not be finite. */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_NUMBERS_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_NUMBERS_H

#include <complex.h>
#include <stdbool.h>

/* C's forms, and Fortran's 1.5D+03 and 1.5+103. */
bool parse_real(const char *text, double *value);

/* 2i or 1 + 2i, with i, j or Julia's im, in parentheses or not. */
bool parse_complex(const char *text, double complex *value);

#endif
