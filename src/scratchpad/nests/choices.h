/* The mappings that the model has lately chosen for back ends, by the shape of the search: its
 * callbacks, loops, arrays, room, threads and given mapping. Of a length or a stride, only the
 * leading power of two counts. Any thread may call. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_CHOICES_H
#define ASHLAR_SCRATCHPAD_NESTS_CHOICES_H

#include "scratchpad/nests/model/ranking.h"

/* Rectangles are no part of a shape, so the mapping may not fit. */
bool choice_recall(const struct search *search, struct mapping *mapping);

void choice_remember(const struct search *search, const struct mapping *mapping);

#endif
