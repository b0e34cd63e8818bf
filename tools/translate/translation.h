/* From a parsed file to the text of its translation. */
#ifndef ASHLAR_TRANSLATE_TRANSLATION_H
#define ASHLAR_TRANSLATE_TRANSLATION_H

#include "mapping.h"
#include "source.h"

/* Says on stderr what becomes of each region. */
const char *translated(const struct source *source, const struct mapping *mapping);

#endif
