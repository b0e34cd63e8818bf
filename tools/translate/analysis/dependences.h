/* What a nest's dependences allow, given that different arrays do not overlap. */
#ifndef ASHLAR_TOOLS_TRANSLATE_ANALYSIS_DEPENDENCES_H
#define ASHLAR_TOOLS_TRANSLATE_ANALYSIS_DEPENDENCES_H

#include "tools/translate/model/nest.h"

/* Sets each piece's cuts, so that the pieces may run one after another, in tiles of any size that
 * keep within one plane of each array. Refuses if there are none. Marks the reads that lie apart.
 */
void choose_tiles(struct nest *nest);

/* Whether tiles that differ in the loop have disjoint rectangles of every written array. */
bool is_independent(const struct piece *piece, int loop);

#endif
