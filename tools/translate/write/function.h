/* The function that stands in for a nest. It gives 1 once the work is done, and 0, with nothing
 * changed, if the original loop must run. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_FUNCTION_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_FUNCTION_H

#include "tools/translate/model/nest.h"
#include "tools/translate/write/mapping.h"

struct function {
    const char *definitions, *call, *summary;
};

/* For a nest that has passed choose_tiles. */
struct function function_for(const struct nest *nest, const struct mapping *mapping);

#endif
