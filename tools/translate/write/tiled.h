/* A piece that may be tiled, as a call of ashlar_stream. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_TILED_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_TILED_H

#include "tools/translate/write/code.h"
#include "tools/translate/write/mapping.h"

/* `name` starts the names of the definitions. */
struct step tiled_step(const struct nest *nest, const struct piece *piece, const char *name,
                       const struct mapping *mapping);

#endif
