/* The seeded data on which cases run, in tests and in the benchmark. */
#ifndef ASHLAR_TESTS_TRANSLATE_FILL_H
#define ASHLAR_TESTS_TRANSLATE_FILL_H

#include "cases.h"

#include <math.h>
#include <stdint.h>

enum { SQUARE = SIDE * SIDE, CUBE = DEPTH * DEPTH * DEPTH };
enum { ELEMENTS = SQUARE > CUBE ? SQUARE : CUBE };

static inline void fill(void *memory, enum data data)
{
    uint64_t state = 1;
    for (int i = 0; i < 4 * ELEMENTS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const unsigned bits = (unsigned)(state >> 32);
        const double real = bits / 2147483648.0 - 1;
        if (data == UNSIGNED)
            ((unsigned *)memory)[i] = bits;
        else if (data == FLOATS)
            ((float *)memory)[i] = (float)real;
        else if (data == WHOLE_DOUBLES)
            ((double *)memory)[i] = bits % 8 + 1;
        else if (data == DOMINANT_DOUBLES)
            ((double *)memory)[i] = real + (i % ELEMENTS % (SIDE + 1) == 0) * SIDE;
        else
            ((double *)memory)[i] = data == ODD_DOUBLES && bits % 8 == 0 ? NAN : real;
    }
}

#endif
