/* Breaks long lines of generated C. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_FOLD_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_FOLD_H

#include <stddef.h>

/* Each line ends in a newline, will stand `margin` columns in, and has no space in a string. */
const char *folded(const char *lines, size_t margin);

#endif
