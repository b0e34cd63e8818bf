/* The scratchpad that the program has made the default, which any thread may replace or destroy
 * while others call with NULL. */
#ifndef ASHLAR_SCRATCHPAD_OWN_DEFAULT_H
#define ASHLAR_SCRATCHPAD_OWN_DEFAULT_H

#include "scratchpad/hosted.h"

/* It may be followed only between the next two. */
extern __attribute__((visibility("hidden"))) _Atomic(ashlar_scratchpad *) own_default;

/* As ashlar_scratchpad_default, but it lasts until it is returned. */
ashlar_scratchpad *own_default_take(void);
void own_default_return(ashlar_scratchpad *pad);

/* Afterwards `pad` is not the default, and all who took it have returned it. */
void own_default_withdraw(ashlar_scratchpad *pad);

/* Sets ashlar_known_direct, unless the program has a default. */
void note_built_in_is_direct(void);

/* How many calls this thread is working for. With any it must wait for no default's turn: that may
 * be held by one of those calls, or by another that is waiting for them. */
extern _Thread_local int calls_worked_for;

#endif
