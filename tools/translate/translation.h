/* From a parsed file to the text of its translation. */
#ifndef ASHLAR_TOOLS_TRANSLATE_TRANSLATION_H
#define ASHLAR_TOOLS_TRANSLATE_TRANSLATION_H

#include "tools/translate/source/source.h"
#include "tools/translate/write/mapping.h"

/* Says on stderr what becomes of each region. */
const char *translated(const struct source *source, const struct mapping *mapping);

#endif
