/* The update E of a product, as a definition for <ashlar/define_semiring.h>. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_MICRO_KERNEL_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_MICRO_KERNEL_H

#include "tools/translate/model/nest.h"

struct update {
    const struct expression *value;
    const struct access *c, *a, *b;
};

/* Defines the ashlar_semiring `name`. Its constants are the nest's struct of scalars. */
const char *micro_kernel(const struct nest *nest, const struct update *update, const char *name);

#endif
