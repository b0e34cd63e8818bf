/* Which arrays may go through buffers. A buffer is fetched and put back by whole rectangles, and
 * must touch no memory that the original could not. The others are used where they lie. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_COPIES_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_COPIES_H

#include "tools/translate/write/code.h"

/* The C condition on which the accesses, which end in NULL, may share a buffer. It is "" for
 * always, and NULL for never. */
const char *may_copy(const struct nest *nest, const struct piece *piece,
                     const struct access *const *accesses, bool written);

#endif
