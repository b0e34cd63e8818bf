/* How a routine gets a session where there is no operating system. */
#ifndef ASHLAR_SCRATCHPAD_BARE_METAL_H
#define ASHLAR_SCRATCHPAD_BARE_METAL_H

#include "scratchpad/products/platform.h"

typedef ashlar_status bare_metal_work(struct session *session, const void *argument);

/* Runs the work in its turn on `pad`, or for NULL on the program's default. */
ashlar_status bare_metal_call(ashlar_scratchpad *pad, const char *routine, bare_metal_work *work,
                              const void *argument);

#endif
