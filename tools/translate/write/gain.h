/* Where a translation beats the original loops on `direct`, and the code that asks. Conditions are
 * C text over the scalars in bounds, and are "0" if they never hold. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_GAIN_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_GAIN_H

#include "tools/translate/write/code.h"

const char *gemm_gains(const struct nest *nest, const struct piece *piece);
const char *semiring_gains(const struct nest *nest, const struct piece *piece);
const char *tiled_gains(const struct nest *nest, const struct piece *piece);

/* The `tile` of a loop that is not thin: ASHLAR_AUTO, except on `direct`. It may use a variable
 * called `threads`, which the second declares. */
const char *direct_tile(const struct nest *nest, const struct piece *piece, int loop,
                        const char *threads);
const char *direct_threads(const struct nest *nest, const struct piece *piece, const char *threads);

/* An inline function that comes before all other work for a nest. It is true on any back end but
 * `direct`, and there if all the deepest pieces gain. */
struct gate {
    const struct nest *nest;
    const char *name;
    bool always; /* then all its texts are "" */
    const char *gains;
};

/* Takes each piece in turn. Gives what its call needs beyond the gate, or "". */
const char *gate_step(struct gate *gate, const struct piece *piece, const char *gains);

const char *gate_definition(const struct gate *gate);
const char *gate_call(const struct gate *gate);

#endif
