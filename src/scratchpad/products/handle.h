/* The part of a scratchpad that is the same with and without an operating system. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_HANDLE_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_HANDLE_H

#include <ashlar/scratchpad.h>

enum {
    SCRATCHPAD_OPTIONS = ASHLAR_SCRATCHPAD_TOTAL_BANDWIDTH + 1,
    PLAN_FIGURES = ASHLAR_PLAN_BYTES + 1
};

struct ashlar_scratchpad {
    ashlar_dma dma;
    void *state;
    _Atomic int64_t options[SCRATCHPAD_OPTIONS], figures[PLAN_FIGURES];
};

/* Checks and copies the table, and calls its `init`. */
ashlar_status scratchpad_start(ashlar_scratchpad *pad, const ashlar_dma *dma, void *user,
                               int64_t bytes);

#endif
