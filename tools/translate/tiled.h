/* A piece that may be tiled, as a call of ashlar_stream. */
#ifndef ASHLAR_TRANSLATE_TILED_H
#define ASHLAR_TRANSLATE_TILED_H

#include "code.h"
#include "mapping.h"

/* `name` starts the names of the definitions. */
struct step tiled_step(const struct nest *nest, const struct piece *piece, const char *name,
                       const struct mapping *mapping);

#endif
