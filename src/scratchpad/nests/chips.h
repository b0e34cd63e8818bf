/* Chips: descriptions whose contention has been fitted. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_CHIPS_H
#define ASHLAR_SCRATCHPAD_NESTS_CHIPS_H

#include "scratchpad/nests/model/contention.h"

/* Replaces NULL with the built-in chip, which is made on first use and never freed. */
ashlar_status chip_or_built_in(const ashlar_chip **chip);

#endif
